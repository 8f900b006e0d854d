package defs

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

func parseText(text string) (*Set, error) { return Parse("f.yaml", []byte(text)) }

func mustParse(t *testing.T, text string) semantic.Definitions {
	t.Helper()
	set, err := parseText(text)
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return set.Definitions
}

const cleanMetric = `version: 1
name: café
entity: order
measure: {agg: percentile, column: Item Count, percentile: 0.9}
filters:
  - {column: order.code, op: in, values: [007, 1.10, 2026-01-01, no, "null", ""]}
  - {column: buyer."a.b", op: not_null}
snapshot: {take: first, per: [account]}
time_dimension: order.at
time_grains: [hour, month]
`

func TestMetric(t *testing.T) {
	want := []*semantic.Metric{{
		Header:  semantic.Header{Name: "café", Origin: semantic.Manual, Inference: semantic.ManuallyAuthored},
		Entity:  "order",
		Measure: semantic.Measure{Agg: semantic.Percentile, Column: "Item Count", Percentile: 0.9},
		Filters: []semantic.Filter{
			{Column: semantic.Ref{Owner: "order", Column: "code"}, Op: semantic.In, Values: []string{"007", "1.10", "2026-01-01", "no", "null", ""}},
			{Column: semantic.Ref{Owner: "buyer", Column: "a.b"}, Op: semantic.NotNull},
		},
		Snapshot:      &semantic.Snapshot{First: true, Per: []string{"account"}},
		TimeDimension: semantic.Ref{Owner: "order", Column: "at"},
		TimeGrains:    []semantic.Grain{semantic.Hour, semantic.Month},
	}}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanMetric)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanMetric) }
	for name, text := range map[string]string{
		"clean":         cleanMetric,
		"BOM":           "\ufeff" + cleanMetric,
		"UTF-16":        utf16,
		"CRLF":          replace("\n", "\r\n"),
		"comments":      "---\n# about\n\n" + replace("\n", " # why\n\n") + "---\n",
		"letter case":   replace("name:", "Name:", "agg: percentile", "AGG: Percentile", "op: in", "op: IN", "hour", "Hour"),
		"grain order":   replace("[hour, month]", "[month, hour, month]"),
		"one item":      replace("[account]", "account"),
		"value as list": replace("values:", "value:"),
		"own columns":   replace("order.", ""),
		"quoted column": replace("Item Count", `'"Item Count"'`),
		"merge key":     replace("{take: first,", "{<<: {take: last, per: [x]}, take: first,"),
	} {
		if diff := cmp.Diff(want, mustParse(t, text).Metrics); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestFaults(t *testing.T) {
	const (
		metric = "version: 1\nname: m\nentity: e\n"
		sum    = metric + "measure: {agg: sum, column: c}\n"
		entity = "version: 1\nname: e\nidentity: id\n"
		policy = "version: 1\nblock: []\ncolumn_overrides:\n"
	)
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x, x, x, x, x, x, x, x]\n")
	for i := 1; i < 12; i++ {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for _, c := range []struct{ text, want string }{
		{metric + "mesure: {agg: sum, column: c}", `:4: metric m: unknown key "mesure": did you mean measure?`},
		{sum + "entity: f", ":5: metric m: the key entity is repeated from line 3"},
		{sum + "---\n" + sum, ":7: metric m is already defined at f.yaml:2"},
		{metric, ":1: metric m: measure: this key is required"},
		{strings.Replace(sum, "1", "2", 1), `:1: metric m: version: "2" is unknown`},
		{strings.Replace(sum, "version: 1\n", "", 1), `"version: 1" is missing`},
		{strings.Replace(sum, "name: m", "name: ../m", 1), ":2: metric: name: \"../m\" is not a name"},
		{strings.Replace(sum, "name: m", "name: "+strings.Repeat("é", 32), 1), "at most 63 bytes"},
		{sum + "description: " + strings.Repeat("x", MaxDescription+1), ":5: metric m: description: it is over the limit"},
		{metric + "measure: {agg: sum, column: a, expression: a + b}", "either a column or an expression"},
		{metric + `measure: {agg: count, column: "*"}`, "to count rows"},
		{metric + "measure:\n  agg: sum\n  expression: a; COMMIT", ":6: metric m: measure.expression: expected one of"},
		{metric + "measure: {agg: percentile, column: c, percentile: 90}", "from 0 to 1"},
		{metric + "measure: {agg: percentile, column: c, percentile: NaN}", "from 0 to 1"},
		{metric + "measure: {agg: percentile, column: c}", "measure.percentile: this key is required"},
		{metric + "measure: {agg: sum, column: c, percentile: 0.5}", "only agg: percentile"},
		{metric + "formula: a / b", ":3: metric m: entity: a formula takes this"},
		{sum + "snapshot: {take: last}", "snapshot.per: this key is required"},
		{sum + "filters:\n- {column: c, op: eq, value: null}", ":6: metric m: filters.0.value: eq needs a value"},
		{sum + "filters: [{column: c, op: eq, value: [a, b]}]", "eq takes one value"},
		{sum + "filters: [{column: c, op: is_null, value: true}]", "is_null takes no value"},
		{sum + "filters: [{column: c, op: in, values: []}]", "the list is empty"},
		{sum + "filters: [{column: c, op: not_in, values: [a, null]}]", "cannot hold null"},
		{sum + "filters:\n- column: c\n  op: in\n  values: a, b", ":8: metric m: filters.0.values: write a list in brackets"},
		{sum + "filters:\n- column: c\n  op: eq\n  value: !paid", "YAML tags are not read"},
		{entity + "binding: {multi_table: [a, b]}", "make a view"},
		{entity + "binding: {single_table: a.b.c}", "a table is named as schema.table"},
		{"version: 1\nname: j\nsource_entity: a\ntarget_entity: a\non: [{source: x}]", "on.0.target: this key is required"},
		{"version: 1\nblock: [contact, helth]", `:2: policy: block.1: "helth" is unknown`},
		{policy + "  a.b.c: {sensitivity: pii}\n  a.b.c: {sensitivity: public}", ":5: policy: column_overrides.a.b.c: the column is repeated from line 4"},
		{policy + "  a.b.c:", "an override needs a sensitivity"},
		{policy + "---\n" + policy, ":5: policy is already defined at f.yaml:1"},
		{"services: {}", ":1: not a definition"},
		{"- a", ":1: not a definition"},
		{metric + "description: caf\xe9", ":4: this is not UTF-8"},
		{metric + "measure:\n    agg: sum\n  column: c\n", ":6: not valid YAML"},
		{metric + "time_grains: [day\nformula: x\n", ":4: not valid YAML"},
		{metric + "measure: *nope\n", ":4: not valid YAML: unknown anchor"},
		{metric + "measure:\n\tagg: sum\n", ":5: not valid YAML: found character that cannot start any token (indent with spaces"},
		{metric + "description: Revenue: net\n", `holds ": " in quotes`},
		{metric + "formula: \"a b\" / c\n", "in single quotes"},
		{"version:\u00a01\nname: m\n", "no-break space"},
		{bomb.String(), "aliases expand the file"},
		{"a: &a [*a]", "nests deeper"},
		{"a: " + strings.Repeat("[", 50) + strings.Repeat("]", 50), "nests deeper"},
		{strings.Repeat("#", MaxFileBytes+1), "f.yaml: the file is over the limit"},
	} {
		_, err := parseText(c.text)
		if faults, _ := errors.AsType[Faults](err); len(faults) != 1 || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v\nwant one fault with %s", err, c.want)
		}
	}
}

func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for path, yaml := range files {
		if err := (File{Path: path, YAML: yaml}).Create(dir); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func formula(name string) string { return "version: 1\nname: " + name + "\nformula: x\n" }

func TestReadWalks(t *testing.T) {
	dir := writeTree(t, map[string]string{
		"metrics/b.yaml": formula("b"), "entities/deep/A.YML": formula("a"), "empty.yaml": "# later\n",
		"suggested/c.yaml": formula("c"), "metrics/Suggested/d.yaml": formula("d"),
		".git/x.yaml": "]", "metrics/.#b.yaml": "]", "metrics/#b.yaml": "]", "metrics/b.yaml~": "]", "README.md": "]",
	})
	_ = os.Symlink(dir, filepath.Join(dir, "loop")) // not everyone may make links
	for _, c := range []struct {
		paths   []string
		want    string
		project bool
	}{
		{[]string{"."}, "a b", true},
		{[]string{".", "metrics", "metrics/b.yaml"}, "a b", true},
		{[]string{"suggested"}, "c", false},
	} {
		t.Chdir(dir)
		set, err := Read(c.paths...)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, m := range set.Metrics {
			names = append(names, m.Name)
		}
		if got := strings.Join(names, " "); got != c.want || set.Project != c.project || len(set.Kinds) != 1 {
			t.Errorf("%v: got %s, project %v, kinds %v", c.paths, got, set.Project, set.Kinds)
		}
	}
	if _, err := Read("missing"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing path gave %v", err)
	}
}

func TestReadReportsEveryFile(t *testing.T) {
	t.Chdir(writeTree(t, map[string]string{"a.yaml": formula("1") + "x: 1\n", "b.yaml": "]", PolicyFile: "# block: [contact]\n"}))
	_, err := Read(".")
	faults, _ := errors.AsType[Faults](err)
	var got []string
	for _, f := range faults {
		got = append(got, f.Position.String())
	}
	if want := []string{"a.yaml:2", "a.yaml:4", "b.yaml:1", "pii_policy.yaml:1"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want faults at %v", err, want)
	}
}

func TestParsePolicy(t *testing.T) {
	users := catalog.Relation{Schema: "public", Name: "Users"}
	cat := &catalog.Catalog{Tables: []*catalog.Table{{Relation: users, Columns: []*catalog.Column{{Name: "Email"}}}}}
	parse := func(columns []string, applied ...semantic.Override) (*semantic.Policy, error) {
		text := "version: 1\ncolumn_overrides:\n  " + strings.Join(columns, ": {sensitivity: PII}\n  ") + ": {sensitivity: pii}"
		return ParsePolicy("p", []byte(text), cat, applied...)
	}
	if p, err := parse([]string{"users.email"}); err != nil || p.Overrides[0].Column != users.ColumnID("Email") {
		t.Errorf("got %v, %v; want the catalog's spelling", p, err)
	}
	if _, err := parse([]string{"users.email", "public.Users.Email"}); err == nil || !strings.Contains(err.Error(), "also overridden") {
		t.Errorf("two spellings of one column gave %v", err)
	}
	if _, err := parse([]string{"users.gone"}); err == nil || !strings.HasPrefix(err.Error(), "p:3: ") {
		t.Errorf("an unknown column gave %v", err)
	}
	if _, err := parse([]string{"users.gone"}, semantic.Override{Column: users.ColumnID("gone")}); err != nil {
		t.Errorf("a column dropped since its override was applied gave %v", err)
	}
	if _, err := ParsePolicy("p", []byte{}, cat); err == nil {
		t.Error("an empty file passed as a policy")
	}
}

func TestFilesReadBackEqual(t *testing.T) {
	pieces := strings.Split("a|B|é|名|_|7|0.10| |  |.|\"|'|:|: |#| #|,|[|]|{|}|-|- |*|&|!|?|%|@|\\|(|)|\n|\t|\r|\x00|\x7f|\u0085|\u00a0|\u2028|\ufeff|🎨|€|~|null|No|true|<<|---|2026-01-01", "|")
	random := rand.New(rand.NewPCG(1, 2))
	value := func() (s string) {
		for range random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	name := func() string {
		for {
			if s := value(); strings.TrimSpace(s) != "" {
				return s
			}
		}
	}
	for i := range 2000 {
		h := semantic.Header{Name: []string{"on", "null", "é$", "y"}[i%4], Description: strings.TrimSpace(value()), Origin: semantic.DBTImport, Inference: semantic.FromLLM}
		filters := []semantic.Filter{
			{Column: semantic.Ref{Owner: h.Name, Column: name()}, Op: semantic.Eq, Values: []string{value()}},
			{Column: semantic.Ref{Owner: h.Name, Column: name()}, Op: semantic.In, Values: []string{value(), value()}},
		}
		table := catalog.Relation{Schema: name(), Name: name()}
		measure := semantic.Measure{Agg: semantic.Percentile, Column: name(), Percentile: float64(i%3) / 3}
		if i%2 == 0 {
			measure.Column, measure.Expression = "", catalog.Spell(name())+" * 2"
		}
		label, where := strings.TrimSpace(name()), catalog.Spell(name())+" = '"+strings.ReplaceAll(value(), "'", "''")+"'"
		columns := []semantic.Column{{
			Name: name(), Expr: where, Description: h.Description, Unit: label, Synonyms: []string{label}, SplitBy: []semantic.Ref{filters[0].Column},
		}}
		want := semantic.Definitions{
			Entities: []*semantic.Entity{{
				Header: h, Table: table, Identity: []string{name()}, Group: "billing", Filters: filters, Where: where, Time: name(), Columns: columns,
			}},
			Joins: []*semantic.Join{{Header: h, Source: h.Name, Target: h.Name, On: []semantic.JoinKey{{Source: name(), Target: name()}}, Default: true}},
			Metrics: []*semantic.Metric{
				{Header: semantic.Header{Name: "f", Origin: semantic.Manual, Inference: semantic.ManuallyAuthored}, Formula: "prior(" + catalog.Spell(name()) + ", 1, year)"},
				{Header: named("g"), Formula: "count(x.*)", Where: where, Active: &semantic.Active{From: name(), To: name()}, SplitBy: []semantic.Ref{{Column: name()}}},
				{Header: h, Entity: h.Name, Measure: measure, Filters: filters, Snapshot: &semantic.Snapshot{Per: []string{name()}}, TimeDimension: filters[0].Column},
			},
			Policy: &semantic.Policy{Overrides: []semantic.Override{{Column: table.ColumnID(name()), Tag: catalog.Tag{Sensitivity: catalog.PII, Categories: catalog.Floor}}}},
		}
		text := JoinFile(want.Joins[0], value()).YAML
		for _, f := range Files(&want) {
			if f.Kind != Join {
				text += "---\n" + f.YAML
			}
		}
		if diff := cmp.Diff(want, mustParse(t, text)); diff != "" {
			t.Fatalf("%s\nin:\n%s", diff, text)
		}
	}
}

func TestPathsAreSafe(t *testing.T) {
	var d semantic.Definitions
	for _, name := range []string{"Sales", "sales", "nul", "../x"} {
		d.Metrics = append(d.Metrics, &semantic.Metric{Header: semantic.Header{Name: name}})
	}
	var got []string
	for _, f := range Files(&d) {
		got = append(got, filepath.ToSlash(f.Path))
	}
	if want := []string{"metrics/Sales.yaml", "metrics/sales.2.yaml", "metrics/nul-metric.yaml", "metrics/---x.yaml"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Whatever is accepted must survive being written and read again.
func FuzzParse(f *testing.F) {
	shop, err := os.ReadFile("../../../testdata/stores/shop.yaml")
	if err != nil {
		f.Fatal(err)
	}
	for document := range strings.SplitSeq(string(shop)+"---\n"+cleanMetric+"---\n"+everyKey, "---\n") {
		f.Add(document)
	}
	f.Fuzz(func(t *testing.T, text string) {
		set, err := parseText(text)
		if err != nil {
			return
		}
		var written strings.Builder
		for _, file := range Files(&set.Definitions) {
			written.WriteString("---\n" + file.YAML)
		}
		if diff := cmp.Diff(set.Definitions, mustParse(t, written.String())); diff != "" {
			t.Error(diff)
		}
	})
}
