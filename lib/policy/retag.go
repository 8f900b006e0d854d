package policy

import (
	"fmt"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/semantic"
)

// A Retag is the operator's change of one column's tag, as sb-store policy set takes it.
type Retag struct {
	Column      catalog.ColumnID
	Sensitivity catalog.Sensitivity
	// The column keeps its categories. It gains those of Add, and loses those of Unblock.
	Add, Unblock catalog.Categories
}

// Command returns the command that makes the change, for a POSIX shell. The flags say which store.
func (r Retag) Command(flags ...string) string {
	args := []string{r.Column.String(), string(r.Sensitivity)}
	if r.Add != 0 {
		args = append(args, "--category", r.Add.String())
	}
	if r.Unblock != 0 {
		args = append(args, "--unblock", r.Unblock.String())
	}
	return "sb-store policy set " + text.ShellWords(append(args, flags...)...)
}

// UnsetCommand is like [Retag.Command], for deleting a column's override.
func UnsetCommand(id catalog.ColumnID, flags ...string) string {
	return "sb-store policy unset " + text.ShellWords(append([]string{id.String()}, flags...)...)
}

// Retag returns the change after which a column is treated by that sensitivity. Any but pii takes
// it out of its blocked categories, and pii puts a column that was freed back into them.
func (g *Guard) Retag(m *model.Model, id catalog.ColumnID, s catalog.Sensitivity) Retag {
	r := Retag{Column: id, Sensitivity: s}
	if s != catalog.PII && m.Catalog.Column(id) != nil {
		r.Unblock = g.keptCategories(m, r) & g.Block
	}
	return r
}

// keptCategories returns those that the tagger found, and those in force. A computed column that
// is opened does not take its parts', since it is opened for telling less than they do.
func (g *Guard) keptCategories(m *model.Model, r Retag) catalog.Categories {
	if c := m.Catalog.Column(r.Column); c != nil {
		return c.Categories | g.Tag(c).Categories
	}
	c := m.Computed(r.Column)
	if c == nil || !r.Sensitivity.AtLeast(catalog.Confidential) {
		return 0
	}
	kept := c.Categories
	for _, part := range c.Entity.Field(c.Column).Stored() {
		kept |= g.Tag(part).Categories
	}
	return kept
}

// Override returns the override that makes a change. It refuses one that would leave the column
// blocked under a sensitivity that says otherwise.
func (g *Guard) Override(m *model.Model, r Retag) (semantic.Override, error) {
	o := semantic.Override{Column: r.Column}
	o.Sensitivity, o.Categories = r.Sensitivity, g.keptCategories(m, r)&^r.Unblock|r.Add
	blocked := o.Categories &^ r.Add & g.Block
	if c := m.Catalog.Column(r.Column); c != nil {
		o.Force = c.Categories & r.Unblock & catalog.Floor
	} else if c := m.Computed(r.Column); c != nil && r.Sensitivity != catalog.PII {
		for _, part := range c.Entity.Field(c.Column).Stored() {
			if g.Blocked(part) != 0 {
				return o, fmt.Errorf("%s is computed from %s, which is blocked, and so would stay blocked too", r.Column, m.IDOf(part))
			}
		}
	}
	if blocked != 0 && r.Sensitivity != catalog.PII {
		return o, fmt.Errorf("%s is tagged %s, and so would stay blocked\nif that tag is wrong, add --unblock %s",
			r.Column, strings.Join(blocked.Names(), " and "), blocked|r.Unblock)
	}
	return o, nil
}
