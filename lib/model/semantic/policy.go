package semantic

import (
	"encoding/json"
	"slices"
	"time"

	"sb/lib/catalog"
)

// A Policy says what is blocked beyond the floor and what agents may do beyond the defaults,
// and corrects the tagger.
type Policy struct {
	Block catalog.Categories `json:"block"`
	// Lookup gives equality on text, and Allow any use.
	Lookup Grant `json:"lookup,omitzero"`
	Allow  Grant `json:"allow,omitzero"`
	// Overrides is sorted by column.
	Overrides []Override `json:"column_overrides,omitempty"`
	// Breakdowns is sorted by entity.
	Breakdowns []Breakdown `json:"breakdowns,omitempty"`
	// DeclaredOnly is ad_hoc: false. It keeps agents to the declared metrics.
	DeclaredOnly bool `json:"declared_only,omitempty"`
	// MaxAge is how old an answer may be, though the data may have changed since.
	MaxAge time.Duration `json:"max_age,omitempty"`
	// Roles are in the order in which they were written, since a caller has the first that fits.
	Roles []*Role `json:"roles,omitempty"`
}

// An Override replaces the tag of one column. That of a computed column has no schema, and
// its entity in place of a table.
type Override struct {
	Column catalog.ColumnID `json:"column"`
	catalog.Tag
	// Force holds the categories of the floor from which it may free its column. The store keeps
	// them apart from the rest.
	Force catalog.Categories `json:"-"`
}

// Override returns that of a column, or nil. The policy may be nil.
func (p *Policy) Override(column catalog.ColumnID) *Override {
	if p == nil {
		return nil
	}
	if i := slices.IndexFunc(p.Overrides, func(o Override) bool { return o.Column == column }); i >= 0 {
		return &p.Overrides[i]
	}
	return nil
}

// WithoutOverride returns a copy of the policy, which may be nil, with none for the column.
func (p *Policy) WithoutOverride(column catalog.ColumnID) *Policy {
	if p == nil {
		return new(Policy)
	}
	next := *p
	next.Overrides = slices.DeleteFunc(slices.Clone(p.Overrides), func(o Override) bool { return o.Column == column })
	return &next
}

// WithOverride is like [Policy.WithoutOverride], and puts the override last.
func (p *Policy) WithOverride(o Override) *Policy {
	next := p.WithoutOverride(o.Column)
	next.Overrides = append(next.Overrides, o)
	return next
}

// A Breakdown lists the expressions by which agents may ask about an entity's confidential columns.
type Breakdown struct {
	Entity string   `json:"entity"`
	Parts  []string `json:"parts"`
}

// FreeText stands, in a [Grant], for the pii columns that have no category.
const FreeText = "free_text"

// A Grant is a set of kinds of personal data. In JSON it is a list of names.
type Grant struct {
	Categories catalog.Categories
	FreeText   bool
}

// GrantFor returns the least grant that covers a tag.
func GrantFor(t catalog.Tag) Grant {
	return Grant{t.Categories, t.Categories == 0 && t.Sensitivity == catalog.PII}
}

// ParseGrant returns the set of the named kinds.
func ParseGrant(names ...string) (Grant, error) {
	categories, err := catalog.ParseCategories(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == FreeText })...)
	return Grant{categories, slices.Contains(names, FreeText)}, err
}

// Covers reports whether the grant names all that a tag is.
func (g Grant) Covers(t catalog.Tag) bool {
	needed := GrantFor(t)
	return needed != Grant{} && g.Join(needed) == g
}

// Join returns the grant that covers what either does, and what both do together.
func (g Grant) Join(h Grant) Grant {
	return Grant{g.Categories | h.Categories, g.FreeText || h.FreeText}
}

// Names returns the names of the set.
func (g Grant) Names() []string {
	if g.FreeText {
		return append(g.Categories.Names(), FreeText)
	}
	return g.Categories.Names()
}

// MarshalJSON implements [json.Marshaler].
func (g Grant) MarshalJSON() ([]byte, error) { return json.Marshal(g.Names()) }

// UnmarshalJSON implements [json.Unmarshaler].
func (g *Grant) UnmarshalJSON(data []byte) (err error) {
	var names []string
	if err := json.Unmarshal(data, &names); err != nil {
		return err
	}
	*g, err = ParseGrant(names...)
	return err
}
