#!/usr/bin/env bash
# Makes a project in a new folder, with the sb programs that are on the PATH.
# Usage: DATABASE_URL=... make.sh FOLDER, where the database holds ferry.sql.
set -euo pipefail
inputs=$(cd "$(dirname "$0")" && pwd)
mkdir "$1"
cd "$1"

sb-introspect | sb-tag | sb-embed | sb-store
sb-store dump | sb-suggest
echo 'filters: [{column: is_trial, op: eq, value: false}]' >>schemabrain/entities/sailing.yaml
rm schemabrain/metrics/port_count.yaml
cp "$inputs/own.yaml" schemabrain/metrics/
cp "$inputs/policy.yaml" schemabrain/pii_policy.yaml
sb-store apply --force-catastrophic-downgrade

while read -r request; do
	{ sb-mcp call get_metric "$request" || true; } | # a refusal exits 1
		jq -c --argjson request "$request" '{request: $request, rows: .data.rows, error: .error.kind}'
done <"$inputs/requests.jsonl" >answers.jsonl
sb-audit verify --checkpoint checkpoint
