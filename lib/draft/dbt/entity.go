package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

func (im *importer) makeEntities() {
	whole, live := map[catalog.Relation]string{}, map[catalog.Relation]*semantic.Entity{}
	for _, e := range im.existing.Entities {
		im.taken[strings.ToLower(e.Name)] = true
		// One with conditions has other rows than the model, unless the operator
		// has given them to an earlier import.
		deleted, _ := im.deletion(e)
		if e.Origin == semantic.DBTImport && e.Inference != semantic.FromNames || len(e.Filters) == 0 && e.Where == "" && whole[e.Table] == "" {
			whole[e.Table] = e.Name
		} else if len(e.Filters) > 0 && e.Where == "" && (e.Origin != semantic.Manual || reflect.DeepEqual(e.Filters, deleted)) {
			live[e.Table] = cmp.Or(live[e.Table], e)
		}
	}
	for _, j := range im.existing.Joins {
		im.taken[strings.ToLower(j.Name)], im.taken[strings.ToLower(j.Reverse)] = true, true
	}
	// Semantic models have the first choice of names.
	nodes := slices.DeleteFunc(slices.Clone(im.ordered), func(n *node) bool { return n.semantic == nil })
	nodes = append(nodes, slices.DeleteFunc(slices.Clone(im.ordered), func(n *node) bool { return n.semantic != nil || !n.wanted })...)
	described := 0
	for _, n := range nodes {
		if n.table == nil {
			im.skip(n.String(), n.absent)
			continue
		}
		n.entity = whole[n.table.Relation]
		if n.entity == "" {
			im.chooseEntity(n, live[n.table.Relation])
			whole[n.table.Relation] = n.entity
		}
		if e := live[n.table.Relation]; e != nil && e.Name != n.entity {
			n.live = e.Name
		}
		described += n.lostDescriptions()
	}
	if described > 0 {
		im.skip(text.Count(described, "column description"), errors.New("an entity has no place for them; with persist_docs, dbt makes them comments, which sb reads"))
	}
}

func (n *node) lostDescriptions() (count int) {
	for _, column := range n.json.Get("columns").ForEach {
		if c := n.table.MatchColumn(column.Get("name").Str); c != nil && c.Comment == "" && column.Get("description").Str != "" {
			count++
		}
	}
	return count
}

// chooseEntity finds or makes the entity of a node whose table has none with
// all its rows. If it has one without the deleted rows, that is live.
func (im *importer) chooseEntity(n *node, live *semantic.Entity) {
	switch {
	case live == nil:
		im.makeEntity(n, im.opts.TakenOver(n.table))
	case n.semantic == nil:
		n.entity = live.Name
	case im.opts.MayTakeOver(live.Name):
		delete(im.taken, strings.ToLower(live.Name))
		im.makeEntity(n, live.Name)
		if n.entity != "" {
			im.existing.Entities = slices.DeleteFunc(slices.Clone(im.existing.Entities), func(e *semantic.Entity) bool { return e == live })
		}
	default:
		im.makeEntity(n, "")
		im.notes[defs.ID{Kind: defs.Entity, Name: n.entity}] = fmt.Sprintf(
			"imported %s as %s, beside the entity %s: dbt's metrics count the rows that its filters leave out", n, n.entity, live.Name)
	}
}

// makeEntity takes the name that it is given, if any.
func (im *importer) makeEntity(n *node, name string) {
	names := []string{n.name, n.table.Schema + "_" + n.name}
	description, identity := n.json.Get("description").Str, n.identity()
	comment := []string{"From the dbt " + n.String() + "."}
	if s := n.semantic; s != nil {
		names, description = slices.Insert(names, 0, cmp.Or(s.primary, s.name)), cmp.Or(s.json.Get("description").Str, description)
		if identity == nil {
			identity, comment = s.grain(), append(comment, "dbt names no key, so the identity is its entities and dimensions.")
		}
	}
	if identity == nil {
		im.skip(n.String(), errors.New("it has no key: give it a unique test, a primary_key constraint or a primary entity"))
		return
	}
	if name != "" {
		names = slices.Insert(names, 0, name)
	}
	n.entity = claim(im.taken, names...)
	e := &semantic.Entity{Header: semantic.Header{Name: n.entity}, Table: n.table.Relation, Identity: identity}
	if n.semantic == nil { // so no number of dbt's depends on its deleted rows
		var notes []string
		e.Filters, notes = im.deletion(e)
		comment = append(comment, notes...)
	}
	e.Header = im.header(defs.Entity, n.entity, description, comment...)
	if e.Filters != nil {
		e.Inference = semantic.FromNames
	}
	im.proposed.Entities = append(im.proposed.Entities, e)
}

// identity returns the primary key, or else the shortest key, preferring those
// that are never NULL. It returns nil if there is no key.
func (n *node) identity() []string {
	if n.primary != nil || n.keys == nil {
		return n.primary
	}
	nullable := func(key []string) int {
		return len(slices.DeleteFunc(slices.Clone(key), func(c string) bool { return n.notNull[c] }))
	}
	return slices.MinFunc(n.keys, func(a, b []string) int { return cmp.Or(nullable(a)-nullable(b), len(a)-len(b)) })
}

func (im *importer) makeJoins() {
	im.joins = map[string]string{}
	for _, j := range im.existing.Joins {
		im.record(j)
	}
	for _, l := range im.links {
		if l.from.entity == "" || l.to.entity == "" {
			im.skip(fmt.Sprintf("join from %s to %s", l.from, l.to), errors.New("one of them has no key, and so no entity"))
			continue
		}
		// Where a table has two entities, each gets one join: dbt's semantic
		// models lead to dbt's rows, and all else to the live ones.
		j, live := l.join(), l.join()
		live.Source, live.Target = cmp.Or(l.from.live, j.Source), cmp.Or(l.to.live, j.Target)
		if l.from.semantic != nil || l.from.live != "" {
			im.makeJoin(l, j)
		}
		if l.from.semantic == nil || l.from.live != "" {
			im.makeJoin(l, live)
		}
	}
}

func (im *importer) makeJoin(l link, j *semantic.Join) {
	if im.joins[signature(j)] != "" || j.Source == j.Target && slices.Equal(l.fromColumns, l.toKey) {
		return
	}
	role := cmp.Or(l.role, strings.TrimSuffix(strings.ToLower(strings.Join(l.fromColumns, "_")), "_id"))
	if role == "id" || len(l.fromColumns) > 1 {
		role = j.Target
	}
	name := claim(im.taken, j.Source+"_"+role, j.Source+"_to_"+j.Target)
	j.Header = im.header(defs.Join, name, "", "From "+l.basis+" in dbt.")
	im.record(j)
	im.proposed.Joins = append(im.proposed.Joins, j)
}

// join returns the link as a join with no name.
func (l link) join() *semantic.Join {
	j := &semantic.Join{Source: l.from.entity, Target: l.to.entity, Cardinality: semantic.ManyToMany}
	for i, c := range l.fromColumns {
		j.On = append(j.On, semantic.JoinKey{Source: c, Target: l.toKey[i]})
	}
	switch fromOne, toOne := l.from.uniqueOn(l.fromColumns), l.to.uniqueOn(l.toKey); {
	case fromOne && toOne:
		j.Cardinality = semantic.OneToOne
	case fromOne:
		j.Cardinality = semantic.OneToMany
	case toOne:
		j.Cardinality = semantic.ManyToOne
	}
	return j
}

// record notes that a join links its columns. A self-join does so one way only.
func (im *importer) record(j *semantic.Join) {
	im.joins[signature(j)] = j.Name
	if j.Source != j.Target {
		back := &semantic.Join{Source: j.Target, Target: j.Source}
		for _, k := range j.On {
			back.On = append(back.On, semantic.JoinKey{Source: k.Target, Target: k.Source})
		}
		im.joins[signature(back)] = j.Name
	}
}

func signature(j *semantic.Join) string {
	on := slices.SortedFunc(slices.Values(j.On), func(a, b semantic.JoinKey) int { return cmp.Compare(a.Source, b.Source) })
	return fmt.Sprintf("%s %s %q", j.Source, j.Target, on)
}
