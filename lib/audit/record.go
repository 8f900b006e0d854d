package audit

import (
	"database/sql"
	"database/sql/driver"
	"slices"
	"strings"
)

// The columns of mcp_audit, in order.
const (
	colID = iota
	colOccurredAt
	colSource
	colCaller
	colTool
	colStatus
	colRefusalReason
	colCostClass
	colCategories
	colASTShapeHash
	colRuleID
	colFingerprint
	colFingerprintVersion
	colChainHash
	colAnchor
	colErrorKind
	colRowCount
	colDuration
	colPolicyHash
	colArguments
	colSQL
	colPerson
	colRole
	colColumns
	colLinkID
	colSealedCall
	numColumns
)

// format1Columns is how many of those the table had in format 1.
const format1Columns = colPerson

var columnNames = [numColumns]string{
	"id", "occurred_at", "source_connection_id", "caller_id", "tool_name", "status", "refusal_reason",
	"cost_class", "pii_categories", "ast_shape_hash", "rule_id", "fingerprint", "fingerprint_version",
	"chain_hash", "anchor_entity", "error_kind", "row_count", "duration_us", "policy_hash", "arguments", "sql",
	"person", "role", "columns_touched", "link_id", "sealed_call",
}

func isBlob(col int) bool {
	return col == colASTShapeHash || col == colFingerprint || col == colChainHash || col == colSealedCall
}

// A record is a row as the database holds it. SQLite lets any column hold any type,
// so nothing is converted before it is hashed.
type record [numColumns]driver.Value

func (r *record) text(col int) string {
	s, _ := r[col].(string)
	return s
}

func (r *record) id() int64 {
	id, _ := r[colID].(int64)
	return id
}

// hash returns a column's hash, or the zero Hash and false if it holds none.
func (r *record) hash(col int) (Hash, bool) {
	if b, _ := r[col].([]byte); len(b) == len(Hash{}) {
		return Hash(b), true
	}
	return Hash{}, false
}

func (r *record) args() []any {
	args := make([]any, len(r))
	for i, v := range r {
		args[i] = v
	}
	return args
}

// scanRecords reads and closes rows, which hold the first columns of a record.
// It takes what a query returns.
func scanRecords(rows *sql.Rows, err error) ([]record, error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	var records []record
	var r record
	dest := make([]any, len(names))
	for i := range dest {
		dest[i] = (*any)(&r[i])
	}
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, rows.Err()
}

// A layout is the columns of a [Format], prepared for reading and hashing.
type layout struct {
	columns string // to select
	hashed  []member
}

// A member is one column in the canonical form.
type member struct {
	col  int
	lead string // the text before the value
	blob bool
	// omitNull leaves out a NULL. So a row of format 1 keeps its hash when its table gains columns.
	omitNull bool
}

var ourLayout = newLayout(numColumns, numColumns)

// newLayout describes a table of the first n columns that hashes the first few.
func newLayout(n, hashed int) *layout {
	l := &layout{columns: strings.Join(columnNames[:n], ", ")}
	lead := "{"
	for _, name := range slices.Sorted(slices.Values(columnNames[:hashed])) {
		if col := slices.Index(columnNames[:], name); col != colChainHash {
			l.hashed = append(l.hashed, member{col, lead + `"` + name + `":`, isBlob(col), col >= format1Columns})
			lead = ","
		}
	}
	return l
}

func (l *layout) query(where string) string {
	return "SELECT " + l.columns + " FROM mcp_audit WHERE " + where
}
