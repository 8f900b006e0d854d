#!/bin/sh
# Builds shop/ with dbt, and rewrites manifest.json and warehouse.sql from it.
# It needs dbt-core 1.12 with dbt-postgres, jq, psql and pg_dump, and a Postgres
# named by PGHOST, PGPORT and PGUSER on which it may create the database sb_dbt_shop.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
export PGDATABASE=sb_dbt_shop
createdb
trap 'dropdb "$PGDATABASE"; rm -r "$work"' EXIT
psql -qX -v ON_ERROR_STOP=1 -f raw.sql
cp -R shop "$work"
(cd "$work/shop" && dbt build --exclude resource_type:test never_built)

# One node a line, without the macros and what differs from run to run.
jq -c '.macros = {} | .docs = {} | .metadata |= {dbt_schema_version, dbt_version, project_name, adapter_type}
	| del(.. | .created_at?, .root_path?)' "$work/shop/target/manifest.json" |
	sed -E 's/"(model|test|seed|snapshot|source|metric|semantic_model)\.shop\.[^"]*":\{/\n&/g' >manifest.json
pg_dump --no-owner --rows-per-insert=100 | grep -Ev '^(--|SET |SELECT pg_catalog|\\|$)' >warehouse.sql
