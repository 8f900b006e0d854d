package suggest

import (
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model/semantic"
)

// bestKey returns the primary key, or else the shortest unique key with no NULLs.
func bestKey(t *catalog.Table) []string {
	if key := t.PrimaryKey(); key != nil {
		return key
	}
	var best []string
	for _, k := range t.UniqueKeys {
		nullable := !t.IsView() && slices.ContainsFunc(k.Columns, func(name string) bool { return mayBeNull(t, name) })
		if !nullable && (best == nil || len(k.Columns) < len(best)) {
			best = k.Columns
		}
	}
	return best
}

func mayBeNull(t *catalog.Table, column string) bool {
	c := t.MatchColumn(column)
	return c == nil || c.Nullable
}

// undeclaredKey returns the identity of a table that declares none. What the data
// showed on an earlier run holds on one with no database.
func (b *builder) undeclaredKey(t *catalog.Table) []string {
	if key := b.found.Keys[t.Relation]; key != nil {
		return key
	}
	if name := b.past.names[entitySubject(t)]; name != "" && !b.found.FromData {
		i := slices.IndexFunc(b.past.inForce.Entities, func(e *semantic.Entity) bool { return e.Name == name })
		if i >= 0 && t.HasColumns(b.past.inForce.Entities[i].Identity) {
			return b.past.inForce.Entities[i].Identity
		}
	}
	return apparentKey(t)
}

// apparentKey guesses the identity of a table that declares none: its own id,
// or else its references and times, or else its first column. No number
// depends on the guess being right.
func apparentKey(t *catalog.Table) []string {
	if c := ownID(t); c != nil {
		return []string{c.Name}
	}
	var key []string
	for _, c := range t.Columns {
		if isReference(t, c) || c.Class().IsTime() && !isUpkeep(c.Name) {
			key = append(key, c.Name)
		}
	}
	if key == nil {
		return []string{t.Columns[0].Name}
	}
	return key
}

// ownID returns the column that is named as the table's own id, if there is one.
func ownID(t *catalog.Table) *catalog.Column {
	own := names.Singular(names.PhraseOf(t.Name).Without(names.Tables().Markers, names.Tables().WeakMarkers).Joined())
	for _, c := range t.Columns {
		stem := names.KeyStem(c.Name).Joined()
		repeats := c.Profile != nil && c.Profile.Distinct < c.Profile.Sampled
		if !repeats && (strings.EqualFold(c.Name, "id") || names.IsKey(c.Name) && stem == own) {
			return c
		}
	}
	return nil
}

// isReference reports whether the column is part of a foreign key, or is named as one.
func isReference(t *catalog.Table, c *catalog.Column) bool {
	return names.IsKey(c.Name) || slices.ContainsFunc(t.ForeignKeys, func(k catalog.ForeignKey) bool { return slices.Contains(k.Columns, c.Name) })
}
