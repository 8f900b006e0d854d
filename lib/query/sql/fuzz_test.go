package sql

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/query/expr"
	"sb/lib/query/scalar"
	"sb/lib/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// FuzzQuoting has Postgres read a text back from a literal and from a name,
// directly and through psql, which has a syntax of its own.
func FuzzQuoting(f *testing.F) {
	db := pgtest.New(f)
	for _, s := range []string{
		"plain", `it's "so"`, `\`, `\'; SELECT 1; --`, "a\n\\q\n", `:name :'name' $1 $$ /*`, `\u0041\+000041`, "é表😀\u202e\u2028\x7f\U0010ffff", "\r\t\\\"",
	} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if s == "" || !utf8.ValidString(s) || strings.ContainsRune(s, 0) {
			t.Skip("Postgres has no such text or name")
		}
		name := strings.ToValidUTF8(s[:min(len(s), 63)], "")
		literal, ident := quoteText(s)+"::text", Ident(name)
		if strings.ContainsFunc(literal+ident, unprintable) {
			t.Errorf("not one printable line: %q, %q", literal, ident)
		}
		query := fmt.Sprintf("SELECT encode(convert_to(%s || json_object_keys(to_json(named.*)), 'UTF8'), 'hex') FROM (SELECT 1 AS %s) AS named;\n", literal, ident)
		want, script := hex.EncodeToString([]byte(s+name)), ""
		for _, setting := range []string{"on", "off"} {
			// A setting does not reach the statements that are parsed along with it.
			db.Exec(t, "ALTER DATABASE "+db.Name+" SET standard_conforming_strings = "+setting)
			if got := db.Rows(t, query)[0][0]; got != want {
				t.Errorf("with standard_conforming_strings %s, %s gave %s, want %s", setting, query, got, want)
			}
			script += "SET standard_conforming_strings = " + setting + ";\n" + query
		}
		if got := strings.Fields(db.Psql(t, script)); len(got) != 2 || got[0] != want || got[1] != want {
			t.Errorf("through psql, %s gave %s, want %s", query, got, want)
		}
	})
}

var fuzzedTypes = []string{"int4", "numeric", "float4", "float8", "bool", "uuid", "text", "date", "timestamp", "timestamptz"}

// FuzzValue checks that Postgres can read any value that a test accepts, and
// that what it then shows works as a filter value for itself.
func FuzzValue(f *testing.F) {
	db := pgtest.New(f)
	for i, s := range []string{
		"+12", "-1.50e3", "0.1", "1e-320", "T", "A0EEBC999C0B4EF8BB6D6BB9BD380A11", `é\"`, "0044-03-15 BC", "2024-02-29T23:59:59.999999", "1883-11-18 12:00:00",
	} {
		f.Add(uint8(i), s)
	}
	f.Add(uint8(3), "1e-999")
	f.Add(uint8(2), "1e-60")
	f.Add(uint8(9), "2024-11-03T01:30:00-05:00")
	zone, err := scalar.Zone("America/New_York")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, kind uint8, value string) {
		c := &catalog.Column{BaseType: fuzzedTypes[int(kind)%len(fuzzedTypes)]}
		null := expr.Null(expr.TypeOf(c))
		test, err := expr.Equal.Call(null, expr.Unread(value, zone))
		if err != nil {
			return
		}
		db.Exec(t, "SELECT "+script(test))
		p := test.Args[1].(*expr.Literal).Param
		if p.Cast != c.BaseType && (c.Class() == catalog.Integer || c.Class() == catalog.Date) && p.Cast != "" {
			return // it is compared in a wider type, and the column may not hold it
		}
		stored := expr.CastTo(expr.Param(expr.Text, p), null.Type())
		shown := scalar.AppendJSON(nil, c.Class(), &db.Rows(t, "SET TimeZone = 'UTC'; SELECT "+script(stored))[0][0], zone)
		text := gjson.ParseBytes(shown).Str
		if shown[0] != '"' {
			text = string(shown)
		}
		again, err := expr.Equal.Call(stored, expr.Unread(text, zone))
		if err != nil || !json.Valid(shown) {
			t.Fatalf("%s is shown as %s: %v", script(stored), shown, err)
		}
		if db.Rows(t, "SELECT "+script(again))[0][0] != "t" {
			t.Errorf("%s is shown as %s, which does not match it", script(stored), shown)
		}
	})
}

// script writes an expression that names no column, with its values written out.
func script(e expr.Expr) string {
	p := &printer{statement: new(Statement)}
	p.statement.selectList = p.sql(e, nil)
	return strings.TrimSuffix(p.statement.Script(), ";")
}
