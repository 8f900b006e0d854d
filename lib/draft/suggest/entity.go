package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/catalog/nouns"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query/syntax"
)

// A node is a table with its entity, which is new or exists already.
type node struct {
	*semantic.Entity
	table *catalog.Table
	// one and many are what its rows are called.
	one, many names.Phrase
	// prefix is the abbreviation that begins its columns' names, as o_ does o_orderdate.
	prefix string
	// parents are the joins that lead from it to one row.
	parents []*link
	// document leads from a line to what it is a line of, and lines leads back.
	document *link
	lines    *node
	// splitColumns are the columns that its quantities may be split by.
	splitColumns []splitColumn
	// isDrafted is set if its entity is this run's.
	isDrafted bool
	// versions is nil unless the table keeps old versions of its things.
	versions *versioning
}

// withoutPrefix returns the name of one of the node's columns without its prefix.
func (n *node) withoutPrefix(column string) string { return strings.TrimPrefix(column, n.prefix) }

// words returns the words of one of the node's columns.
func (n *node) words(column string) names.Phrase { return names.PhraseOf(n.withoutPrefix(column)) }

// mainNoun is the noun of the node's rows: order, for sales_order_header too.
func (n *node) mainNoun() string { return n.one.Without(names.Tables().Headers).Last() }

// declared returns what the entity says of a column, which is zero if nothing.
func (n *node) declared(column string) semantic.Column {
	if i := slices.IndexFunc(n.Columns, func(c semantic.Column) bool { return strings.EqualFold(c.Name, column) }); i >= 0 {
		return n.Columns[i]
	}
	return semantic.Column{}
}

// earlier returns the node as the last run drafted it, which says nothing if there was none.
func (a *anchor) earlier() *node {
	return &node{Entity: cmp.Or(a.past.entities[strings.ToLower(a.Name)], new(semantic.Entity))}
}

// deletionColumn returns the column by which the entity's conditions leave out deleted rows, or nil.
func (n *node) deletionColumn() *catalog.Column {
	var tested []string
	for _, f := range n.Filters {
		tested = append(tested, f.Column.Column)
	}
	if where, err := syntax.Parse(n.Where); err == nil {
		for _, name := range model.NamesIn(where) {
			if !name.Star {
				tested = append(tested, name.Parts[len(name.Parts)-1])
			}
		}
	}
	for _, name := range tested {
		if c := n.table.MatchColumn(name); c != nil && marksDeletion(n, c) {
			return c
		}
	}
	return nil
}

func (b *builder) addEntities() {
	existing := b.existingByTable()
	b.nouns = nouns.Read(b.cat.Tables)
	var fresh []*node
	for _, t := range b.cat.Tables {
		n := &node{Entity: existing[t], table: t, prefix: nouns.ColumnPrefix(t)}
		n.one, n.many = b.nouns.Of(t)
		if n.Entity == nil {
			if !b.mayDraft(t, entitySubject(t)) {
				continue
			}
			identity, why := b.identify(t)
			if identity == nil {
				b.skip(strings.ReplaceAll(string(t.Type), "_", " ")+" "+t.String(), why)
				continue
			}
			n.Entity, n.isDrafted = &semantic.Entity{Table: t.Relation, Identity: identity}, true
			fresh = append(fresh, n)
		}
		b.nodes, b.byTable[t.Relation] = append(b.nodes, n), n
	}
	b.nameEntities(fresh)
	for _, n := range b.nodes {
		n.versions = b.versioningOf(n)
		b.mainNounCounts[n.mainNoun()]++
	}
	for _, n := range fresh {
		b.addEntity(n)
	}
}

func entitySubject(t *catalog.Table) string { return t.String() }

// existingByTable returns the entity that leaves out the fewest of each table's rows.
func (b *builder) existingByTable() map[*catalog.Table]*semantic.Entity {
	found := map[*catalog.Table]*semantic.Entity{}
	conditions := func(e *semantic.Entity) int { return len(e.Filters) + btoi(e.Where != "") }
	for _, e := range b.existing.Entities {
		if t := tableOf(b.cat, e); t != nil && (found[t] == nil || conditions(e) < conditions(found[t])) {
			found[t] = e
		}
	}
	return found
}

func tableOf(cat *catalog.Catalog, e *semantic.Entity) *catalog.Table {
	if tables := cat.Match(e.Table); len(tables) == 1 {
		return tables[0]
	}
	return nil
}

// identify returns the columns that tell a table's rows apart, or why it gets no entity.
func (b *builder) identify(t *catalog.Table) (identity []string, whyNot string) {
	switch {
	case t.Unreadable:
		return nil, "the database role may not read it"
	case len(t.Columns) == 0:
		return nil, "it has no columns"
	case isFrameworkTable(t):
		return nil, "a framework or a tool keeps it for itself"
	case b.isAlias(t):
		return nil, "it only shows " + t.Reads[0].String() + " under another name"
	case b.isChild(t):
		return nil, "its rows are among those of the table that it inherits from"
	case t.IsView():
		return b.identifyView(t)
	}
	if key := bestKey(t); key != nil {
		return key, ""
	}
	return b.undeclaredKey(t), ""
}

// isAlias reports whether a view has the rows of one readable table or view, and computes nothing.
func (b *builder) isAlias(view *catalog.Table) bool {
	if view.Type != catalog.View || len(view.Reads) != 1 || view.Conditions != nil || b.readable(view.Reads[0]) == nil {
		return false
	}
	isComputed := func(c *catalog.Column) bool {
		return c.Lineage == nil || c.Lineage.Derivation != catalog.Copied || len(c.Lineage.Sources) != 1
	}
	k := b.carriedKey(view)
	return !slices.ContainsFunc(view.Columns, isComputed) && (k != nil && k.whole || len(view.Columns) == len(b.readable(view.Reads[0]).Columns))
}

// isChild reports whether the table looks like a partition by inheritance:
// payment_2024_01, with the columns of payment.
func (b *builder) isChild(t *catalog.Table) bool {
	for i, r := range t.Name {
		if r != '_' {
			continue
		}
		parent := b.cat.Table(catalog.Relation{Schema: t.Schema, Name: t.Name[:i]})
		if parent != nil && parent.HasChildren &&
			slices.EqualFunc(parent.Columns, t.Columns, func(a, b *catalog.Column) bool { return a.Name == b.Name }) {
			return true
		}
	}
	return false
}

// nameEntities names each entity by its noun. If several tables have one noun, it
// goes to the one with the best claim. The rest add their schema, or keep their
// whole name.
func (b *builder) nameEntities(nodes []*node) {
	type rivalry struct {
		best, holders int
		schemas       map[string]int
	}
	rivals := map[string]*rivalry{}
	for _, n := range nodes {
		r := cmp.Or(rivals[n.one.Snake()], &rivalry{schemas: map[string]int{}})
		rivals[n.one.Snake()] = r
		r.schemas[n.table.Schema]++
		if claim := n.nameClaim(); claim > r.best {
			r.best, r.holders = claim, 1
		} else if claim == r.best {
			r.holders++
		}
	}
	var losers []*node
	for _, n := range nodes {
		noun, earlier := n.one.Snake(), b.past.names[entitySubject(n.table)]
		if r := rivals[noun]; earlier != "" || r.holders == 1 && n.nameClaim() == r.best && !b.owners[makeValidName(noun, "")] {
			n.Name = b.name(defs.Entity, entitySubject(n.table), noun)
		} else {
			losers = append(losers, n)
		}
	}
	for _, n := range losers {
		schema, whole := names.PhraseOf(n.table.Schema), names.PhraseOf(n.table.Name)
		if n.table.IsView() && slices.Equal(whole, n.one) {
			whole = whole.Then("view")
		}
		choices := []string{slices.Concat(schema, n.one).Snake(), slices.Concat(schema, whole).Snake()}
		if r := rivals[n.one.Snake()]; len(whole) > 0 && len(r.schemas) == 1 && r.schemas[n.table.Schema] > 1 {
			choices = []string{whole.Snake()}
		}
		n.Name = b.owners.take(choices...)
	}
}

// nameClaim ranks the tables that want one noun: a table before a view, then the
// schema public, then a name with no marker.
func (n *node) nameClaim() int {
	claim := 1
	if !n.table.IsView() {
		claim += 4
	}
	if n.table.Schema == "public" {
		claim += 2
	}
	if len(names.PhraseOf(n.table.Name)) == len(n.one) {
		claim++
	}
	return claim
}

func (b *builder) addEntity(n *node) {
	t := n.table
	inference, basis := semantic.FromConstraint, "Its identity is a unique key of "+t.String()+"."
	if bestKey(t) == nil {
		inference, basis = semantic.FromNames, t.String()+" declares no key: check that the identity tells its rows apart."
	}
	deletion := b.softDeletion(n)
	var leftOut string
	n.Filters = deletion.filters
	if n.Filters != nil {
		inference, leftOut = semantic.FromNames, "Deleted rows are left out."
	}
	if deletion.missed != "" {
		inference, leftOut = semantic.FromNames, "Rows that "+deletion.missed+" marks as deleted are counted too."
	}
	n.Header = header(n.Name, inference, cmp.Or(asSentence(t.Comment), asSentence(t.Description), b.describeRows(n)), leftOut)
	b.record(defs.Entity, n.Header, entitySubject(t), append([]string{basis}, deletion.notes...)...)
	b.Definitions.Entities = append(b.Definitions.Entities, n.Entity)
}

// describeRows says what a table without a comment holds.
func (b *builder) describeRows(n *node) string {
	var targets, labels []string
	for _, k := range n.table.ForeignKeys {
		if to := b.byTable[k.Target]; to != nil && to != n && !slices.Contains(targets, to.Name) {
			targets = append(targets, to.Name)
		}
	}
	for _, c := range n.table.Columns {
		if class := c.Class(); (class == catalog.Text || class == catalog.Enum || class == catalog.Boolean) &&
			!isReference(n.table, c) && b.mayUse(n.table, c, policy.Group) {
			labels = append(labels, c.Name)
		}
	}
	s := "One row per " + n.one.String()
	if n.versions != nil {
		s = "One row per version, old or current, of each " + n.one.String()
	}
	switch {
	case n.table.IsView():
		s = "The rows of the view " + n.table.String()
	case isJunction(n.table) && len(targets) > 1:
		s = fmt.Sprintf("Links %s, many to many", listInProse(targets))
	case targets != nil:
		s += ", with its " + listInProse(targets)
	}
	if labels != nil {
		s += ". Has " + listColumns(labels)
	}
	if key := n.table.Column(n.Identity[0]); n.table.People && len(n.Identity) == 1 && b.mayUse(n.table, key, policy.Group) {
		s += ". To rank them, group by " + catalog.Spell(key.Name)
	}
	return s + "."
}

// isJunction reports whether a key of the table is made of references alone.
func isJunction(t *catalog.Table) bool {
	return slices.ContainsFunc(t.UniqueKeys, func(key catalog.UniqueKey) bool {
		covered, legs := text.Set{}, 0
		for _, k := range t.ForeignKeys {
			if len(k.Columns) < len(key.Columns) && subset(k.Columns, key.Columns) {
				legs++
				for _, c := range k.Columns {
					covered[c] = true
				}
			}
		}
		return legs > 1 && len(covered) == len(key.Columns)
	})
}

func subset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
}
