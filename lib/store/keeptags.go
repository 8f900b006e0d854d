package store

import (
	"bytes"
	"maps"
	"slices"

	"sb/lib/catalog"
)

// keepTags returns cat, or else a copy in which each column that would be tagged
// less strictly only for want of evidence keeps its earlier tag. It names those columns.
func keepTags(old, cat *catalog.Catalog) (*catalog.Catalog, []string, error) {
	var ids []catalog.ColumnID
	for _, now := range cat.Tables {
		was := old.Table(now.Relation)
		if was == nil {
			continue
		}
		e := evidence{was: was, now: now, lostSources: drawsOnLeftOut(cat, now), hadSources: !drawsOnLeftOut(old, was)}
		earlier := columnsOf(was)
		for _, c := range now.Columns {
			if before := earlier[c.Name]; before != nil && before.Class() == c.Class() && e.wantsFor(before, c) {
				ids = append(ids, now.ColumnID(c.Name))
			}
		}
	}
	if ids == nil {
		return cat, nil, nil
	}
	kept, err := copyOf(cat)
	if err != nil {
		return nil, nil, err
	}
	var names []string
	for _, id := range ids {
		keepTag(old.Column(id), kept.Column(id))
		names = append(names, id.String())
	}
	kept.Inherit()
	kept.SettleTags()
	return kept, names, nil
}

func copyOf(cat *catalog.Catalog) (*catalog.Catalog, error) {
	var stream bytes.Buffer
	if err := cat.Write(&stream); err != nil {
		return nil, err
	}
	return catalog.Read(&stream)
}

// evidence compares what two indexes knew of a table.
type evidence struct {
	was, now                *catalog.Table
	hadSources, lostSources bool
}

// wantsFor reports whether the column, or a key of its documents, is tagged less
// strictly now, by an index that knew less of it.
func (e evidence) wantsFor(was, now *catalog.Column) bool {
	if slices.ContainsFunc(now.Keys, func(k *catalog.JSONKey) bool {
		before := keyOf(was, k.Path)
		return before != nil && !k.Covers(before.Tag) && e.sawLess(before.Profile, k.Profile)
	}) {
		return true
	}
	return !now.Covers(was.Tag) && (e.sawLess(was.Profile, now.Profile) || e.lostSources && (e.hadSources || was.TagKept))
}

// sawLess reports whether a sample is too small to say that what an earlier one
// saw is gone. One email address in 300 rows may well be missed the next time.
func (e evidence) sawLess(was, now *catalog.Profile) bool {
	const fewestValues, fewestExpected = 10, 5
	switch {
	case was.Filled() == 0:
		return false
	case now.Filled() < min(was.Filled(), fewestValues):
		return true
	case e.now.SampledWhole:
		return false
	}
	for name, share := range was.Shapes {
		if _, seen := now.Shapes[name]; !seen && share*float64(now.Filled()) < fewestExpected {
			return true
		}
	}
	return false
}

// drawsOnLeftOut reports whether a view's source, or the target of a foreign key, is not in the catalog.
func drawsOnLeftOut(cat *catalog.Catalog, t *catalog.Table) bool {
	isLeftOut := func(id catalog.ColumnID) bool { return cat.Table(id.Relation()) == nil }
	return slices.ContainsFunc(t.Columns, func(c *catalog.Column) bool {
		return c.Lineage != nil && (c.Lineage.Derivation == catalog.Untraced || slices.ContainsFunc(c.Lineage.Sources, isLeftOut))
	})
}

// keepTag keeps the profile that earned the tag too, for the next load to compare with.
func keepTag(was, now *catalog.Column) {
	now.TagKept = !now.Covers(was.Tag)
	now.Tag, now.Profile = now.Join(was.Tag), fuller(was.Profile, now.Profile)
	now.PersonKey, now.Member = now.PersonKey || was.PersonKey, now.Member || was.Member
	now.TellsFact = now.TellsFact || was.TellsFact
	for _, k := range now.Keys {
		if before := keyOf(was, k.Path); before != nil && !k.Covers(before.Tag) {
			k.Tag, k.Profile = k.Join(before.Tag), fuller(before.Profile, k.Profile)
		}
	}
}

// fuller returns the profile of more values, with the shapes of both.
func fuller(was, now *catalog.Profile) *catalog.Profile {
	if was.Filled() == 0 {
		return now
	}
	if now.Filled() < was.Filled() {
		was, now = now, was
	}
	both := *now
	if was != nil && was.Shapes != nil {
		both.Shapes = maps.Clone(was.Shapes)
		maps.Copy(both.Shapes, now.Shapes)
	}
	return &both
}

func keyOf(c *catalog.Column, path []string) *catalog.JSONKey {
	for _, k := range c.Keys {
		if slices.Equal(k.Path, path) {
			return k
		}
	}
	return nil
}
