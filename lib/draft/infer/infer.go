// Package infer finds the keys and joins that a database has and does not declare.
// Names, views and observed queries propose them, and the data decides. Every read
// is bounded, and only counts come back. Begin with [Find].
package infer

import (
	"context"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/joinguess"
	"sb/lib/catalog/nouns"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/source"
)

// Findings are what [Find] found.
type Findings struct {
	// Keys holds the columns that tell apart the rows of each table that declares none.
	Keys map[catalog.Relation][]string
	// Joins begin with the likeliest and most useful.
	Joins []*Join
	// FromData is set if a database was asked.
	FromData bool
}

// A Join leads from a row of one table to at most one of another.
type Join struct {
	From, To *catalog.Table
	On       []semantic.JoinKey
	// A polymorphic join holds only for the rows whose TypeColumn has one of the TypeNames.
	TypeColumn string
	TypeNames  []string
	Inference  semantic.Inference
	Verdict    Verdict
	// Basis says what proposed it, and Doubt why it is not settled. Each is a sentence.
	Basis, Doubt string
	// Weakness says why a settled join may yet be false, or is "".
	Weakness string
	Fit      Fit
}

// A Verdict is what the evidence says of a join.
type Verdict int

// The verdicts.
const (
	Open     Verdict = iota // a person must decide
	Settled                 // it may be served
	Held                    // it is right, but shows some column to be more personal than its tag says
	Refuted                 // the data is against it
	Repeated                // its values are found in the target's own id, which repeats, as that of a table of versions does
)

// Find proposes keys and joins, and tries them on the database. With a nil db nothing
// is settled. After an error the findings are still sound, and less is settled.
func Find(ctx context.Context, db *source.DB, cat *catalog.Catalog, guard *policy.Guard) (*Findings, error) {
	f := newFinder(db, cat, guard)
	f.proposeByName()
	f.proposeObserved()
	f.splitPolymorphic(ctx)
	keys := f.findKeys(ctx)
	f.proposeComposite(keys)
	f.measure(ctx, f.references)
	f.proposeByValues(ctx)
	f.decide()
	f.holdBackPersonal()
	return &Findings{Keys: keys, Joins: f.joins(), FromData: db != nil && f.err == nil}, f.err
}

type finder struct {
	*reader
	cat   *catalog.Catalog
	guard *policy.Guard
	// tables are those that can be read, and names knows the ones that can be referred to.
	tables []*catalog.Table
	names  *joinguess.Guesser

	references []*reference
	byColumn   map[*catalog.Column]*reference
	uniqueness map[columnSet]*uniqueness
}

func newFinder(db *source.DB, cat *catalog.Catalog, guard *policy.Guard) *finder {
	f := &finder{
		reader: newReader(db, cat), cat: cat, guard: guard,
		byColumn: map[*catalog.Column]*reference{}, uniqueness: map[columnSet]*uniqueness{},
	}
	f.tables = slices.DeleteFunc(slices.Clone(cat.Tables), func(t *catalog.Table) bool { return t.Unreadable || len(t.Columns) == 0 })
	targets := slices.DeleteFunc(slices.Clone(f.tables), func(t *catalog.Table) bool { return t.IsView() && copiesTables(cat, t) })
	f.names = joinguess.WithOwnKeys(nouns.Read(cat.Tables), targets)
	return f
}

// copiesTables reports whether a view shows the key of a table that can be read. It is then
// another face of that table, and no target of its own.
func copiesTables(cat *catalog.Catalog, view *catalog.Table) bool {
	return slices.ContainsFunc(view.Columns, func(c *catalog.Column) bool {
		if c.Lineage == nil || c.Lineage.Derivation != catalog.Copied || !joinguess.CanBeKey(c) {
			return false
		}
		return slices.ContainsFunc(c.Lineage.Sources, func(id catalog.ColumnID) bool {
			t := cat.Table(id.Relation())
			return t != nil && !t.Unreadable
		})
	})
}

// mayRead reports whether the policy lets a column be matched, and the role may select it.
func (f *finder) mayRead(c *catalog.Column) bool {
	return c != nil && f.guard.Blocked(c) == 0 && c.Unsampled != catalog.SampleDenied
}

// ForeignKey returns the key that would declare a join to a table.
func ForeignKey(to *catalog.Table, on []semantic.JoinKey) catalog.ForeignKey {
	k := catalog.ForeignKey{Target: to.Relation, Inferred: true}
	for _, pair := range on {
		k.Columns, k.TargetColumns = append(k.Columns, pair.Source), append(k.TargetColumns, pair.Target)
	}
	return k
}
