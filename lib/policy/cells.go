package policy

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// A CellTable is the one table from which every answer about a confidential column is computed.
// Only the definitions and the policy have a say in it, so no sequence of calls can tell more
// than it does. Its expressions are over the rows of its owner.
type CellTable struct {
	Owner *model.Entity
	// Splits and Parts tell the cells apart. A label is the last of the parts.
	Splits, Parts []model.Part
	// Amount is what each cell holds the count and the sum of. It is nil in a table that only counts.
	Amount expr.Expr
	People []model.People

	minPeople int
}

// Is reports whether two tables are one.
func (t *CellTable) Is(u *CellTable) bool {
	return t.Owner == u.Owner && expr.Same(t.Amount, u.Amount) && slices.EqualFunc(t.Parts, u.Parts, func(p, q model.Part) bool { return expr.Same(p.Value, q.Value) })
}

// IsAmount reports whether a field holds quantities, which cells add up. Any other
// holds labels, which tell cells apart.
func IsAmount(f *model.Field) bool {
	f = f.Entity.Whole().Field(f.Entity.WholeColumn(f.Column))
	isKey := func(h *model.Hop) bool { return h.ToOne && slices.Contains(h.FromNames(), f.Column.Name) }
	isPart := func(p model.Part) bool { return expr.Same(expr.Unwrapped(p.Value), f.Entity.Field(f.Column)) }
	return isAmount(f.Column) && !slices.ContainsFunc(f.Entity.Hops, isKey) && (f.Entity.Breakdown == nil || !slices.ContainsFunc(f.Entity.Breakdown.Parts, isPart))
}

// isAmount is [IsAmount], as far as a column's name and type tell.
func isAmount(c *catalog.Column) bool {
	words := names.PhraseOf(c.Name)
	isCode := names.IsKey(c.Name) || names.Quantities().Codes[words.Last()] || c.PersonKey || c.Member ||
		c.Categories&(catalog.DemographicProtected|catalog.Location) != 0 && !slices.ContainsFunc(words, names.IsQuantity)
	return c.Class().IsNumber() && (c.Class() != catalog.Integer || !isCode)
}

// CellsOf returns the table of one of an entity's own confidential fields. The error is a [*Denial].
func (g *Guard) CellsOf(m *model.Model, f *model.Field) (*CellTable, error) {
	owner, err := g.ownerOf(m, f)
	if err != nil {
		return nil, err
	}
	t, err := g.newTable(m, owner)
	if err != nil {
		return nil, err
	}
	own := owner.Field(f.Column)
	switch label := m.PartOf(own); {
	case t.has(label.Value):
	case IsAmount(own):
		t.sum(m, own)
	default:
		t.Parts = append(t.Parts, label)
	}
	return t, nil
}

// CellsOfRows returns the table of an entity whose rows are chosen by a confidential column, or
// whose breakdown has one. Amount is nil, or an open value that no agent has written. The error
// is a [*Denial].
func (g *Guard) CellsOfRows(m *model.Model, e *model.Entity, amount expr.Expr) (*CellTable, error) {
	t, err := g.newTable(m, e)
	if err == nil && amount != nil {
		t.sum(m, amount)
	}
	return t, err
}

func (g *Guard) newTable(m *model.Model, owner *model.Entity) (*CellTable, error) {
	t := &CellTable{Owner: owner, People: m.PeopleOf(owner), minPeople: g.MinGroupSize}
	if owner.Breakdown == nil && owner.Whole().Breakdown != nil { // a coarser table could be set against the other roles'
		return nil, outOfReach()
	}
	if b := owner.Breakdown; b != nil {
		if err := b.Broken(); err != nil {
			return nil, err
		}
		t.Parts = slices.Clip(b.Parts)
	}
	if model.ReadsClock(owner.Where) {
		return nil, &Denial{Message: fmt.Sprintf("The conditions of %s use the current time, so its cells would change from one day to the next, and the difference could reveal one person's value.", owner.Name),
			Remedy: "a breakdown for an entity of the same table that has no such condition"}
	}
	for _, u := range g.usesOf(m, owner, Group) {
		if owner.Breakdown == nil && g.isConfidential(u) && !g.holds(m, owner, u.column) {
			d := (&checker{Guard: g, model: m}).deny(u)
			d.Remedy = t.Remedy()
			return nil, d
		}
	}
	return t, nil
}

func (t *CellTable) has(value expr.Expr) bool {
	return slices.ContainsFunc(t.Parts, func(p model.Part) bool { return expr.Same(p.Value, value) })
}

// sum gives the table its amount, and keeps apart the values across which that does not add up.
func (t *CellTable) sum(m *model.Model, amount expr.Expr) {
	t.Amount = amount
	for _, f := range model.SplitsOf(amount) {
		split := m.PartOf(f)
		t.Splits = append(t.Splits, split)
		t.Parts = slices.DeleteFunc(slices.Clone(t.Parts), func(p model.Part) bool { return expr.Same(p.Value, split.Value) })
	}
}

// Remedy returns the breakdown that has some more parts, as a [Denial] suggests it.
func (t *CellTable) Remedy(more ...string) string {
	b := semantic.Breakdown{Entity: t.Owner.Name}
	if t.Owner.Breakdown != nil {
		for _, p := range t.Owner.Breakdown.Parts {
			b.Parts = append(b.Parts, p.Text)
		}
	}
	b.Parts = append(b.Parts, more...)
	return "`" + defs.BreakdownLine(b) + "` under breakdowns in pii_policy.yaml"
}

// Texts returns the splits and the parts, as a call would write them.
func (t *CellTable) Texts() (texts []string) {
	for _, p := range slices.Concat(t.Splits, t.Parts) {
		texts = append(texts, p.Text)
	}
	return texts
}

// BreakdownOf says by what a confidential field's cells may be read. For another it returns "".
func (g *Guard) BreakdownOf(m *model.Model, f *model.Field) string {
	if len(taggedParts(f)) != 1 || taggedParts(f)[0] != f.Column || !g.IsConfidential(f.Column) {
		return ""
	}
	t, err := g.CellsOf(m, f)
	switch {
	case err != nil:
		return "but not through this entity"
	case t.Texts() == nil:
		return "only in total"
	}
	return "by " + strings.Join(t.Texts(), ", ")
}

// The figures of a table of cells, in the order in which [CellTable.Plan] gives them. The last is
// there only if it is asked for, and the two before it only where there is an amount.
const (
	RowsFigure   = "rows"
	CountFigure  = "count"
	SumFigure    = "sum"
	PeopleFigure = "people"
)

// Plan returns the step that builds the table.
func (t *CellTable) Plan(withPeople bool) *plan.Cells {
	rows := plan.From(plan.NewScan(t.Owner, nil))
	s := &plan.Cells{
		Name: t.Owner.Name + "_cells", Anchor: rows.Anchor, MinPeople: t.minPeople,
		Figures: []plan.Assignment{plan.Assign(RowsFigure, expr.Count.Of())},
		Pooled:  plan.NewColumn("pooled", expr.Boolean), Withheld: plan.NewColumn("withheld", expr.Boolean),
	}
	place := func(parts []model.Part) (placed []plan.Assignment) {
		for _, p := range parts {
			name := "part"
			if f := model.FieldIn(p.Value); f != nil {
				name = f.Column.Name
			}
			placed = append(placed, plan.Assign(name, rows.PlaceSingle(p.Value)))
		}
		return placed
	}
	s.Splits, s.Parts = place(t.Splits), place(t.Parts)
	for _, people := range t.People {
		s.People = append(s.People, rows.PlaceSingle(people.Value(t.Owner)))
	}
	if t.Amount != nil {
		amount := expr.Comparable(rows.PlaceSingle(t.Amount))
		s.Counts = expr.Not.Of(expr.Equal.Of(amount, expr.Int(0)))
		s.Figures = append(s.Figures, plan.Assign(CountFigure, expr.Count.Of(amount)), plan.Assign(SumFigure, expr.Sum.Of(amount)))
	}
	if withPeople {
		people := expr.Count.Of(s.People[0]).OfDistinct()
		s.Figures = append(s.Figures, plan.Assign(PeopleFigure, people.Where(s.IsKnown(s.People[0]))))
	}
	s.In = rows.Rows
	return s
}
