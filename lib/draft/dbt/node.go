package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
)

// A node is a model, seed, snapshot or source.
type node struct {
	json       gjson.Result
	kind, name string
	// table is nil if there is none, and absent then says why.
	table  *catalog.Table
	absent error
	// wanted is set on models, and on other nodes that something refers to.
	wanted bool

	primary []string
	keys    [][]string // all that dbt or the catalog says is unique
	notNull map[string]bool
	// apparentKey is a guess, for want of any key.
	apparentKey []string

	// marks has the columns that dbt calls personal. It is nil until they are read.
	marks map[string]catalog.Sensitivity

	semantic []*semanticModel
	measured bool   // set if a metric or measure of dbt's is on it
	entity   string // empty if it has none
	// live is another entity of its table, which leaves out the deleted rows
	// that dbt's metrics count. It is empty if there is none.
	live string
}

func (n *node) String() string { return n.kind + " " + n.name }

func (im *importer) readNodes(m *manifest) error {
	var tests []gjson.Result
	for _, j := range m.nodes {
		switch kind := j.Get("resource_type").Str; kind {
		case "test":
			tests = append(tests, j)
		case "model", "seed", "snapshot", "source":
			n := im.newNode(kind, j)
			im.nodes[j.Get("unique_id").Str], im.ordered = n, append(im.ordered, n)
			im.byName[j.Get("name").Str] = append(im.byName[j.Get("name").Str], n)
		}
	}
	if !slices.ContainsFunc(im.ordered, func(n *node) bool { return n.wanted && n.table != nil }) {
		return im.nothingBuilt()
	}
	for _, n := range im.ordered {
		if n.table != nil {
			im.readConstraints(n)
			n.readUniqueKey()
		}
	}
	for _, test := range tests {
		if err := im.readTest(test); err != nil {
			im.skip("test "+test.Get("name").Str, err)
		}
	}
	for _, j := range m.disabled {
		if kind := j.Get("resource_type").Str; kind == "model" || kind == "metric" || kind == "semantic_model" {
			im.skip(strings.ReplaceAll(kind, "_", " ")+" "+j.Get("name").Str, errDisabled)
		}
	}
	return nil
}

func (im *importer) nothingBuilt() error {
	for _, n := range im.ordered {
		if n.wanted && !errors.Is(n.absent, errEphemeral) {
			return fmt.Errorf("none of the manifest's models is in this database; as for %s, %w\nuse the manifest of the dbt target that built the database", n, n.absent)
		}
	}
	return errors.New("the manifest has no model that makes a table or view")
}

var errEphemeral = errors.New("it is ephemeral, so it has no table")

func (im *importer) newNode(kind string, j gjson.Result) *node {
	n := &node{json: j, kind: kind, name: j.Get("name").Str, wanted: kind == "model", notNull: map[string]bool{}}
	if version := j.Get("version").String(); version != j.Get("latest_version").String() {
		n.name += "_v" + version
	}
	if j.Get("config.materialized").Str == "ephemeral" {
		n.absent = errEphemeral
		return n
	}
	relation := catalog.Relation{Schema: j.Get("schema").Str, Name: cmp.Or(j.Get("alias").Str, j.Get("identifier").Str, j.Get("name").Str)}
	tables := im.cat.Match(relation)
	if len(tables) != 1 {
		n.absent = fmt.Errorf("%s is not in the catalog", relation)
		return n
	}
	if len(tables[0].Columns) == 0 {
		n.absent = fmt.Errorf("%s has no columns", relation)
		return n
	}
	n.table, n.primary = tables[0], tables[0].PrimaryKey()
	for _, k := range n.table.UniqueKeys {
		n.keys = append(n.keys, k.Columns)
	}
	for _, c := range n.table.Columns {
		n.notNull[c.Name] = !c.Nullable
	}
	return n
}

// columns finds the columns that dbt's SQL would read by those names.
func (n *node) columns(names ...string) ([]string, error) {
	if len(names) == 0 {
		return nil, errors.New("it names no column")
	}
	var found []string
	for _, name := range names {
		name = strings.TrimSpace(name)
		c := cmp.Or(n.table.Column(strings.ToLower(name)), n.table.Column(name))
		if parts, _ := catalog.SplitName(name); c == nil && len(parts) == 1 {
			c = n.table.Column(parts[0])
		}
		if c == nil {
			return nil, fmt.Errorf("%.60q is not a column of %s", name, n.table)
		}
		found = append(found, c.Name)
	}
	return found, nil
}

var (
	quoted  = regexp.MustCompile(`['"]([^'"]*)['"]`)
	refCall = regexp.MustCompile(`\b(ref|source)\s*\(([^()]*?)(?:,\s*(?:v|version)\s*=\s*['"]?([^'"\s)]+)['"]?\s*)?\)`)
)

// called returns the node that a call of ref or source in a text names. Those that its
// owner depends on come first, since packages may share a name.
func (im *importer) called(text string, owner gjson.Result) (found *node) {
	call := refCall.FindStringSubmatch(text)
	if call == nil || !quoted.MatchString(call[2]) {
		return nil
	}
	args, needed := quoted.FindAllStringSubmatch(call[2], -1), stringsOf(owner.Get("depends_on.nodes"))
	for _, n := range im.byName[args[len(args)-1][1]] {
		fits := call[1] == "ref" && n.json.Get("version").String() == cmp.Or(call[3], n.json.Get("latest_version").String())
		if n.kind == "source" {
			fits = call[1] == "source" && n.json.Get("source_name").Str == args[0][1]
		}
		if fits && (found == nil || slices.Contains(needed, n.json.Get("unique_id").Str)) {
			found = n
		}
	}
	return found
}
