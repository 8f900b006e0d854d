package policy

import (
	"crypto/sha256"
	"fmt"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
)

// DefaultMinGroupSize is the fewest people that a cell of a confidential column may rest on.
const DefaultMinGroupSize = 5

// Rules is all that the policy in force is made from. The zero value blocks
// the floor and nothing else.
type Rules struct {
	// Stored is the applied policy.
	Stored *semantic.Policy
	// File is the policy file as it is now. It counts only where it tightens,
	// so that loosening needs an apply, which is audited.
	File *semantic.Policy
	// Block is what the command line adds.
	Block catalog.Categories
	// MinGroupSize is DefaultMinGroupSize when 0.
	MinGroupSize int
}

// A Guard is the policy in force over one catalog. It does not change, and is
// safe for concurrent use.
type Guard struct {
	Block        catalog.Categories
	MinGroupSize int
	// DeclaredOnly is set if agents may ask only for the declared metrics.
	DeclaredOnly bool
	// Lookup and Allow are what the applied policy grants.
	Lookup, Allow semantic.Grant

	forPerson bool
	// view is what a person may see, if hasRole is set. Claim gives the values of a tenant's claims.
	hasRole bool
	view    semantic.Grant
	claim   func(name string) []string

	stored, file *semantic.Policy
	tags         map[*catalog.Column]catalog.Tag // where they differ from the tagger's
	overridden   map[*catalog.Column]bool
	hash         string
}

// NewGuard joins the rules into one policy.
func NewGuard(cat *catalog.Catalog, r Rules) *Guard {
	g := &Guard{
		Block:        catalog.Floor | r.Block,
		MinGroupSize: r.MinGroupSize,
		stored:       r.Stored,
		file:         r.File,
		tags:         map[*catalog.Column]catalog.Tag{},
		overridden:   map[*catalog.Column]bool{},
	}
	if g.MinGroupSize == 0 {
		g.MinGroupSize = DefaultMinGroupSize
	}
	for i, p := range []*semantic.Policy{r.Stored, r.File} {
		if p == nil {
			continue
		}
		g.Block, g.DeclaredOnly = g.Block|p.Block, g.DeclaredOnly || p.DeclaredOnly
		for _, o := range p.Overrides {
			g.override(cat.Column(o.Column), o.Tag, i == 0)
		}
	}
	if r.Stored != nil {
		g.Lookup, g.Allow = r.Stored.Lookup, r.Stored.Allow
	}
	g.spread(cat)
	g.hash = g.digest(cat)
	return g
}

// WithOverride returns the policy as it would be once an override is both written and applied.
func (g *Guard) WithOverride(cat *catalog.Catalog, o semantic.Override) *Guard {
	return NewGuard(cat, Rules{Stored: g.stored.WithOverride(o), File: g.file.WithoutOverride(o.Column), Block: g.Block, MinGroupSize: g.MinGroupSize})
}

// digest hashes what the rules come to, since the same line has one effect in
// the file and another once it is applied.
func (g *Guard) digest(cat *catalog.Catalog) string {
	h := sha256.New()
	fmt.Fprintln(h, g.Block, g.MinGroupSize)
	if g.DeclaredOnly {
		fmt.Fprintln(h, "declared only")
	}
	if granted := g.Lookup.Join(g.Allow); granted != (semantic.Grant{}) {
		fmt.Fprintln(h, g.Lookup.Names(), g.Allow.Names())
	}
	if g.stored != nil {
		for _, b := range g.stored.Breakdowns {
			fmt.Fprintf(h, "%q\n", b)
		}
		for _, r := range g.stored.Roles {
			fmt.Fprintf(h, "%#v %s\n", *r, g.ForRole(r).Block)
		}
		for _, o := range g.stored.Overrides {
			if o.Column.Schema == "" { // of a computed column
				fmt.Fprintln(h, o.Column, o.Sensitivity, o.Categories)
			}
		}
	}
	for _, t := range cat.Tables {
		for _, c := range t.Columns {
			if tag, ok := g.tags[c]; ok {
				fmt.Fprintln(h, t.ColumnID(c.Name), tag.Sensitivity, tag.Categories)
			}
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

func (g *Guard) override(c *catalog.Column, tag catalog.Tag, applied bool) {
	if c == nil || !applied && g.Tag(c).Covers(tag) {
		return
	}
	tag.Reason = model.OverrideReason
	if !applied {
		tag = g.Tag(c).Join(tag)
	}
	g.tags[c] = tag
	g.overridden[c] = g.overridden[c] || applied
}

// spread carries each override that tightens a column on to the columns that
// show its values: those of views, and foreign keys.
func (g *Guard) spread(cat *catalog.Catalog) {
	var queue []*catalog.Column
	for c, tag := range g.tags {
		if !c.Covers(tag) {
			queue = append(queue, c)
		}
	}
	if queue == nil {
		return
	}
	heirs := cat.Heirs()
	for ; len(queue) > 0; queue = queue[1:] {
		tag := g.Tag(queue[0])
		tag.Reason = "shows a column that the policy overrides"
		for _, heir := range heirs[queue[0]] {
			if !g.overridden[heir] && !g.Tag(heir).Covers(tag) {
				g.tags[heir] = g.Tag(heir).Join(tag)
				queue = append(queue, heir)
			}
		}
	}
}

// Tag returns the tag in force.
func (g *Guard) Tag(c *catalog.Column) catalog.Tag {
	if tag, ok := g.tags[c]; ok {
		return tag
	}
	return c.Tag
}

// Blocked returns the column's categories that are blocked. A column with any
// is redacted.
func (g *Guard) Blocked(c *catalog.Column) catalog.Categories { return g.Tag(c).Categories & g.Block }

// ForPerson returns the policy for an answer that only a person sees. Under it all is open
// that is not blocked or, for a role, all that it may view.
func (g *Guard) ForPerson() *Guard {
	person := *g
	person.forPerson = true
	return &person
}

// IsForPerson reports whether the guard was made by [Guard.ForPerson].
func (g *Guard) IsForPerson() bool { return g.forPerson }

// MayView reports whether the guard is for a person who may see what has the tag.
func (g *Guard) MayView(tag catalog.Tag) bool {
	return g.forPerson && tag.Categories&g.Block == 0 && (!g.hasRole || g.view.Covers(tag))
}

// sensitivity returns the one by which a column is treated: its tag's, unless it is granted.
func (g *Guard) sensitivity(c *catalog.Column) catalog.Sensitivity {
	tag := g.Tag(c)
	if g.MayView(tag) || g.Blocked(c) == 0 && g.Allow.Covers(tag) {
		return catalog.Public
	}
	return tag.Sensitivity
}

// IsOpened reports whether a column's values may be shown because the operator said so, by an
// override or with allow, and not only because the tagger found nothing in it. A computed column
// that is only internal, as a drafted one is, does not count.
func (g *Guard) IsOpened(c *catalog.Column) bool {
	return g.Decide(c, Show) == Allow && (g.overridden[c] || c.Reason == model.OverrideReason && c.Sensitivity == catalog.Public || g.Allow.Covers(g.Tag(c)))
}

// IsUnscreened reports whether a column's values go out unchecked. An override to internal opens a
// column, and is not enough for that.
func (g *Guard) IsUnscreened(c *catalog.Column) bool {
	return g.IsOpened(c) && (g.Tag(c).Sensitivity == catalog.Public || g.Allow.Covers(g.Tag(c)))
}

// Hash identifies the policy in force, for the audit log.
func (g *Guard) Hash() string { return g.hash }
