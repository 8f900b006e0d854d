package source

import (
	"context"
	_ "embed"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
)

//go:embed row_security.sql
var rowSecuritySQL string

// A SecuredRead is one way in which a table or view of the catalog reads a table that has row security.
type SecuredRead struct {
	From *catalog.Table
	// Table has the policies, and View names it. View is zero if From is that table.
	Table, View catalog.Relation
	// AsInvoker is set if the connection's role makes the read, and not a view's owner.
	// Materialized is set if a materialized view made it, when that was refreshed.
	AsInvoker, Materialized bool
	// Applies is whether the policies apply to this read. AppliesToRole is whether they would,
	// if the connection's role read the table itself.
	Applies, AppliesToRole bool

	tableOID uint32
}

// SecuredReads returns those of some tables and views. Any error is an [*Error].
func (db *DB) SecuredReads(ctx context.Context, tables []*catalog.Table) ([]SecuredRead, error) {
	if len(tables) == 0 {
		return nil, nil
	}
	limits := Limits{Timeout: time.Minute, LockTimeout: lockTimeout, Qualified: true}
	var answer outcome
	if err := db.run(ctx, limits, [][]Statement{{securedReadsOf(tables)}}, func(o outcome) { answer = o }); err != nil {
		return nil, err
	}
	if answer.err != nil {
		return nil, answer.err
	}
	return parseSecuredReads(tables, answer.results[0]), nil
}

func securedReadsOf(tables []*catalog.Table) Statement {
	return Statement{rowSecuritySQL, arrays(tables, func(t *catalog.Table) []string { return []string{catalog.Quote(t.Schema), t.Name} })}
}

func parseSecuredReads(tables []*catalog.Table, rows [][]*string) []SecuredRead {
	reads := make([]SecuredRead, len(rows))
	for i, row := range rows {
		reads[i] = SecuredRead{
			From: tables[number(row[0])-1], tableOID: uint32(number(row[1])), Table: relationIn(row[2]), View: relationIn(row[3]),
			AsInvoker: *row[4] == "t", Materialized: *row[5] == "t", Applies: *row[6] == "t", AppliesToRole: *row[7] == "t",
		}
	}
	return reads
}

// relationIn reads a JSON list of a schema and a name, or NULL.
func relationIn(cell *string) catalog.Relation {
	if cell == nil {
		return catalog.Relation{}
	}
	return catalog.Relation{Schema: gjson.Get(*cell, "0").Str, Name: gjson.Get(*cell, "1").Str}
}

// hidesRows reports whether row security applies to anything that the survey's tables read. It is
// for the role to say of a table that no view names: the query names it, or a view's function does.
func (s *survey) hidesRows() bool {
	for _, r := range s.live {
		if r.rowSecurity && !slices.ContainsFunc(s.secured, func(read SecuredRead) bool { return read.tableOID == r.instance.OID }) {
			return true
		}
	}
	return slices.ContainsFunc(s.secured, func(read SecuredRead) bool { return read.Applies })
}
