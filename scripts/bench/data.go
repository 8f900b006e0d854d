//go:build linux

package main

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
)

var nouns = strings.Fields("account shipment invoice project ticket product contract campaign device course " +
	"booking claim vendor asset release payment article channel license region")

func tableName(i int) string { return fmt.Sprintf("%s_%d", nouns[i%len(nouns)], i) }

// tables returns scripts that make n tables of 20 columns, each with a foreign
// key to an earlier one.
func tables(n, rows int) []string {
	var scripts []string
	for i := range n {
		if i%200 == 0 { // a transaction can hold only so many locks
			scripts = append(scripts, "")
		}
		scripts[len(scripts)-1] += fmt.Sprintf(`
			CREATE TABLE %s (
				id bigint PRIMARY KEY, parent_id bigint REFERENCES %s, status varchar(20), kind varchar(20), title varchar(80), code varchar(20),
				contact_email varchar(80), notes varchar(400), amount numeric(12, 2), tax_amount numeric(12, 2), quantity int, priority smallint,
				weight float8, is_active boolean, is_internal boolean, external_ref uuid, settings jsonb, due_on date,
				created_at timestamptz, updated_at timestamptz);
			INSERT INTO %[1]s
			SELECT i, 1 + i / 3, (ARRAY['new', 'open', 'done'])[1 + i %% 3], 'kind ' || i %% 7, 'Item number ' || i, 'C-' || i,
				'person' || i || '@example.com', 'This one was looked at again on day ' || i %% 365 || ' and left as it was', i %% 9000 / 7.0, i %% 900 / 7.0,
				i %% 50, i %% 5, i / 3.0, i %% 2 = 0, i %% 9 = 0, md5(i::text)::uuid, jsonb_build_object('n', i %% 10), date '2025-01-01' + i %% 365,
				timestamptz '2025-01-01Z' + i * interval '1 minute', timestamptz '2025-02-01Z' + i * interval '1 minute'
			FROM generate_series(1, %[3]d) i;`, tableName(i), tableName(i/4), rows)
	}
	return scripts
}

func (p project) storePath() string { return filepath.Join(p.dir, "schemabrain.db") }

// fillTheirLog adds n rows to SchemaBrain's log, like its last but for the id.
func (p project) fillTheirLog(n int) {
	db := must(sql.Open("sqlite", p.storePath()))
	defer db.Close()
	tx := must(db.Begin())
	var id int
	var at, source string
	var hash []byte
	check(tx.QueryRow("SELECT id, occurred_at, source_connection_id, chain_hash FROM mcp_audit ORDER BY id DESC").Scan(&id, &at, &source, &hash))
	fingerprint := sha256.Sum256(nil)
	insert := must(tx.Prepare(`INSERT INTO mcp_audit (id, occurred_at, source_connection_id, tool_name, status, cost_class, fingerprint, fingerprint_version, chain_hash)
		VALUES (?, ?, ?, 'get_metric', 'success', 'small', ?, 'fp-v1', ?)`))
	for range n {
		id++
		next := sha256.Sum256(fmt.Appendf(hash, `{"ast_shape_hash":null,"caller_id":null,"cost_class":"small","fingerprint":"%x","fingerprint_version":"fp-v1",`+
			`"id":%d,"occurred_at":%q,"pii_categories":"","refusal_reason":null,"rule_id":null,"source_connection_id":%q,"status":"success","tool_name":"get_metric"}`,
			fingerprint, id, at, source))
		hash = next[:]
		must(insert.Exec(id, at, source, fingerprint[:], hash))
	}
	check(tx.Commit())
}
