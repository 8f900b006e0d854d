package dictionary

import (
	"io"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

func TestTextStaysText(t *testing.T) {
	const odd = "<script>x</script> | [a](b) *c* _d_ e_f\n# g \x1b[2J"
	table := &catalog.Table{Relation: catalog.Relation{Schema: "s", Name: "<script>"}, Comment: odd, Columns: []*catalog.Column{
		{Name: "note", Comment: odd, Default: "'hidden'", Tag: catalog.Tag{Sensitivity: catalog.Public}},
		{Name: "secret", Comment: "hidden", Tag: catalog.Tag{Sensitivity: catalog.PII, Categories: catalog.Credential}},
	}}
	cat := &catalog.Catalog{Source: catalog.Source{Database: "<script>"}, Tables: []*catalog.Table{table}}
	defs := &semantic.Definitions{Metrics: []*semantic.Metric{{Header: semantic.Header{Name: "m", Description: odd}, Formula: "a"}}}
	d := New(model.New(cat, defs), policy.NewGuard(cat, policy.Rules{}))

	for want, write := range map[string]func(io.Writer) error{
		`| &lt;script&gt;x&lt;/script&gt; \| \[a\](b) \*c\* \_d\_ e_f \# g �\[2J |`: d.Markdown,
		`<td>&lt;script&gt;x&lt;/script&gt; | [a](b) *c* _d_ e_f # g �[2J</td>`:     d.HTML,
	} {
		var b strings.Builder
		if err := write(&b); err != nil {
			t.Fatal(err)
		}
		got := b.String()
		if strings.Count(got, want) != 2 || !strings.Contains(got, "pii: credential") {
			t.Errorf("want %s twice, and the tag of the blocked column, in\n%s", want, got)
		}
		for _, banned := range []string{"<script", "\x1b", "hidden"} {
			if strings.Contains(got, banned) {
				t.Errorf("found %q in\n%s", banned, got)
			}
		}
	}
}
