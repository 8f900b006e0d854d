package oracle

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

var citus = flag.Bool("citus", false, "run the oracle on Citus, with tables distributed at random")

func newDatabase(t *testing.T) *pgtest.DB {
	if !*citus {
		return pgtest.New(t)
	}
	db := pgtest.Citus(t)
	for _, worker := range db.Workers { // for the SQL that is shown, which runs without sb's settings
		sbtest.Check(t, worker.Exec(t.Context(), "postgres", "ALTER DATABASE "+db.Name+" SET DateStyle = 'ISO, YMD'"))
	}
	return db
}

// distribution returns the statements that give each table to Citus in some way, or none. It has dice of
// its own, so that a seed makes the same world and the same calls with Citus and without.
func (w *world) distribution(seed uint64) (statements []string) {
	if !*citus {
		return nil
	}
	d := dice{rand.New(rand.NewPCG(seed, 1))}
	call := func(format string, a ...any) {
		statements = append(statements, fmt.Sprintf("SET LOCAL citus.multi_shard_modify_mode = sequential; SELECT "+format+";", a...))
	}
	for i, t := range w.tables {
		name := t.name
		if t.form == view || t.form == materialized {
			name = fmt.Sprint("hidden", i)
		}
		table, keys := quoteText(quoteName(w.schema)+"."+quoteName(name)), w.shardKeys(t)
		switch {
		case t.form == inherited || d.chance(8): // Citus takes no table with children
		case keys != nil && d.chance(85):
			// Citus puts tables with as many shards in one group, and then refuses a key of another collation.
			key := pick(d, keys...)
			call("create_distributed_table(%s, %s, shard_count => %d)", table, quoteText(key.name), ifElse(d.chance(10), 2, 3)+len(key.collation()))
		case t.form != partitioned && d.chance(70):
			call("create_reference_table(%s)", table)
		case d.chance(60):
			call("create_distributed_table(%s, NULL%s)", table, ifElse(d.chance(50), ", colocate_with => 'none'", ""))
		default:
			call("citus_add_local_table_to_metadata(%s)", table)
		}
		if t.form == materialized { // which Citus may have made anew, and empty
			statements = append(statements, "REFRESH MATERIALIZED VIEW "+quoteName(w.schema)+"."+quoteName(t.name)+";")
		}
	}
	return statements
}

// shardKeys returns the columns by which Citus would shard a table. Those that join it are
// listed many times, so that tables are often sharded alike.
func (w *world) shardKeys(t *table) (keys []*column) {
	for _, c := range t.columns {
		isStored := c.computed == nil && c.collation() != caselessCollation && c.kind != jsonKind && c.sqlType != "money" && c.sqlType != "state" // money has no hash, and Citus fails to drop a schema with an enum as a key
		hasIndex := t.form != heap && t.form != view && t.form != materialized
		isInIndexes := (!hasIndex || slices.Contains(t.key, c)) && (t.unique == nil || slices.Contains(t.unique, c))
		if !isStored || !isInIndexes || slices.ContainsFunc(t.rows, func(r row) bool { return r[c] == nil }) {
			continue
		}
		keys = append(keys, c)
		if slices.ContainsFunc(w.joins, func(j *join) bool { return slices.Contains(j.from, c) || slices.Contains(j.to, c) }) {
			keys = append(keys, slices.Repeat([]*column{c}, 10)...)
		}
	}
	return keys
}
