package query

import (
	"slices"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query/scalar"
)

// A tree is the joins of one scan. Paths that begin alike share their nodes.
type tree struct {
	*Plan
	root    *node
	aliases names
	// keys are what the scan groups by: time_bucket first, if there is one.
	keys []*key
	// rootColumns are the anchor's columns that the SQL has read so far.
	rootColumns []*catalog.Column
}

// A node is an entity at the end of one path.
type node struct {
	entity   *model.Entity
	hop      *model.Hop // nil at the root
	alias    string
	parent   *node
	children []*node

	// where holds the conditions on the node, and joins what they need joined.
	where, joins []string
	strict       bool // some condition fails on the NULLs of an unmatched row
	absent       bool // some condition passes on nothing but those
}

// A key is an expression to group by. Each subquery that it passes through
// rewrites it.
type key struct {
	name, sql string
	node      *node
}

func (p *Plan) newTree(anchor *model.Entity) *tree {
	t := &tree{Plan: p, aliases: names{"periods"}}
	t.root = &node{entity: anchor, alias: t.aliases.fresh(anchor.Name)}
	return t
}

// at returns the node at the end of a path, growing the tree to it.
func (t *tree) at(path model.Path) *node {
	n := t.root
	for _, h := range path {
		i := slices.IndexFunc(n.children, func(c *node) bool { return c.hop == h })
		if i < 0 {
			name := h.To.Name
			if slices.Contains(t.aliases, name) && h.Join != nil {
				name = h.Join.Name // a second role
			}
			i, n.children = len(n.children), append(n.children, &node{entity: h.To, hop: h, alias: t.aliases.fresh(name), parent: n})
		}
		n = n.children[i]
	}
	return n
}

func (t *tree) column(n *node, c *catalog.Column) string {
	if n == t.root {
		t.rootColumns = addOnce(t.rootColumns, c)
	}
	return n.alias + "." + scalar.Ident(c.Name)
}

// ownTest writes a test from a definition.
func (t *tree) ownTest(n *node, test *scalar.Test) string {
	secret := t.Guard.Decide(test.Column, policy.Show) != policy.Allow
	return test.SQL(t.column(n, test.Column), func(p scalar.Param) string { return t.statement.bindAs(param{Param: p, secret: secret}) })
}

// require adds a condition, which is the SQL of test, to a node.
func (n *node) require(test *scalar.Test, sql string) {
	n.where = append(n.where, sql)
	n.strict = n.strict || !test.KeepsNull()
	n.absent = n.absent || test.Op == semantic.IsNull && n.hop != nil &&
		(slices.Contains(n.hop.Back.FromNames(), test.Column.Name) || slices.Contains(n.entity.Table.PrimaryKey(), test.Column.Name))
}

func (t *tree) entityFilters(n *node) []string {
	var tests []string
	for _, test := range n.entity.Filters {
		tests = append(tests, t.ownTest(n, test))
	}
	return tests
}

func (t *tree) table(n *node) string {
	t.statement.tables = addOnce(t.statement.tables, n.entity.Table)
	return scalar.Table(n.entity.Table.Relation) + " AS " + n.alias
}

// keyPairs returns each side's expressions for the hop into n.
func (t *tree) keyPairs(n *node) (from, to []string) {
	for _, k := range n.hop.Keys {
		from = append(from, scalar.Key(k.From, k.To, t.column(n.parent, k.From)))
		to = append(to, scalar.Key(k.To, k.From, t.column(n, k.To)))
	}
	return from, to
}

func equate(a, b []string) []string {
	tests := make([]string, len(a))
	for i := range a {
		tests[i] = a[i] + " = " + b[i]
	}
	return tests
}

func and(tests []string) string { return strings.Join(tests, " AND ") }

// join adds to q, which already reads n, the conditions on n and all that lies
// beyond it. Unless flat, no row of n is repeated within a group.
func (t *tree) join(q *selection, n *node, flat bool) {
	q.from, q.where = append(q.from, n.joins...), append(q.where, n.where...)
	for _, child := range n.children {
		if proof := child.hop.Proof; !flat && proof == nil {
			t.branch(q, child)
			continue
		} else if !flat {
			t.statement.indexes = append(t.statement.indexes, catalog.Uniqueness{Table: child.entity.Table.Relation, Columns: proof.Columns})
		}
		from, to := t.keyPairs(child)
		on := append(equate(to, from), t.entityFilters(child)...)
		q.from = append(q.from, "LEFT JOIN "+t.table(child)+" ON "+and(on))
		t.join(q, child, flat)
	}
}

// branch joins what lies beyond a hop that may be to-many. It shrinks that to
// one row for each join key and group, or to a test where it holds no group.
func (t *tree) branch(q *selection, n *node) {
	sub := &selection{from: []string{t.table(n)}}
	t.join(sub, n, true)
	from, to := t.keyPairs(n)
	conditions := sub.where
	sub.where = t.entityFilters(n)
	keys := slices.DeleteFunc(slices.Clone(t.keys), func(k *key) bool { return !k.node.within(n) })
	strict := n.any(func(n *node) bool { return n.strict })

	if len(keys) == 0 && (strict || n.absent && len(conditions) == 1) {
		sub.columns, sub.where = []string{"1"}, append(equate(to, from), sub.where...)
		if strict {
			sub.where = append(sub.where, conditions...)
			q.where = append(q.where, "EXISTS "+nested(sub))
		} else {
			q.where = append(q.where, "NOT EXISTS "+nested(sub))
		}
		return
	}

	for i := range to {
		name := "key_" + strconv.Itoa(i+1)
		sub.group(to[i], name)
		to[i] = n.alias + "." + name
	}
	for _, k := range keys {
		sub.group(k.sql, k.name)
		k.sql = n.alias + "." + k.name
	}
	join := "LEFT JOIN "
	if strict {
		join, sub.where = "JOIN ", append(sub.where, conditions...)
	}
	if strict || conditions == nil {
		sub.distinct, sub.groupBy = "DISTINCT ", nil
	} else {
		// A row with no match passes, and one whose matches all fail does not.
		sub.add("bool_or("+and(conditions)+")", "passes")
		q.where = append(q.where, n.alias+".passes IS NOT FALSE")
	}
	q.from = append(q.from, join+nested(sub)+" AS "+n.alias+" ON "+and(equate(to, from)))
}

func (n *node) within(top *node) bool { return n != nil && (n == top || n.parent.within(top)) }

func (n *node) any(is func(*node) bool) bool {
	return is(n) || slices.ContainsFunc(n.children, func(c *node) bool { return c.any(is) })
}
