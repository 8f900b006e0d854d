package suggest

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

const overrideComment = `The overrides open those keys of JSON documents whose samples showed nothing personal.`

const breakdownComment = `Agents get confidential amounts, such as pay, only by these groups, and only where
five people or more share one. Every part that you add makes the groups smaller.
Add no time to what recurs for each person: two months' payrolls differ by the new hire's pay.`

// Policy returns one with the obvious breakdowns and the harmless JSON keys. It returns nil if there are none, or if the
// operator has a policy, which no draft may replace.
func (d *Draft) Policy() *semantic.Policy { return d.policyWithout(nil) }

// PolicyFile returns the file of a drafted policy.
func PolicyFile(p *semantic.Policy) defs.File {
	var comments []string
	if len(p.Breakdowns) > 0 {
		comments = append(comments, breakdownComment)
	}
	if len(p.Overrides) > 0 {
		comments = append(comments, overrideComment)
	}
	return defs.PolicyFileOf(p, joinPresent("\n", comments...))
}

func (d *Draft) policyWithout(gone map[defs.ID]bool) *semantic.Policy {
	if d.policyGuard == nil {
		return nil
	}
	m := model.New(d.cat, keep(d.served(), func(id defs.ID, _ semantic.Header) bool { return !gone[id] }))
	drafted := new(semantic.Policy)
	for _, e := range m.Entities.All {
		if e.Broken() != nil || !ownsAmount(m, d.policyGuard, e) {
			continue
		}
		if f := unitOf(m, d.policyGuard, e); f != nil {
			part := f.Ref.String()
			if len(f.Path) == 0 {
				part = catalog.Spell(f.Column.Name)
			}
			drafted.Breakdowns = append(drafted.Breakdowns, semantic.Breakdown{Entity: e.Name, Parts: []string{part}})
		}
	}
	drafted.Overrides = slices.DeleteFunc(slices.Clone(d.openedKeys), func(o semantic.Override) bool { return m.Computed(o.Column) == nil })
	if drafted.Breakdowns == nil && len(drafted.Overrides) == 0 {
		return nil
	}
	return drafted
}

// ownsAmount reports whether an entity has the cells of some confidential amount, and all the others
// of its confidential columns too. A breakdown would otherwise take those from their owners.
// Labels alone need none, and are the more exact without.
func ownsAmount(m *model.Model, g *policy.Guard, e *model.Entity) (owns bool) {
	for _, c := range e.Table.Columns {
		if !g.IsConfidential(c) {
			continue
		}
		t, err := g.CellsOf(m, e.Field(c))
		if err != nil && c.Lineage != nil && !e.Table.IsView() { // generated from another of its own
			continue
		}
		if err != nil || t.Owner != e {
			return false
		}
		owns = owns || t.Amount != nil
	}
	return owns
}

// unitOf returns the column that says to which part of the organisation a row belongs, or else the
// person whom it is about. It returns nil if there is none.
func unitOf(m *model.Model, g *policy.Guard, e *model.Entity) *model.Field {
	fields := ownFields(e, nil)
	if people := m.PeopleOf(e); len(people) == 1 && len(people[0].Path) == 1 && people[0].Path[0].Join != nil {
		h := people[0].Path[0]
		if path, err := m.Router(e, nil, nil).PathTo(h.To); err == nil && slices.Equal(path, people[0].Path) {
			fields = append(fields, ownFields(h.To, path)...)
		}
	}
	fields = slices.DeleteFunc(fields, func(f *model.Field) bool {
		isUnique := f.Entity.Table.UniqueOn([]string{f.Column.Name}) != nil
		return !g.Shows(f) || isUnique || f.Column.Class().IsTime() || m.IsPersonKey(f.Entity.Table, f.Column) || !maySelect(f.Entity.Table, f.Column)
	})
	named := func(nouns text.Set) *model.Field {
		i := slices.IndexFunc(fields, func(f *model.Field) bool {
			stem := names.KeyStem(f.Column.Name)
			if len(stem) > 1 && names.Tables().UnitLabels[stem.Last()] {
				stem = stem[:len(stem)-1]
			}
			return nouns[stem.Last()]
		})
		if i < 0 {
			return nil
		}
		return fields[i]
	}
	return cmp.Or(named(names.Tables().Departments), named(names.Tables().Sites))
}

func ownFields(e *model.Entity, path model.Path) (fields []*model.Field) {
	for _, c := range e.Table.Columns {
		fields = append(fields, e.Field(c).Along(path))
	}
	return fields
}

// putPolicy writes the policy once. From then on it is the operator's, and is in no ledger.
func (w *writer) putPolicy() error {
	drafted := w.policyWithout(w.gone)
	if drafted == nil {
		return nil
	}
	err := PolicyFile(drafted).Create(w.dir)
	if err == nil {
		w.Created = append(w.Created, defs.PolicyFile)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
