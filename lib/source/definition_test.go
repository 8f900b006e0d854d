package source

import (
	"strings"
	"testing"
)

func TestDefinitionHash(t *testing.T) {
	for _, test := range []struct {
		name, a, b string
		same       bool
	}{
		{"version 16 leaves out the only table's name",
			" SELECT t.id,\n    lower(t.\"Label\") AS label\n   FROM public.t\n  WHERE t.a IS DISTINCT FROM t.b;",
			" SELECT id,\n    lower(\"Label\") AS label\n   FROM public.t\n  WHERE a IS DISTINCT FROM b;", true},
		{"and its alias", "SELECT x.a IS DISTINCT FROM x.b AS d FROM ONLY public.t x;", "SELECT a IS DISTINCT FROM b AS d FROM ONLY public.t x;", true},
		{"a restore moves a cast",
			"SELECT 1 WHERE s::text = ANY (ARRAY['a'::character varying]::text[]);", "SELECT 1 WHERE s::text = ANY (ARRAY['a'::character varying::text]);", true},
		{"a restore names constants",
			"SELECT 1 UNION SELECT 'b'::text, NULL::integer, 'x'::public.mood;", "SELECT 1 UNION SELECT 'b'::text AS text, NULL::integer AS int4, 'x'::public.mood AS mood;", true},
		{"another table's column", "SELECT a.label FROM public.a JOIN public.b ON true;", "SELECT b.label FROM public.a JOIN public.b ON true;", false},
		{"another schema", "SELECT t.a FROM one.t;", "SELECT t.a FROM two.t;", false},
		{"another key", "SELECT t.doc ->> 'plan'::text AS v FROM public.t;", "SELECT t.doc ->> 'email'::text AS v FROM public.t;", false},
		{"spaces in a name", `SELECT t."a b" FROM public.t;`, `SELECT t."a  b" FROM public.t;`, false},
		{"names of casts that are exchanged", "SELECT t.a::text AS text, t.b::text AS int4 FROM public.t;", "SELECT t.a::text AS int4, t.b::text AS text FROM public.t;", false},
		{"another function", "SELECT f(); -- 01", "SELECT f(); -- 02", false},
	} {
		if got := DefinitionHash(test.a) == DefinitionHash(test.b); got != test.same {
			t.Errorf("%s: the hashes are equal: %v", test.name, got)
		}
	}
}

func TestAStarMayStandForAddedColumns(t *testing.T) {
	stored := DefinitionHash("WITH s(a, b) AS (SELECT t.id, t.label FROM public.t) SELECT b FROM s;")
	for definition, want := range map[string]bool{
		`WITH s(a, b) AS (SELECT t.id, t.label, t.added, t."Added" FROM public.t) SELECT b, added FROM s;`: true,
		"WITH s(a, b) AS (SELECT t.id, t.added, t.label FROM public.t) SELECT b FROM s;":                   false,
		"WITH s(a, b) AS (SELECT t.id, t.added FROM public.t) SELECT b FROM s;":                            false,
		"WITH s(a, b) AS (SELECT t.id, t.label, t.added FROM public.t) SELECT added AS b FROM s;":          false,
	} {
		if got := definitionHasHash(definition, stored, func(column string) bool { return strings.EqualFold(column, "added") }); got != want {
			t.Errorf("%s: got %v", definition, got)
		}
	}
}

func FuzzDefinitionHash(f *testing.F) {
	f.Add(`SELECT t."a", 'b'::text AS text FROM (SELECT 1) t;`)
	f.Fuzz(func(t *testing.T, definition string) {
		if !definitionHasHash(definition, DefinitionHash(definition), func(string) bool { return true }) {
			t.Error("a definition lacks its own hash")
		}
	})
}
