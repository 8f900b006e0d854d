package sqlparse

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sb/lib/catalog"
)

type testSchema map[string]*catalog.Table

func (s testSchema) Table(name catalog.Relation) *catalog.Table { return s[name.Name] }

func (s testSchema) Function(name catalog.Relation) ([]*catalog.Table, bool) {
	if name.Name == "lookup" {
		return []*catalog.Table{s["o"]}, true
	}
	return nil, false
}

var schema = testSchema{"u": table("u", "id email pay"), "o": table("o", "id uid total")}

func table(name, columns string) *catalog.Table {
	t := &catalog.Table{Relation: catalog.Relation{Schema: "public", Name: name}}
	for c := range strings.FieldsSeq(columns) {
		t.Columns = append(t.Columns, &catalog.Column{Name: c})
	}
	return t
}

func trace(sql string) (*Trace, error) {
	s, err := Parse(sql)
	if err != nil {
		return nil, err
	}
	return s.Trace(schema)
}

func spell(ids ...catalog.ColumnID) string {
	var names []string
	for _, id := range ids {
		names = append(names, id.Table+"."+id.Column)
	}
	return strings.Join(slices.Sorted(slices.Values(names)), " ")
}

var lineages = []struct{ sql, want string }{
	{`SELECT email AS x, email::text, pay::int, lower(email), 1 FROM u`,
		`copied(u.email) copied(u.email) computed(u.pay) computed(u.email) computed()`},
	{`SELECT * FROM (SELECT pay, email FROM public.u) s (a)`, `copied(u.pay) copied(u.email)`},
	{`SELECT email FROM u AS x (email, id)`, `copied(u.id)`},
	{`SELECT public.u.email, ctid FROM u TABLESAMPLE system (1)`, `copied(u.email) computed()`},
	{`WITH u AS (SELECT total AS email FROM o), v (z) AS (TABLE u) SELECT z, email FROM v, public.u`, `copied(o.total) copied(u.email)`},
	{`SELECT id, NULL::text FROM o UNION ALL SELECT pay, email FROM u ORDER BY id`, `copied(o.id u.pay) copied(u.email)`},
	{`SELECT * FROM u FULL JOIN o USING (id)`, `copied(o.id u.id) copied(u.email) copied(u.pay) copied(o.uid) copied(o.total)`},
	{`SELECT j.id, j.b FROM (u NATURAL LEFT JOIN o) j (id, b)`, `copied(u.id) copied(u.email)`},
	{`SELECT to_json(u.*), u::text, (u).id FROM u`, strings.TrimSpace(strings.Repeat(`computed(u.email u.id u.pay) `, 3))},
	{`SELECT x FROM u, LATERAL (SELECT email AS x) s`, `copied(u.email)`},
	{`SELECT (SELECT x FROM o u, (SELECT u.id AS x) s) FROM u`, `copied(u.id)`},
	{`SELECT a, w.b FROM u, LATERAL (VALUES (id, 1), (pay, email)) w (a, b)`, `copied(u.id u.pay) computed(u.email)`},
	{`SELECT part, n FROM u, unnest(string_to_array(email, '@')) WITH ORDINALITY p (part, n)`, `computed(u.email) computed(u.email)`},
	{`SELECT x.a FROM u, XMLTABLE('/r' PASSING (email::xml) COLUMNS a text) x`, `computed(u.email)`},
	{`SELECT b FROM (SELECT f.*, pay FROM u, f(id) f) s (a, b)`, `computed(u.id u.pay)`},
	{`SELECT count(*), count(DISTINCT email), email IS NULL, max(email) FROM u`, `counted() counted(u.email) counted(u.email) computed(u.email)`},
	{`SELECT count(*) FILTER (WHERE pay > 9), count(nullif(email, 'x')), nullif(pay, 1) IS NULL FROM u`,
		`computed(u.pay) computed(u.email) computed(u.pay)`},
	{`SELECT CASE WHEN email IS NULL THEN 0 ELSE id END, CASE WHEN pay > 9 THEN 'rich' END FROM u`, `computed(u.id) computed(u.pay)`},
	{`SELECT rank() OVER w, lag(id) OVER w, percentile_cont(.5) WITHIN GROUP (ORDER BY pay) FROM u WINDOW w AS (PARTITION BY email ORDER BY pay)`,
		`computed(u.email u.pay) computed(u.email u.id u.pay) computed(u.pay)`},
	{`SELECT array_agg(id ORDER BY pay), first_value(id) OVER (ORDER BY pay), count(*) OVER (PARTITION BY pay), ARRAY(SELECT id FROM u ORDER BY pay) FROM u`,
		`computed(u.id u.pay) computed(u.id u.pay) computed(u.pay) computed(u.id u.pay)`},
	{`SELECT lag(id) OVER (b ROWS 1 PRECEDING), lag(id) OVER c FROM u WINDOW a AS (PARTITION BY pay), b AS (a ORDER BY id), c AS (ORDER BY email)`,
		`computed(u.id u.pay) computed(u.email u.id)`},
	{`SELECT (SELECT email FROM u WHERE id = uid), EXISTS (SELECT FROM u WHERE id = uid AND pay > 9), ARRAY(SELECT email FROM u) FROM o`,
		`copied(u.email) computed(u.pay) computed(u.email)`},
	{`SELECT EXISTS (SELECT FROM o WHERE uid = u.id), email IN (SELECT total FROM o) FROM u`, `counted() computed(o.total u.email)`},
	{`WITH RECURSIVE r (a, b, c) AS (SELECT 1, 2, email FROM u UNION SELECT b, c, c FROM r) SELECT a FROM r`, `computed(u.email)`},
	{`SELECT id, upper(public.lookup(id)) FROM u`, `copied(u.id) untraced(o.id o.total o.uid u.id)`},
	{`SELECT id AS n FROM u WHERE email = 'x' GROUP BY n, ROLLUP (pay) ORDER BY n`, `copied(u.id)`},
}

func TestLineage(t *testing.T) {
	for _, test := range lineages {
		trace, err := trace(test.sql)
		if err != nil {
			t.Errorf("%s: %v", test.sql, err)
			continue
		}
		var got []string
		for _, l := range trace.Outputs {
			got = append(got, fmt.Sprintf("%s(%s)", l.Derivation, spell(l.Sources...)))
		}
		if got := strings.Join(got, " "); got != test.want {
			t.Errorf("%s\n got %s\nwant %s", test.sql, got, test.want)
		}
	}
}

func TestColumnsAndJoins(t *testing.T) {
	for _, test := range []struct{ sql, columns, joins string }{
		{`SELECT u.* FROM u JOIN o ON o.uid = u.id AND u.id = o.uid`, "o.uid u.email u.id u.pay", "o.uid u.id"},
		{`SELECT count(*) FROM u, (SELECT uid AS k FROM o) s WHERE k::text = id::text ORDER BY max(pay)`, "o.uid u.id u.pay", "o.uid u.id"},
		{`SELECT 1 FROM u JOIN o USING (id) WHERE pay = total OR email = $1`, "o.id o.total u.email u.id u.pay", "o.id u.id"},
		{`SELECT DISTINCT ON (email) sum(id) OVER (PARTITION BY pay) FROM u`, "u.email u.id u.pay", ""},
	} {
		trace, err := trace(test.sql)
		if err != nil {
			t.Fatalf("%s: %v", test.sql, err)
		}
		var joins []string
		for _, j := range trace.Joins {
			joins = append(joins, spell(j[:]...))
		}
		if columns := spell(trace.Columns...); columns != test.columns || strings.Join(joins, ", ") != test.joins {
			t.Errorf("%s: columns %s, joins %s", test.sql, columns, joins)
		}
	}
}

func TestRefusals(t *testing.T) {
	doubling := "WITH c0 AS (TABLE u)"
	for i := range 60 {
		doubling += fmt.Sprintf(", c%d AS (SELECT *, * FROM c%d)", i+1, i)
	}
	for _, test := range []struct {
		sql  string
		want error
	}{
		{`UPDATE u SET pay = 1`, errNotRead},
		{`SELECT 1; SELECT 2`, errNotRead},
		{`SELECT * INTO copy FROM u`, errNotRead},
		{`SELECT * FROM (SELECT * FROM u FOR UPDATE) s`, errNotRead},
		{`WITH gone AS (DELETE FROM u RETURNING *) SELECT * FROM gone`, errNotRead},
		{`SELECT 'open`, errSyntax},
		{`SELECT nope FROM u`, errUnknownName},
		{`SELECT * FROM nope`, errUnknownName},
		{"SELECT " + strings.Repeat("(", 100_000), errLimit},
		{"SELECT " + strings.Repeat("NOT ", maxTokens) + "true", errLimit},
		{"SELECT 1" + strings.Repeat(" ", maxBytes), errLimit},
		{"SELECT " + strings.Repeat("((SELECT ", 40) + "1" + strings.Repeat(") + 1)", 40), errLimit},
		{"SELECT " + strings.Repeat("substring/**/(", 90) + "email" + strings.Repeat(", 1)", 90), errLimit},
		{doubling + " SELECT 1", errUntraceable},
	} {
		if _, err := trace(test.sql); !errors.Is(err, test.want) {
			t.Errorf("%.60s: got %v, want %v", test.sql, err, test.want)
		}
	}
}

func TestWithinTheLimits(t *testing.T) {
	nest := func(open, core, end string) string {
		return strings.Repeat(open, maxDepth-1) + core + strings.Repeat(end, maxDepth-1)
	}
	for _, sql := range []string{
		"SELECT " + nest("(", "1", ")"),
		"SELECT " + nest("(SELECT ", "1", ") + 1"),
		"SELECT " + strings.Repeat("((SELECT ", 6) + "1" + strings.Repeat(") + 1)", 6),
		"SELECT 1 FROM " + nest("(", "u", " JOIN o ON true)"),
		"SELECT " + strings.Repeat("- ", maxTokens-10) + "id FROM u",
		"SELECT id FROM u" + strings.Repeat(" UNION SELECT id FROM u", maxTokens/6),
	} {
		if _, err := trace(sql); err != nil {
			t.Errorf("%.60s: %v", sql, err)
		}
	}
}

func TestBare(t *testing.T) {
	s, err := Parse("/* ann@example.com */ SELECT E'a\\'b', $x$y$x$, U&'z', x'1f', date'2026-01-31', -1.5::numeric(9, 2), $1 -- why\n" +
		"FROM u/**/WHERE id IN (7, $2) AND email = 'a'\n'b' GROUP BY 1 ORDER BY 2 DESC LIMIT 10;")
	if err != nil {
		t.Fatal(err)
	}
	const want = "SELECT $3, $4, $5, $6, date $7, -$8::numeric(9, 2), $1 FROM u WHERE id IN ($9, $2) AND email = $10 GROUP BY 1 ORDER BY 2 DESC LIMIT $11"
	if got := s.Bare(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestMaskLiterals(t *testing.T) {
	keep := func(l Literal) bool { return l.Type == "Mood" || l.Value == "it's" }
	for expr, want := range map[string]string{
		`f('a'::public."Mood", 'b'::text, 'it''s', 42)`: `f('a'::public."Mood", '…'::text, 'it''s', '…')`,
		`now()`:  `now()`,
		`'open)`: Mask,
	} {
		if got := MaskLiterals(expr, keep); got != want {
			t.Errorf("%s gave %s", expr, got)
		}
	}
}

func FuzzSelect(f *testing.F) {
	for _, test := range lineages {
		f.Add(test.sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		s, err := Parse(sql)
		if err != nil {
			return
		}
		_, _ = s.Trace(schema) // it must not panic
		tokens, _ := scan(s.Bare())
		for _, token := range tokens {
			if isString(token.Token) {
				t.Errorf("a literal is left in %s", s.Bare())
			}
		}
	})
}

func TestConditions(t *testing.T) {
	for sql, want := range map[string]string{
		`SELECT id FROM u`: ``,
		`SELECT id FROM u WHERE pay > 9 AND email IS NOT NULL`:                            `value(u.pay) presence(u.email)`,
		`SELECT id FROM u WHERE email <> ''::text`:                                        `presence(u.email)`,
		`SELECT uid FROM o GROUP BY uid HAVING sum(total) > 9`:                            `value(o.total)`,
		`SELECT total FROM o JOIN u ON u.id = uid`:                                        `key(o.uid u.id)`,
		`SELECT total FROM o JOIN u ON u.id = uid AND pay > 9`:                            `value(u.pay) presence(o.uid) key(o.uid u.id)`,
		`SELECT email FROM o JOIN u ON pay = total`:                                       `presence(o.total u.pay) key(o.total u.pay)`,
		`SELECT id FROM u ORDER BY pay`:                                                   `order(u.pay)`,
		`SELECT id FROM (SELECT id FROM u ORDER BY pay LIMIT 3) s`:                        `value(u.pay)`,
		`SELECT id, pay FROM u UNION SELECT id, total FROM o ORDER BY 2 LIMIT 1`:          `value(o.total u.pay)`,
		`SELECT DISTINCT ON (email) id FROM u ORDER BY email, pay`:                        `value(u.email u.pay)`,
		`SELECT id FROM (SELECT id, rank() OVER (ORDER BY pay) r FROM u) s WHERE r = 1`:   `value(u.pay)`,
		`SELECT email FROM u WHERE EXISTS (SELECT FROM o WHERE uid = u.id AND total > 9)`: `value(o.total) key(o.uid u.id)`,
		`SELECT id FROM u EXCEPT SELECT id FROM u WHERE pay > 9`:                          `value(u.pay)`,
		`SELECT id FROM u WHERE lookup(1)`:                                                `presence(o.id o.total o.uid)`,
	} {
		tr, err := trace(sql)
		if err != nil {
			t.Fatal(sql, err)
		}
		var got []string
		for _, by := range []catalog.Choice{catalog.ByValue, catalog.ByPresence, catalog.ByKey, catalog.ByOrder} {
			var ids []catalog.ColumnID
			for _, c := range tr.Conditions {
				if c.By == by {
					ids = append(ids, c.ColumnID)
				}
			}
			if ids != nil {
				got = append(got, fmt.Sprintf("%s(%s)", by, spell(ids...)))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}
