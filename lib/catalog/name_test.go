package catalog

import (
	"fmt"
	"strings"
	"testing"
)

func FuzzAnyNameCanBeSpelledAndReadBack(f *testing.F) {
	for _, name := range []string{"users", "Invoice", "a.b", `"`, `a""b`, " x ", "1st", "$x", "é\u0301", "two\nlines"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if name == "" || len(name) > 63 {
			return
		}
		id := ColumnID{name, name, name}
		if got, err := ParseColumnID(id.String()); got != id || err != nil {
			t.Errorf("%s is read as %q, %v", id, got, err)
		}
	})
}

func TestMalformedNamesAreRefused(t *testing.T) {
	for _, name := range []string{"", ".", "a.", "a..b", "a b", `"a`, `""`, `"a"b`, "a;--", "a.b.c", strings.Repeat("a", MaxNameLength+1)} {
		if got, err := ParseRelation(name); err == nil {
			t.Errorf("%q is read as %s", name, got)
		}
	}
}

func TestMatchPrefersTheExactSpelling(t *testing.T) {
	c := new(Catalog)
	for _, r := range []Relation{{"a", "users"}, {"a", "Users"}, {"a", "orders"}, {"b", "orders"}} {
		c.Tables = append(c.Tables, &Table{Relation: r})
	}
	for name, want := range map[Relation]string{
		{"", "Users"}: "[a.Users]", {"", "USERS"}: "[a.users a.Users]", {"", "orders"}: "[a.orders b.orders]", {"B", "Orders"}: "[b.orders]", {"b", "users"}: "[]",
	} {
		if got := fmt.Sprint(c.Match(name)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestOnlyAWholeKeyWithoutChildrenProvesUniqueness(t *testing.T) {
	table := Table{UniqueKeys: []UniqueKey{{Columns: []string{"a", "b"}}}}
	if table.UniqueOn([]string{"c", "b", "a"}) == nil || table.UniqueOn([]string{"a"}) != nil {
		t.Error("a key proves what it does not cover, or not what it does")
	}
	table.HasChildren = true
	if table.UniqueOn([]string{"a", "b"}) != nil {
		t.Error("a key proves something of inheritance children")
	}
}
