package policy

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model"
	"sb/lib/model/semantic"
)

// A Denial is the policy's refusal of a call. Its words are for the agent: they hold
// names, and no values.
type Denial struct {
	// Message says what is wrong, and Remedy the least that the operator could write to allow it.
	Message, Remedy string
	Categories      catalog.Categories
	// Column is the one at fault, if there is one.
	Column catalog.ColumnID
	// IsConfidential is set if all that is wrong is that confidential columns are read other than by cells.
	IsConfidential bool
}

func (d *Denial) Error() string {
	if d.Remedy == "" {
		return d.Message
	}
	return d.Message + " Only the operator can change that, with " + d.Remedy + "."
}

var deniedUses = map[Use]string{
	Describe: "used", Join: "used as a key", Count: "counted", CountDistinct: "counted distinct", TestNull: "filtered on", Test: "filtered on",
	Equal: "filtered with eq", Match: "filtered with ne, in or not_in", Range: "sorted by, or filtered by a range or by part of its text",
	Group: "grouped by", Sum: "summed or averaged", Pick: "returned as a min, max or percentile", Show: "shown, or put into an expression",
}

// Denial says why a field may not be put to a use, and what would allow it.
func (g *Guard) Denial(m *model.Model, f *model.Field, use Use) *Denial {
	d := g.Explain(idOf(f), f.Column, use)
	if tag := g.Tag(f.Column); tag == f.Column.Tag && (f.Column.Member || f.Entity.Table.LeftOut != nil) && !m.NamesHidden(tag.Reason) { // which its name does not show
		d.Message += " The reason for its tag: " + tag.Reason + "."
	}
	if (use == Join || use == CountDistinct) && g.equalityTells(f.Column) {
		d.Message += " Knowing which rows share a value would reveal a fact about a person."
	}
	if advice := NamesakesAdvice(f); use == Group && advice != "" {
		d.Message += " " + advice
	}
	here := ""
	if g.Decide(f.Column, use) == ByCells {
		here = " here"
	}
	d.Message = fmt.Sprintf("%s cannot be %s%s. %s", f.Ref, deniedUses[use], here, d.Message)
	return d
}

// NamesakesAdvice warns that groups by a person's name merge those who share it. It returns "" for any other field.
func NamesakesAdvice(f *model.Field) string {
	isName := func(c *catalog.Column) bool {
		return c.Sensitivity == catalog.PII && c.Categories&catalog.Contact != 0 && f.Entity.Table.UniqueOn([]string{c.Name}) == nil &&
			strings.HasSuffix(strings.Join(names.Words(c.Name), ""), "name")
	}
	if !slices.ContainsFunc(f.Stored(), isName) {
		return ""
	}
	key := "the person's key"
	if columns := f.Entity.Key(); f.Entity.Table.People && len(columns) == 1 {
		key = f.Entity.Field(columns[0]).Ref.String()
	}
	return fmt.Sprintf("People who share a name fall into one group, unless %s is among the groups too.", key)
}

// Explain tells an agent what a column is and what it may still be used for, with the least
// that an operator would write to allow the use.
func (g *Guard) Explain(id catalog.ColumnID, c *catalog.Column, use Use) *Denial {
	tag, blocked := g.Tag(c), g.Blocked(c)
	d := &Denial{Message: fmt.Sprintf("It is %s, and may be used for: %s.", g.kindOf(c), g.Allowed(c)), Remedy: g.Opening(id, c), Categories: tag.Categories, Column: id}
	switch {
	case blocked&catalog.Floor != 0:
		d.Remedy += ", applied with --force-catastrophic-downgrade"
	case blocked != 0:
		d.Remedy += ", or by no longer blocking " + strings.Join(blocked.Names(), " and ")
	case tag.Sensitivity == catalog.PII && use == Equal && c.Class() == catalog.Text:
		d.Remedy += fmt.Sprintf(", or `lookup: [%s]` for eq alone on all such columns", strings.Join(g.Lookup.Join(semantic.GrantFor(tag)).Names(), ", "))
	case tag.Sensitivity == catalog.PII && (use == Sum || use == Group && c.Class() != catalog.Text):
		d.Remedy = overrideRemedy(id, catalog.Confidential, tag.Categories) + fmt.Sprintf(", which allows it by cells of %d people or more", g.MinGroupSize)
	}
	if blocked != 0 {
		d.Message, d.Categories = "It is blocked ("+strings.Join(blocked.Names(), ", ")+"), so nothing may be done with it.", blocked
	}
	return d
}

// OnlyByCells begins the denial of a call that cells cannot answer, about a column that only they may read.
func (g *Guard) OnlyByCells(m *model.Model, c *catalog.Column) *Denial {
	id := m.IDOf(c)
	if m.NamesHidden(id.Table) {
		return outOfReach()
	}
	return &Denial{
		Message: fmt.Sprintf("%s is %s, so it is read only by cells of %d people or more.", id, g.kindOf(c), g.MinGroupSize),
		Remedy:  g.Opening(id, c), Categories: g.Tag(c).Categories, Column: id,
	}
}

// kindOf gives a column's tag in words: "pii (contact)".
func (g *Guard) kindOf(c *catalog.Column) string {
	if tag := g.Tag(c); tag.Categories != 0 {
		return fmt.Sprintf("%s (%s)", tag.Sensitivity, strings.Join(tag.Categories.Names(), ", "))
	}
	return string(g.Tag(c).Sensitivity)
}

// Opening returns the remedy that opens one column. See [Guard.OpenSensitivity].
func (g *Guard) Opening(id catalog.ColumnID, stored *catalog.Column) string {
	return overrideRemedy(id, g.OpenSensitivity(stored), 0)
}

// OpenSensitivity returns the one that opens a stored column or, for nil, a computed one. It is internal,
// which still masks a stray address or key, unless the column is known to hold personal data.
func (g *Guard) OpenSensitivity(stored *catalog.Column) catalog.Sensitivity {
	if stored != nil && g.Tag(stored).Categories != 0 {
		return catalog.Public
	}
	return catalog.Internal
}

func overrideRemedy(id catalog.ColumnID, s catalog.Sensitivity, categories catalog.Categories) string {
	return "`" + OverrideLine(id, s, categories) + "`" + underOverrides
}

const underOverrides = " under column_overrides in pii_policy.yaml"

// WithoutOverride is like [Denial.Error], and leaves out a remedy that [Retag.Command] can stand in for.
func (d *Denial) WithoutOverride() string {
	if strings.Contains(d.Remedy, underOverrides) {
		return d.Message
	}
	return d.Error()
}

func (c *checker) deny(u columnUse) *Denial {
	if u.membership == nil {
		return c.Denial(c.model, u.field(), u.use)
	}
	if c.model.NamesHidden(u.id().Table + " " + u.column.Reason) {
		return outOfReach()
	}
	d := c.Explain(u.id(), u.column, u.use)
	why := fmt.Sprintf("Being among those rows tells of %s.", u.id())
	if u.membership.isKey {
		why = fmt.Sprintf("The view joins by %s, so the joined rows would reveal that column.", u.id())
	}
	if u.column.Member {
		why = fmt.Sprintf("%s says who is among those rows, and %s.", u.id(), u.column.Reason)
	}
	if c.model.Catalog.Table(u.id().Relation()) == nil {
		d.Remedy += ", once its table is indexed"
	}
	d.Message = fmt.Sprintf("The rows of %s cannot be used. %s %s", u.scan.Entity.Name, why, d.Message)
	return d
}
