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
	"sb/lib/model/semantic"
	"sb/lib/query/syntax"
)

// uniqueOn reports whether some key lies within the columns.
func (n *node) uniqueOn(columns []string) bool {
	return slices.ContainsFunc(n.keys, func(key []string) bool {
		return !slices.ContainsFunc(key, func(c string) bool { return !slices.Contains(columns, c) })
	})
}

// identity returns the primary key, or else the shortest key, preferring those that are
// never NULL, or else the apparent one.
func (n *node) identity() []string {
	switch {
	case n.primary != nil:
		return n.primary
	case n.keys == nil:
		return n.apparentKey
	}
	nullable := func(key []string) int {
		return len(slices.DeleteFunc(slices.Clone(key), func(c string) bool { return n.notNull[c] }))
	}
	return slices.MinFunc(n.keys, func(a, b []string) int { return cmp.Or(nullable(a)-nullable(b), len(a)-len(b)) })
}

func (n *node) addKey(kind string, columns []string) {
	n.keys = append(n.keys, columns)
	if kind == "primary_key" {
		n.primary = columns
	}
}

// declare records what a constraint or a test says of some columns.
func (n *node) declare(kind string, names []string) error {
	columns, err := n.columns(names...)
	if err != nil && kind != "not_null" {
		// Where a || b is unique, so are a and b together.
		sql, _ := parseSQL("coalesce(" + strings.Join(names, ", ") + ")")
		if parts, _ := n.columns(columnsIn(sql)...); parts != nil {
			n.addKey(kind, parts)
			return nil
		}
	}
	if err != nil {
		return err
	}
	if kind != "not_null" {
		n.addKey(kind, columns)
	}
	for _, c := range columns {
		n.notNull[c] = n.notNull[c] || kind != "unique"
	}
	return nil
}

// readUniqueKey takes the key by which dbt updates an incremental model or a snapshot. No
// test has proved it, and a model's may name a whole batch of rows.
func (n *node) readUniqueKey() {
	names := listed(n.json.Get("config.unique_key"))
	if n.kind == "snapshot" {
		names = append(names, cmp.Or(n.json.Get("config.snapshot_meta_column_names.dbt_valid_from").Str, "dbt_valid_from"))
	}
	strategy := n.json.Get("config.incremental_strategy").Str
	if columns, err := n.columns(names...); err == nil && (strategy == "" || strategy == "merge") {
		n.apparentKey = columns
	}
}

// listed returns the names in some lists or strings, in which commas may stand between them.
func listed(fields ...gjson.Result) (names []string) {
	for _, field := range fields {
		for _, item := range stringsOf(field) {
			if strings.ContainsAny(item, `('"`) {
				names = append(names, item)
				continue
			}
			for name := range strings.SplitSeq(item, ",") {
				names = append(names, strings.TrimSpace(name))
			}
		}
	}
	return names
}

func (im *importer) readConstraints(n *node) {
	read := func(constraint gjson.Result, columns []string) {
		var err error
		kind := constraint.Get("type").Str
		switch kind {
		case "primary_key", "unique", "not_null":
			err = n.declare(kind, columns)
		case "foreign_key":
			target, key := im.referenced(n, constraint)
			err = im.link(n, columns, target, key, "a foreign_key constraint")
		}
		if err != nil {
			im.skip(fmt.Sprintf("%s constraint of %s", kind, n), err)
		}
	}
	var primary []string // several columns that each claim to be the key are one key together
	for _, column := range members(n.json.Get("columns")) {
		name := []string{column.Get("name").Str}
		for _, constraint := range column.Get("constraints").Array() {
			if constraint.Get("type").Str == "primary_key" {
				primary = append(primary, name...)
			} else {
				read(constraint, name)
			}
		}
	}
	if primary != nil {
		read(gjson.Parse(`{"type":"primary_key"}`), primary)
	}
	for _, constraint := range n.json.Get("constraints").Array() {
		read(constraint, listed(constraint.Get("columns")))
	}
}

// reference matches the SQL of a foreign key: a table or a call, and perhaps its columns.
var reference = regexp.MustCompile(`(?is)^\s*(?:references\s+)?(\{\{.*?\}\}\S*?|(?:ref|source)\s*\(.*?\)|(?:"[^"]*"|[^\s("])+)\s*(?:\(([^()]*)\)|\s|$)`)

// referenced returns the target of a foreign key. A parsed project names it by
// a call, a compiled one by its relation, and one from before dbt 1.9 in SQL.
func (im *importer) referenced(n *node, constraint gjson.Result) (*node, []string) {
	match := reference.FindStringSubmatch(cmp.Or(constraint.Get("to").Str, constraint.Get("expression").Str))
	if match == nil {
		return nil, nil
	}
	key := listed(constraint.Get("to_columns"))
	if key == nil && match[2] != "" {
		key = strings.Split(match[2], ",")
	}
	if target := im.called(match[1], n.json); target != nil {
		return target, key
	}
	parts, _ := catalog.SplitName(jinja.ReplaceAllString(match[1], catalog.Quote(n.table.Schema)))
	if parts == nil {
		return nil, nil
	}
	parts = append([]string{n.table.Schema}, parts...)
	tables := im.cat.Match(catalog.Relation{Schema: parts[len(parts)-2], Name: parts[len(parts)-1]})
	if i := slices.IndexFunc(im.ordered, func(n *node) bool { return len(tables) == 1 && n.table == tables[0] }); i >= 0 {
		return im.ordered[i], key
	}
	return nil, nil
}

// testKinds says which constraint each generic test stands for: dbt's own, and those of
// dbt_utils, dbt_expectations and dbt_constraints.
var testKinds = map[string]string{
	"unique": "unique", "unique_combination_of_columns": "unique", "unique_key": "unique", "primary_key": "primary_key",
	"expect_compound_columns_to_be_unique": "unique", "expect_column_values_to_be_unique": "unique",
	"not_null": "not_null", "expect_column_values_to_not_be_null": "not_null",
	"relationships": "foreign_key", "relationships_where": "foreign_key", "foreign_key": "foreign_key",
}

func (im *importer) readTest(test gjson.Result) error {
	args, kind := test.Get("test_metadata.kwargs"), testKinds[test.Get("test_metadata.name").Str]
	arg := func(keys ...string) gjson.Result {
		for _, key := range keys {
			if value := args.Get(key); given(value) {
				return value
			}
		}
		return gjson.Result{}
	}
	n := cmp.Or(im.nodes[test.Get("attached_node").Str], im.called(arg("model").Str, test))
	if kind == "" || n == nil || n.table == nil {
		return nil // it says nothing of keys, or its node is reported itself
	}
	columns := listed(arg("combination_of_columns", "column_list", "column_names", "fk_column_names", "fk_column_name", "column_name"))
	for _, condition := range []gjson.Result{test.Get("config.where"), arg("row_condition"), arg("from_condition"), arg("to_condition")} {
		if !leavesOutNothing(condition.Str, kind, columns) {
			return errors.New("it tests only some rows, so it proves nothing of the others")
		}
	}
	if limit := strings.ReplaceAll(test.Get("config.error_if").Str, " ", ""); !slices.Contains([]string{"", "!=0", ">0", ">=1"}, limit) {
		return errors.New("its error_if lets some rows fail, so it proves nothing")
	}
	if kind == "foreign_key" {
		return im.link(n, columns, im.called(arg("to", "pk_table_name").Str, test), listed(arg("field", "pk_column_names", "pk_column_name")), "a relationships test")
	}
	return n.declare(kind, columns)
}

// leavesOutNothing reports whether a test's condition keeps all the rows that the test would
// look at anyway. Those of a key or a reference pass over NULL.
func leavesOutNothing(condition, kind string, columns []string) bool {
	if slices.Contains([]string{"", "1=1", "true"}, strings.ToLower(strings.ReplaceAll(condition, " ", ""))) {
		return true
	}
	sql, _ := parseSQL(condition)
	negated := syntax.ArgsOf(sql, syntax.Not)
	if len(negated) != 1 || len(columns) != 1 || kind != "unique" && kind != "foreign_key" {
		return false
	}
	tested := syntax.ArgsOf(negated[0], syntax.IsNull)
	return tested != nil && strings.EqualFold(syntax.Word(tested[0]), columns[0])
}

// A foreignKey is a test or a constraint by which some columns refer to another node's.
type foreignKey struct {
	from, to     *node
	columns, key []string
	basis        string
}

func (im *importer) link(from *node, columns []string, to *node, key []string, basis string) (err error) {
	if to == nil {
		return errors.New("what it refers to is not in the manifest")
	}
	if to.table == nil {
		return fmt.Errorf("it refers to %s, but %w", to, to.absent)
	}
	k := foreignKey{from: from, to: to, basis: basis}
	if k.columns, err = from.columns(columns...); err != nil {
		return err
	}
	if key != nil {
		if k.key, err = to.columns(key...); err != nil {
			return err
		}
	}
	from.wanted, to.wanted, im.foreignKeys = true, true, append(im.foreignKeys, k)
	return nil
}

// declaredLinks returns a link for each foreign key. One that names no columns refers to the primary key.
func (im *importer) declaredLinks() (links []*link) {
	for _, k := range im.foreignKeys {
		if k.key == nil {
			k.key = k.to.primary
		}
		if len(k.key) != len(k.columns) {
			im.skip(fmt.Sprintf("join from %s to %s", k.from, k.to), errors.New("its columns do not pair up with a key"))
			continue
		}
		l := &link{from: k.from, to: k.to, basis: k.basis}
		for i, c := range k.columns {
			l.on = append(l.on, semantic.JoinKey{Source: c, Target: k.key[i]})
		}
		links = append(links, l)
	}
	return links
}
