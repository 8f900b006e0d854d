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

	semantic *semanticModel
	measured bool   // set if a metric or measure of dbt's is on it
	entity   string // empty if it has none
	// live is another entity of its table, which leaves out the deleted rows
	// that dbt's metrics count. It is empty if there is none.
	live string
}

func (n *node) String() string { return n.kind + " " + n.name }

// A link is a reference from the columns of one node to those of another.
type link struct {
	from, to           *node
	fromColumns, toKey []string
	// role is what the first node calls the second, if dbt says.
	role, basis string
}

func (im *importer) readNodes(m *manifest) error {
	var tests []gjson.Result
	for _, j := range m.nodes {
		switch kind := j.Get("resource_type").Str; kind {
		case "test":
			tests = append(tests, j)
		case "model", "seed", "snapshot", "source":
			n := im.newNode(kind, j)
			im.nodes[j.Get("unique_id").Str], im.ordered = n, append(im.ordered, n)
		}
	}
	if !slices.ContainsFunc(im.ordered, func(n *node) bool { return n.wanted && n.table != nil }) {
		return im.nothingBuilt()
	}
	for _, n := range im.ordered {
		im.readConstraints(n)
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

// uniqueOn reports whether some key lies within the columns.
func (n *node) uniqueOn(columns []string) bool {
	return slices.ContainsFunc(n.keys, func(key []string) bool {
		return !slices.ContainsFunc(key, func(c string) bool { return !slices.Contains(columns, c) })
	})
}

// declare records what a constraint or a test says of some columns.
func (n *node) declare(kind string, names ...string) error {
	columns, err := n.columns(names...)
	if err != nil {
		return err
	}
	if kind != "not_null" {
		n.keys = append(n.keys, columns)
	}
	if kind == "primary_key" {
		n.primary = columns
	}
	for _, c := range columns {
		n.notNull[c] = n.notNull[c] || kind != "unique"
	}
	return nil
}

func (im *importer) readConstraints(n *node) {
	if n.table == nil {
		return
	}
	read := func(constraint gjson.Result, columns ...string) {
		var err error
		kind := constraint.Get("type").Str
		switch kind {
		case "primary_key", "unique", "not_null":
			err = n.declare(kind, columns...)
		case "foreign_key":
			target, key := im.referenced(n, constraint)
			err = im.link(n, columns, target, key, "a foreign_key constraint")
		}
		if err != nil {
			im.skip(fmt.Sprintf("%s constraint of %s", kind, n), err)
		}
	}
	for _, constraint := range n.json.Get("constraints").Array() {
		read(constraint, stringsOf(constraint.Get("columns"))...)
	}
	for _, column := range members(n.json.Get("columns")) {
		for _, constraint := range column.Get("constraints").Array() {
			read(constraint, column.Get("name").Str)
		}
	}
}

var (
	quoted      = regexp.MustCompile(`['"]([^'"]*)['"]`)
	refCall     = regexp.MustCompile(`\b(ref|source)\s*\(([^()]*?)(?:,\s*(?:v|version)\s*=\s*['"]?([^'"\s)]+)['"]?\s*)?\)`)
	tableAndKey = regexp.MustCompile(`^\s*(.+?)\s*\((.+)\)\s*$`)
)

// referenced returns the target of a foreign key. A parsed project names it by
// a call, a compiled one by its relation, and an old one in an SQL expression.
func (im *importer) referenced(n *node, constraint gjson.Result) (*node, []string) {
	to, key := constraint.Get("to").Str, stringsOf(constraint.Get("to_columns"))
	if old := tableAndKey.FindStringSubmatch(constraint.Get("expression").Str); to == "" && old != nil {
		to, key = old[1], strings.Split(old[2], ",")
	}
	if target := im.called(to, n.json); target != nil {
		return target, key
	}
	if parts, _ := catalog.SplitName(to); len(parts) >= 2 {
		tables := im.cat.Match(catalog.Relation{Schema: parts[len(parts)-2], Name: parts[len(parts)-1]})
		if i := slices.IndexFunc(im.ordered, func(n *node) bool { return len(tables) == 1 && n.table == tables[0] }); i >= 0 {
			return im.ordered[i], key
		}
	}
	return nil, nil
}

// called returns the node that a call of ref or source in a text names, from
// among those that its owner depends on.
func (im *importer) called(text string, owner gjson.Result) *node {
	call := refCall.FindStringSubmatch(text)
	if call == nil {
		return nil
	}
	args := quoted.FindAllStringSubmatch(call[2], -1)
	for _, id := range stringsOf(owner.Get("depends_on.nodes")) {
		n := im.nodes[id]
		if n == nil || args == nil || n.json.Get("name").Str != args[len(args)-1][1] || (n.kind == "source") != (call[1] == "source") {
			continue
		}
		version := cmp.Or(call[3], n.json.Get("latest_version").String())
		if n.kind == "source" && n.json.Get("source_name").Str == args[0][1] || n.kind != "source" && n.json.Get("version").String() == version {
			return n
		}
	}
	return nil
}

// testKinds says which constraint each generic test stands for.
var testKinds = map[string]string{
	"unique": "unique", "unique_combination_of_columns": "unique", "expect_compound_columns_to_be_unique": "unique",
	"not_null": "not_null", "relationships": "foreign_key", "relationships_where": "foreign_key",
}

func (im *importer) readTest(test gjson.Result) error {
	args, kind := test.Get("test_metadata.kwargs"), testKinds[test.Get("test_metadata.name").Str]
	n := cmp.Or(im.nodes[test.Get("attached_node").Str], im.called(args.Get("model").Str, test))
	if kind == "" || n == nil || n.table == nil {
		return nil // it says nothing of keys, or its node is reported itself
	}
	for _, condition := range []string{"config.where", "test_metadata.kwargs.row_condition", "test_metadata.kwargs.from_condition", "test_metadata.kwargs.to_condition"} {
		if test.Get(condition).Str != "" {
			return errors.New("it tests only some rows, so it proves nothing of the others")
		}
	}
	if limit := strings.ReplaceAll(test.Get("config.error_if").Str, " ", ""); !slices.Contains([]string{"", "!=0", ">0", ">=1"}, limit) {
		return errors.New("its error_if lets some rows fail, so it proves nothing")
	}
	columns := slices.Concat(stringsOf(args.Get("column_name")), stringsOf(args.Get("combination_of_columns")), stringsOf(args.Get("column_list")))
	if kind == "foreign_key" {
		return im.link(n, columns, im.called(args.Get("to").Str, test), stringsOf(args.Get("field")), "a relationships test")
	}
	return n.declare(kind, columns...)
}

func (im *importer) link(from *node, columns []string, to *node, key []string, basis string) (err error) {
	if to == nil {
		return errors.New("what it refers to is not in the manifest")
	}
	if to.table == nil {
		return fmt.Errorf("it refers to %s, but %w", to, to.absent)
	}
	l := link{from: from, to: to, basis: basis}
	if l.fromColumns, err = from.columns(columns...); err != nil {
		return err
	}
	if l.toKey, err = to.columns(key...); err != nil {
		return err
	}
	if len(columns) != len(key) {
		return errors.New("its columns do not pair up")
	}
	from.wanted, to.wanted, im.links = true, true, append(im.links, l)
	return nil
}
