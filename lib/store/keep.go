package store

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/search"
)

// carryOver carries into the records of a new catalog the descriptions and vectors
// that it lacks and the store has. Described tables that it lacks altogether
// are shelved, since a narrower --schema or a dropped view often comes back.
func (r *LoadReport) carryOver(snap *Snapshot, cat *catalog.Catalog, records []record) []record {
	earlier := map[catalog.Relation]*catalog.Table{}
	for _, was := range slices.Concat(snap.Catalog.Tables, snap.shelved) {
		earlier[was.Relation] = was
		if cat.Table(was.Relation) == nil && described(was) {
			shelved := *was
			shelved.Vector, shelved.EmbeddedFrom = nil, "" // nothing would record their model
			records = append(records, record{shelvedRecord, shelved.AppendRecord(nil)})
		}
	}
	model := snap.Catalog.Source.Model
	sameModel := cat.Source.Model == "" || cat.Source.Model == model
	tables := cat.Tables
	for i := range records {
		if records[i].kind != tableRecord {
			continue
		}
		now, was := tables[0], earlier[tables[0].Relation]
		tables = tables[1:]
		if was == nil {
			continue
		}
		kept := withDescriptions(now, was)
		if kept != now {
			r.KeptDescriptions++
		}
		if sameModel && now.Vector == nil && was.Vector != nil && search.Passage(kept) == search.Passage(was) {
			embedded := *kept
			embedded.Vector, embedded.EmbeddedFrom, kept = was.Vector, was.EmbeddedFrom, &embedded
			r.KeptVectors++
		}
		if kept != now {
			records[i].line = kept.AppendRecord(nil)
		}
	}
	if r.KeptVectors > 0 && cat.Source.Model != model {
		source := cat.Source
		source.Model = model
		records[0] = encode(&catalog.Catalog{Source: source})[0]
	}
	return records
}

func described(t *catalog.Table) bool {
	return t.Description != "" || slices.ContainsFunc(t.Columns, func(c *catalog.Column) bool { return c.Description != "" })
}

// withDescriptions returns now if it has descriptions or was has none, and
// otherwise a copy with those that still hold. A column's holds while it has the
// same class of type. DescribedFrom stays as it was, which tells sb-describe
// whether the table has changed since.
func withDescriptions(now, was *catalog.Table) *catalog.Table {
	if described(now) || !described(was) {
		return now
	}
	kept := *now
	kept.Description, kept.DescribedFrom = was.Description, was.DescribedFrom
	kept.Columns = slices.Clone(now.Columns)
	earlier := columnsOf(was)
	for i, c := range now.Columns {
		if old := earlier[c.Name]; old != nil && old.Class() == c.Class() {
			column := *c
			column.Description, kept.Columns[i] = old.Description, &column
		}
	}
	return &kept
}
