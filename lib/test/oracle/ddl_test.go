package oracle

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A form is a way for Postgres to hold a table's rows.
type form string

const (
	keyed        form = "primary key"
	partitioned  form = "partitioned table"
	indexed      form = "unique index" // which lets NULLs repeat
	partial      form = "partial index"
	heap         form = "no key"
	view         form = "view"
	materialized form = "materialized view"
	inherited    form = "inheritance parent" // whose key does not cover its child
)

var forms = []form{keyed, partitioned, indexed, partial, heap, view, materialized, inherited}

func (f form) forbidsNull() bool    { return f == keyed || f == partitioned || f == inherited }
func (f form) forbidsRepeats() bool { return f == keyed || f == partitioned || f == indexed }

func (t *table) provesUnique(columns []*column) bool {
	covered := func(key []*column) bool {
		return key != nil && !slices.ContainsFunc(key, func(c *column) bool { return !slices.Contains(columns, c) })
	}
	return t.form.forbidsRepeats() && covered(t.key) || covered(t.unique)
}

func quoteName(s string) string { return `"` + strings.ReplaceAll(s, `"`, `""`) + `"` }

func quoteText(s string) string {
	return "E'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(s) + "'"
}

// spell writes a value as both Postgres and a filter read it.
func spell(v value, k kind) string {
	switch v := v.(type) {
	case number:
		digits, _ := v.FloatPrec()
		return v.FloatString(digits)
	case label:
		return labels[v]
	case caseless:
		return v.text
	case time.Time:
		if isInfinite(v) {
			return ifElse(v.Equal(beforeAll), "-infinity", "infinity")
		}
		return v.Format(map[kind]string{dateKind: time.DateOnly, clockKind: "2006-01-02T15:04:05.999999", instantKind: time.RFC3339Nano}[k])
	}
	return fmt.Sprint(v)
}

// ddl creates the world's schema and rows.
func (w *world) ddl() string {
	schema := quoteName(w.schema)
	sql := fmt.Sprintf("CREATE SCHEMA %s; SET LOCAL search_path = %[1]s;\nCREATE TYPE state AS ENUM (%s);\n", schema, list(labels, quoteText))
	for i, t := range w.tables {
		sql += t.ddl(fmt.Sprint("hidden", i))
	}
	return sql
}

func (t *table) ddl(hidden string) string {
	name := func(c *column) string { return quoteName(c.name) }
	self, key := quoteName(t.name), list(t.key, name)
	columns := list(t.columns, func(c *column) string { return name(c) + " " + c.sqlType })
	if t.unique != nil {
		columns += ", UNIQUE (" + list(t.unique, name) + ")"
	}
	if t.form.forbidsNull() {
		columns += ", CONSTRAINT " + hidden + "_key PRIMARY KEY (" + key + ")"
	}
	create := fmt.Sprintf("CREATE TABLE %s (%s)", self, columns)
	switch t.form {
	case partitioned:
		create += fmt.Sprintf(" PARTITION BY HASH (%s)", key)
		for i := range 2 {
			create += fmt.Sprintf("; CREATE TABLE %s_%d PARTITION OF %s FOR VALUES WITH (MODULUS 2, REMAINDER %[2]d)", hidden, i, self)
		}
	case indexed:
		create += fmt.Sprintf("; CREATE UNIQUE INDEX ON %s (%s)", self, key)
	case partial:
		create += fmt.Sprintf("; CREATE UNIQUE INDEX ON %s (%s) WHERE %s IS NULL", self, key, name(t.key[0]))
	case view, materialized:
		return fmt.Sprintf("CREATE TABLE %s (%s);\n%sCREATE %s %s AS TABLE %[1]s;\n", hidden, columns, t.insert(hidden, t.rows), t.form, self)
	case inherited:
		var own, childs []row
		for _, r := range t.rows {
			if slices.ContainsFunc(own, func(o row) bool { return same(o.values(t.key), r.values(t.key)) }) {
				childs = append(childs, r)
			} else {
				own = append(own, r)
			}
		}
		return fmt.Sprintf("%s; CREATE TABLE %s () INHERITS (%s);\n", create, hidden, self) + t.insert(self, own) + t.insert(hidden, childs)
	}
	return create + ";\n" + t.insert(self, t.rows)
}

func (t *table) insert(into string, rows []row) string {
	if len(rows) == 0 {
		return ""
	}
	return "INSERT INTO " + into + " VALUES" + list(rows, func(r row) string {
		return "\n  (" + list(t.columns, func(c *column) string {
			switch {
			case r[c] == nil:
				return "NULL"
			case c.storedIn != nil:
				return quoteText(spell(clockAt(r[c].(time.Time), c.storedIn), clockKind))
			}
			return quoteText(spell(r[c], c.kind))
		}) + ")"
	}) + ";\n"
}
