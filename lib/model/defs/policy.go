package defs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

// ParsePolicy reads a policy file, and resolves its overrides against cat. An
// override of an unknown column is a fault, since a slip must not leave a
// column open, unless it is among those that were applied while the column
// still existed. One that only opens a column may be of a computed one that is
// yet to be applied. Every error is a [Faults].
func ParsePolicy(name string, data []byte, cat *catalog.Catalog, applied ...semantic.Override) (*semantic.Policy, error) {
	set, err := parsePolicySet(name, data, cat)
	if err != nil {
		return nil, err
	}
	var p parser
	for _, o := range set.Policy.Overrides {
		inForce := func(a semantic.Override) bool {
			return matchesIgnoringCase(o.Column, a.Column) && cat.Column(a.Column) == nil && (a.Column.Schema != "" || a.Covers(o.Tag))
		}
		switch id := OverrideID(o); {
		case cat.Column(o.Column) != nil || slices.ContainsFunc(applied, inForce):
		case o.Column.Schema != "":
			p.failf(set.Locate(id, ""), "%s: the name fits no one column of the catalog", id)
		case o.Sensitivity != catalog.Public || o.Categories != 0:
			p.failf(set.Locate(id, ""), "%s: the name fits no one column of the catalog; that of a computed column counts once it is applied", id)
		}
	}
	if err := p.faults.Err(); err != nil {
		return nil, err
	}
	return set.Policy, nil
}

// parsePolicySet parses and resolves a file that must hold a policy.
func parsePolicySet(name string, data []byte, cat *catalog.Catalog) (*Set, error) {
	set, err := Parse(name, data)
	if err == nil {
		set, err = set.Resolve(cat)
	}
	if err == nil && set.Policy == nil {
		err = Faults{{Position{name, 1}, "the file holds no policy"}}
	}
	return set, err
}

// matchesIgnoringCase reports whether a person may have written one name for the other.
func matchesIgnoringCase(written, exact catalog.ColumnID) bool {
	return strings.EqualFold(written.Column, exact.Column) && strings.EqualFold(written.Table, exact.Table) &&
		(written.Schema == "" || strings.EqualFold(written.Schema, exact.Schema))
}

// OverrideID names an override, for [Set.Locate].
func OverrideID(o semantic.Override) ID { return ID{Policy, o.Column.String()} }

// readPolicy also records the place of each override.
func readPolicy(o object, places map[ID]place) *semantic.Policy {
	checkVersion(o)
	readDescription(o.get("description"))
	policy := &semantic.Policy{
		Block: readCategories(o.get("block"), catalog.AllCategories), Lookup: readGrant(o.get("lookup")), Allow: readGrant(o.get("allow")),
		DeclaredOnly: isFalse(readBool(o.get("ad_hoc"))), MaxAge: readDuration(o.get("max_age")),
	}
	policy.Breakdowns = readBreakdowns(o.get("breakdowns"), places)
	policy.Roles = readRoles(o.get("roles"), places)
	overrides := o.get("column_overrides")
	pairs, _ := overrides.pairs("schema.table.column: {sensitivity: pii}")
	lines := map[catalog.ColumnID]int{}
	for _, p := range pairs {
		v := o.doc.value(overrides.pathTo(p.key.Value), p.key.Line, p.value)
		column, err := catalog.ParseColumnID(p.key.Value)
		switch {
		case err != nil:
			v.failf("%v", err)
		case lines[column] != 0:
			v.failf("the column is repeated from line %d", lines[column])
		case !v.given():
			v.failf("an override needs a sensitivity")
		default:
			lines[column] = v.line
			fields := v.object("sensitivity", "categories", "force")
			override := semantic.Override{Column: column, Tag: readTag(fields), Force: readCategories(fields.get("force"), catalog.Floor)}
			policy.Overrides = append(policy.Overrides, override)
			places[OverrideID(override)] = place{o.doc.file, map[string]int{"": v.line}}
		}
	}
	return policy
}

// maxParts is the most that a breakdown may have. With more, nearly every cell would be too small.
const maxParts = 8

func readBreakdowns(all value, places map[ID]place) (breakdowns []semantic.Breakdown) {
	pairs, _ := all.pairs("employee: [department.name]")
	for _, p := range pairs {
		v := all.doc.value(all.pathTo(p.key.Value), p.key.Line, p.value)
		b, id := semantic.Breakdown{Entity: p.key.Value, Parts: []string{}}, ID{Policy, "breakdowns." + p.key.Value}
		for _, item := range v.items() {
			b.Parts = append(b.Parts, readExpression(item))
		}
		if slices.ContainsFunc(breakdowns, func(earlier semantic.Breakdown) bool { return earlier.Entity == b.Entity }) {
			v.failf("the entity is repeated from line %d; list all its parts in one place", places[id].lines[""])
		}
		if len(b.Parts) > maxParts {
			v.failf("a breakdown has at most %d parts", maxParts)
		}
		breakdowns, places[id] = append(breakdowns, b), place{all.doc.file, map[string]int{"": v.line}}
	}
	return breakdowns
}

func readTag(o object) catalog.Tag {
	return catalog.Tag{
		Sensitivity: oneOf(o.need("sensitivity"), catalog.Public, catalog.Internal, catalog.Confidential, catalog.PII),
		Categories:  readCategories(o.get("categories"), catalog.AllCategories),
	}
}

func readCategories(v value, choices catalog.Categories) catalog.Categories {
	var set catalog.Categories
	for _, item := range v.items() {
		_ = set.Set(oneOf(item, choices.Names()...)) // oneOf has checked the name
	}
	return set
}

func readGrant(v value) semantic.Grant {
	var grant semantic.Grant
	for _, item := range v.items() {
		kind, _ := semantic.ParseGrant(oneOf(item, append(catalog.AllCategories.Names(), semantic.FreeText)...)) // oneOf has checked the name
		if kind.Categories&catalog.Floor != 0 {
			item.failf("%s is always blocked; to free one column that was tagged wrongly, override it", kind.Categories)
		}
		grant = grant.Join(kind)
	}
	return grant
}

// Resolve returns a copy of the set in which each entity's table and each
// override's column is spelled as in the catalog. A name that fits nothing, or
// several things, is left as it is. It is a fault when two overrides turn out
// to be of one column. The error also lists the faults that the set was read
// with, and the copy is returned even then.
func (s *Set) Resolve(cat *catalog.Catalog) (*Set, error) {
	out := *s
	out.Entities = slices.Clone(s.Entities)
	for i, e := range out.Entities {
		if tables := cat.Match(e.Table); len(tables) == 1 {
			resolved := *e
			resolved.Table = tables[0].Relation
			out.Entities[i] = &resolved
		}
	}
	faults := slices.Clone(s.faults)
	if s.Policy == nil {
		return &out, faults.Err()
	}
	out.Policy = new(*s.Policy)
	out.Policy.Overrides = nil
	out.places = map[ID]place{}
	maps.Copy(out.places, s.places)
	seen := map[ID]bool{}
	for _, o := range s.Policy.Overrides {
		written := OverrideID(o)
		o.Column = ResolveColumn(cat, o.Column)
		id := OverrideID(o)
		if seen[id] {
			faults = append(faults, Fault{s.Locate(written, ""), fmt.Sprintf("%s: the column is also overridden at %s", id, out.Locate(id, ""))})
		}
		seen[id], out.places[id] = true, s.places[written]
		out.Policy.Overrides = append(out.Policy.Overrides, o)
	}
	Sort(&semantic.Definitions{Policy: out.Policy})
	return &out, faults.Err()
}

// ResolveColumn spells a name as the catalog does, if it fits one column there.
func ResolveColumn(cat *catalog.Catalog, id catalog.ColumnID) catalog.ColumnID {
	if tables := cat.Match(id.Relation()); len(tables) == 1 {
		if c := tables[0].MatchColumn(id.Column); c != nil {
			return tables[0].ColumnID(c.Name)
		}
	}
	return id
}
