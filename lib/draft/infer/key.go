package infer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/joinguess"
	"sb/lib/catalog/names"
)

// keyRows is how many rows of a table are compared to tell whether some columns are unique.
const keyRows = 20_000

// A columnSet is some columns of a table, in any order.
type columnSet struct {
	table *catalog.Table
	names string
}

func setOf(t *catalog.Table, columns []string) columnSet {
	return columnSet{t, strings.Join(slices.Sorted(slices.Values(columns)), "\x00")}
}

// A uniqueness is what is known of whether rows agree on some columns.
type uniqueness struct {
	// rows is how many were compared, and 0 if none was.
	rows              int
	repeats, hasNulls bool
}

// askUnique notes what the catalog tells of some columns, and returns the question that
// tells more, if one is needed.
func (f *finder) askUnique(t *catalog.Table, columns []string) []question {
	if f.uniqueness[setOf(t, columns)] != nil {
		return nil
	}
	u := new(uniqueness)
	f.uniqueness[setOf(t, columns)] = u
	if c := t.Column(columns[0]); len(columns) == 1 && c.Profile != nil {
		u.repeats, u.hasNulls = joinguess.Repeats(c), c.Profile.Nulls > 0
	}
	if u.repeats || t.UniqueOn(columns) != nil || f.obstacle(t) != "" {
		return nil
	}
	list := quoted(columns)
	sql := fmt.Sprintf(`SELECT coalesce(sum(n), 0), count(*) FILTER (WHERE n > 1 AND whole), count(*) FILTER (WHERE NOT whole)
FROM (SELECT count(*) AS n, num_nulls(%[1]s) = 0 AS whole FROM (SELECT %[1]s FROM %s LIMIT %d) AS sample GROUP BY %[1]s) AS groups`, list, t.SQL(), keyRows)
	return []question{{sql: sql, use: func(rows [][]int) { *u = uniqueness{rows[0][0], rows[0][1] > 0, rows[0][2] > 0} }}}
}

// findKeys returns a key for the tables that declare none. It tries a table's own id, and only
// then several columns. Those count only once the data bears them out.
func (f *finder) findKeys(ctx context.Context) map[catalog.Relation][]string {
	keys := map[catalog.Relation][]string{}
	for _, candidatesOf := range []func(*catalog.Table) [][]string{f.singleKeys, f.compositeKeys} {
		candidates := map[*catalog.Table][][]string{}
		var questions []question
		for _, t := range f.tables {
			if t.PrimaryKey() != nil || keys[t.Relation] != nil {
				continue
			}
			for _, key := range candidatesOf(t) {
				if !slices.ContainsFunc(key, func(name string) bool { return !f.mayRead(t.Column(name)) }) {
					candidates[t], questions = append(candidates[t], key), append(questions, f.askUnique(t, key)...)
				}
			}
		}
		f.ask(ctx, questions)
		for t, list := range candidates {
			if i := slices.IndexFunc(list, func(key []string) bool { return f.identifies(t, key) }); i >= 0 {
				keys[t.Relation] = list[i]
			}
		}
	}
	return keys
}

// identifies reports whether columns may be taken for a table's key. Unless they are named as
// that, a few rows that happen to differ do not show it.
func (f *finder) identifies(t *catalog.Table, key []string) bool {
	const fewestRows = 20
	u := f.uniqueness[setOf(t, key)]
	isOwn := len(key) == 1 && f.names.IsOwn(t, t.Column(key[0]))
	return !u.repeats && !u.hasNulls && (isOwn || u.rows >= fewestRows || len(key) > 1 && u.rows > 0)
}

func (f *finder) singleKeys(t *catalog.Table) [][]string {
	if key := f.names.Key(t); key != "" {
		return [][]string{{key}}
	}
	return nil
}

// compositeKeys lists an id within its tenant, a line's number within its document, and then the
// references with which the table begins.
func (f *finder) compositeKeys(t *catalog.Table) (keys [][]string) {
	const mostColumns = 3
	own := f.names.Key(t)
	var references, positions, leading []string
	for i, c := range t.Columns {
		words := names.PhraseOf(c.Name)
		switch {
		case c.Name == own:
		case c.Class() == catalog.Integer && names.Joins().Positions[words.Last()] && !f.isNamedPlainly(c):
			positions = append(positions, c.Name)
		case f.names.MayBeKey(t, c) || f.isNamedPlainly(c):
			references = append(references, c.Name)
			if len(leading) == i && i < mostColumns {
				leading = append(leading, c.Name)
			}
		}
	}
	references = references[:min(len(references), mostColumns)]
	for _, parent := range references {
		if own != "" {
			keys = append(keys, []string{parent, own})
		}
	}
	if len(references) > 0 && len(positions) > 0 {
		keys = append(keys, []string{references[0], positions[0]})
	}
	for n := 2; n <= len(leading) && own == ""; n++ {
		keys = append(keys, leading[:n])
	}
	return keys
}
