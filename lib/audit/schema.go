package audit

import (
	"context"
	"database/sql"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sb/lib/store/sqlite"
)

//go:embed sql/sqlite/schema.sql
var schemaSQL string

// Install creates the log in a new store.
func Install(tx *sql.Tx) error {
	if _, err := tx.Exec(schemaSQL); err != nil {
		return fmt.Errorf("create the audit log: %w", err)
	}
	return nil
}

// A querier is a pool or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// A schema maps "table NAME" and "trigger NAME" to the statement that made it,
// with its spacing evened out.
type schema map[string]string

func (s schema) add(statement string) {
	words := strings.Fields(strings.TrimSuffix(strings.TrimSpace(statement), ";"))
	if len(words) > 2 && words[0] == "CREATE" && words[1] != "INDEX" {
		s[strings.ToLower(words[1])+" "+strings.Trim(words[2], `"`)] = tighten.Replace(strings.Join(words, " "))
	}
}

// tighten drops the spaces by which a table differs if its last columns were added later.
var tighten = strings.NewReplacer(" ,", ",", " )", ")")

func ourSchema() schema {
	s := schema{}
	for statement := range strings.SplitSeq(strings.ReplaceAll(schemaSQL, "\r", ""), "\n\n") {
		s.add(statement)
	}
	return s
}

// check compares the store with s. Whole statements are compared, since a
// trigger can keep its name and do nothing, and an added one can swallow rows.
func (s schema) check(ctx context.Context, q querier) ([]Fault, error) {
	statements, err := sqlite.ScanColumn[string](q.QueryContext(ctx, `SELECT sql FROM sqlite_schema
		WHERE type IN ('table', 'trigger') AND lower(tbl_name) IN ('mcp_audit', 'mcp_audit_clock_steps')`))
	if err != nil {
		return nil, err
	}
	found := schema{}
	for _, statement := range statements {
		found.add(statement)
	}
	return s.compare(found), nil
}

func (s schema) compare(found schema) (faults []Fault) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if statement, ok := found[name]; !ok {
			faults = append(faults, faultf(Unguarded, 0, "%s is missing", name))
		} else if statement != s[name] {
			faults = append(faults, faultf(Unguarded, 0, "%s has been altered", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if s[name] == "" && strings.HasPrefix(name, "trigger ") {
			faults = append(faults, faultf(Unguarded, 0, "%s has been added to the log", name))
		}
	}
	return faults
}
