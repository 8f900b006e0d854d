package suggest

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/joinguess"
	"sb/lib/catalog/names"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// A versioning describes a table that keeps a row for each version of a thing,
// such as a slowly changing dimension.
type versioning struct {
	// current is the test that the newest versions pass. It has no Op if none could be made.
	current semantic.Filter
	// bounds are the times between which a version held.
	bounds []string
}

// versioningOf returns nil for a table whose rows are things, even if they
// expire as coupons do.
func (b *builder) versioningOf(n *node) *versioning {
	rowWords := names.Rows()
	var v versioning
	var end, flag *catalog.Column
	for _, c := range n.table.Columns {
		p := names.TimePhrase(n.withoutPrefix(c.Name))
		switch rest := p.Without(rowWords.VersionPrefixes, names.Times().Generic, rowWords.Validity); {
		case !c.Class().IsTime():
			isCurrency := c.Profile != nil && c.Profile.Currencies // cur
			if name := rest.Without(rowWords.FlagWords).Snake(); rowWords.Current[name] && !isCurrency || p.Snake() == "fivetran_active" {
				flag = c
			}
		case rowWords.VersionEnds[rest.Snake()]:
			v.bounds = append(v.bounds, c.Name)
			if end == nil || boundRank(c) > boundRank(end) {
				end = c
			}
		case rowWords.VersionStarts[rest.Snake()], len(rest) == 0 && p.Has(rowWords.Validity):
			v.bounds = append(v.bounds, c.Name)
		}
	}
	if id := n.naturalID(); end == nil && id != nil && joinguess.Repeats(id) { // whatever its name, a time that stands in for none
		if i := slices.IndexFunc(n.table.Columns, func(c *catalog.Column) bool { return c.Profile != nil && c.Profile.Distant }); i >= 0 {
			end = n.table.Columns[i]
			v.bounds = append(v.bounds, end.Name)
		}
	}
	versioned, sure := n.keepsVersions(end, flag)
	if !versioned {
		return nil
	}
	if end != nil { // a contract's own start and end may stand beside those of its version
		v.bounds = slices.DeleteFunc(v.bounds, func(name string) bool { return boundRank(n.table.Column(name)) < boundRank(end) })
	}
	if sure {
		v.current = b.currentTest(n, end, flag)
	}
	return &v
}

// How plainly a time's name says that it bounds a version.
const (
	anyBound   = iota // end_date
	validBound        // valid_to
	toolBound         // dbt_valid_to
)

func boundRank(c *catalog.Column) int {
	p := names.TimePhrase(c.Name)
	return max(toolBound*btoi(p.Has(names.Rows().VersionPrefixes)), validBound*btoi(p.Has(names.Rows().Validity)))
}

// keepsVersions weighs the evidence, since neither an end nor a flag is enough:
// contracts end, and one school year is current. Either column may be nil.
func (n *node) keepsVersions(end, flag *catalog.Column) (versioned, sure bool) {
	name, rank := names.PhraseOf(n.table.Name), anyBound
	if end != nil {
		rank = boundRank(end)
	}
	id := n.naturalID()
	dimension := slices.Contains(name, "dim") || names.Joins().Dimensions[name.First()]
	switch {
	case end == nil && flag == nil:
		return false, false
	case rank == toolBound,
		flag != nil && (id != nil || name.Has(names.Tables().Histories) || dimension && rank == validBound),
		rank == validBound && name.Has(names.Tables().Histories),
		end != nil && end.Profile != nil && end.Profile.Distant && (keyedByStart(n.table) || flag != nil || id != nil && joinguess.Repeats(id)):
		return true, true
	case id == nil, rank == anyBound && !dimension:
		return false, false
	case keyedByVersion(n.table, id) || joinguess.Repeats(id):
		return true, true
	}
	// No id is seen twice. Then rows that ended are things that ended.
	return dimension && bestKey(n.table) != nil && (end.Profile == nil || end.Profile.Distinct <= 1), end.Profile != nil
}

// naturalID returns a column that names the row's thing and that no key keeps
// from repeating, as product_id beside product_key. It prefers one that does repeat.
func (n *node) naturalID() (id *catalog.Column) {
	own := names.Singular(names.SpellOut(n.one.Without(names.Tables().Histories, names.Joins().Dimensions)).Joined())
	for _, c := range n.table.Columns {
		stem := names.SpellOut(names.KeyStem(n.withoutPrefix(c.Name))).Joined()
		named := names.IsKey(c.Name) && (stem == "" || stem == own) && !names.Keys().Serials[names.PhraseOf(c.Name).Last()]
		keyed := slices.ContainsFunc(n.table.UniqueKeys, func(k catalog.UniqueKey) bool { return slices.Contains(k.Columns, c.Name) })
		if named && (!keyed || keyedByVersion(n.table, c)) && (id == nil || !joinguess.Repeats(id) && joinguess.Repeats(c)) {
			id = c
		}
	}
	return id
}

// keyedByVersion reports whether a key pairs the column with the bound of a
// version. Any other time may be there only to partition the table.
func keyedByVersion(t *catalog.Table, c *catalog.Column) bool {
	isBound := func(name string) bool { return t.Column(name) != nil && boundRank(t.Column(name)) > anyBound }
	return slices.ContainsFunc(t.UniqueKeys, func(k catalog.UniqueKey) bool {
		return slices.Contains(k.Columns, c.Name) && slices.ContainsFunc(k.Columns, isBound)
	})
}

// keyedByStart reports whether a key pairs a thing with the start of a term, as
// that of salaries (employee_id, from_date) does.
func keyedByStart(t *catalog.Table) bool {
	key := t.PrimaryKey()
	return len(key) == 2 && names.Rows().VersionStarts[names.TimePhrase(key[1]).Without(names.Times().Generic, names.Rows().Validity).Snake()]
}

func (b *builder) currentTest(n *node, end, flag *catalog.Column) semantic.Filter {
	test := func(c *catalog.Column, op semantic.Op, values ...string) semantic.Filter {
		return semantic.Filter{Column: semantic.Ref{Owner: n.Name, Column: c.Name}, Op: op, Values: values}
	}
	flagged := func(class catalog.Class) bool {
		return flag != nil && flag.Class() == class && b.mayUse(n.table, flag, policy.Match)
	}
	open := end != nil && end.Nullable && end.Default == "" && !hasStandIns(end) && (end.Profile == nil || end.Profile.Nulls > 0 || end.Profile.Sampled == 0)
	switch {
	case flagged(catalog.Boolean):
		return test(flag, semantic.Eq, "true")
	case flagged(catalog.Integer):
		return test(flag, semantic.Eq, "1")
	case open && b.mayUse(n.table, end, policy.TestNull):
		return test(end, semantic.IsNull)
	case flagged(catalog.Text):
		return test(flag, semantic.In, slices.Concat(names.Rows().TrueValues, []string{"Current", "current"})...)
	case end != nil && b.mayUse(n.table, end, policy.Range):
		if op, values := standInTest(end); op == semantic.Gte {
			return test(end, op, values...)
		}
	}
	return semantic.Filter{}
}

// datesRows reports whether a column may date the node's rows. The bounds of a
// version say only when its thing changed.
func (b *builder) datesRows(n *node, c *catalog.Column) bool {
	return b.usableTime(n.table, c) && (n.versions == nil || !slices.Contains(n.versions.bounds, c.Name))
}
