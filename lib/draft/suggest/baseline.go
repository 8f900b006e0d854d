package suggest

import (
	"cmp"
	"slices"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

// KeepToNewTables keeps a run from burying a model that it did not draft. Where it first meets one, the
// tables that were there at the last index are noted in the ledger as passed over, and get no drafts
// from then on. With no earlier index, that is all of them. It returns how many are passed over.
func (o *Options) KeepToNewTables(earlier, cat *catalog.Catalog) int {
	isOthers := func(e *semantic.Entity) bool {
		return e.Origin != semantic.DBTImport && !o.past.isOfThisFormat[defs.ID{Kind: defs.Entity, Name: e.Name}]
	}
	if len(o.past.passedOver) == 0 && len(o.past.isOfThisFormat) == 0 && slices.ContainsFunc(o.Existing.Entities, isOthers) {
		o.past.passedOver = text.Set{}
		for _, t := range cmp.Or(earlier, cat).Tables {
			o.past.passedOver[entitySubject(t)] = true
		}
	}
	o.past.keepsToNewTables = true
	return len(o.past.passedOver)
}

// isPassedOver reports whether a table is to get no drafts beyond those that it has.
func (b *builder) isPassedOver(t *catalog.Table) bool {
	return b.past.keepsToNewTables && b.past.passedOver[entitySubject(t)]
}

// mayDraft reports whether something may be drafted for a table: it is not passed over, or the draft
// has been asked for before.
func (b *builder) mayDraft(t *catalog.Table, subject string) bool {
	return !b.past.settled[subject] && (!b.isPassedOver(t) || b.past.names[subject] != "")
}
