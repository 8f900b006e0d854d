package dbt

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/draft/suggest"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

func (im *importer) makeEntities() {
	whole, live := map[catalog.Relation]string{}, map[catalog.Relation]*semantic.Entity{}
	for _, e := range im.existing.Entities {
		im.taken[strings.ToLower(e.Name)], im.entities[e.Name] = true, e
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
	for _, n := range nodes {
		if n.table == nil {
			im.skip(n.String(), n.absent)
			continue
		}
		if n.keys != nil {
			n.apparentKey = nil
		} else if n.apparentKey == nil {
			n.apparentKey = suggest.ApparentKey(n.table)
		}
		n.entity = whole[n.table.Relation]
		switch {
		case n.entity == "":
			im.chooseEntity(n, live[n.table.Relation])
			whole[n.table.Relation] = n.entity
		case n.needsColumns() && im.opts.MayExtend(im.entities[n.entity]):
			im.takeOver(n, im.entities[n.entity])
		}
		if e := live[n.table.Relation]; e != nil && e.Name != n.entity {
			n.live = e.Name
		}
		im.addColumns(n)
	}
}

// needsColumns reports whether the node's entity is to have computed columns.
func (n *node) needsColumns() bool {
	return slices.ContainsFunc(n.semantic, func(s *semanticModel) bool {
		return s.hasConversions || slices.ContainsFunc(s.sorted(), (*element).isComputed)
	})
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
		im.takeOver(n, live)
	default:
		im.makeEntity(n, "")
		im.notes[defs.ID{Kind: defs.Entity, Name: n.entity}] = fmt.Sprintf(
			"imported %s as %s, beside the entity %s: dbt's metrics count the rows that its filters leave out", n, n.entity, live.Name)
	}
}

// takeOver puts the node's entity in the place of a draft, and under its name.
func (im *importer) takeOver(n *node, draft *semantic.Entity) {
	delete(im.taken, strings.ToLower(draft.Name))
	im.existing.Entities = slices.DeleteFunc(slices.Clone(im.existing.Entities), func(e *semantic.Entity) bool { return e == draft })
	im.makeEntity(n, draft.Name)
}

// makeEntity takes the name of the draft whose place it has, if any.
func (im *importer) makeEntity(n *node, name string) {
	names := []string{n.name, n.table.Schema + "_" + n.name}
	description, comment := n.json.Get("description").Str, []string{"From the dbt " + n.String() + "."}
	if n.semantic != nil {
		s := n.semantic[0]
		names, description = slices.Insert(names, 0, cmp.Or(s.primary, s.name)), cmp.Or(s.json.Get("description").Str, description)
	}
	if n.keys == nil {
		comment = append(comment, "No test or constraint names a key, so the identity is a guess.")
	}
	if name != "" {
		names = slices.Insert(names, 0, name)
	}
	n.entity = claim(im.taken, names...)
	e := &semantic.Entity{Header: semantic.Header{Name: n.entity}, Table: n.table.Relation, Identity: n.identity()}
	im.opts.KeepFacts(e, n.table, name)
	im.entities[n.entity] = e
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
