package model

import (
	"cmp"
	"slices"
	"time"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
)

// A KeyPair is a column on each side of a hop.
type KeyPair struct {
	From, To *catalog.Column
	// Collation is that by which the two are compared, whichever way the join is walked. Padded
	// is set if they are compared as char(n) is, with no regard to spaces at the end.
	Collation *catalog.Collation
	Padded    bool
}

func (k KeyPair) reversed() KeyPair { return KeyPair{k.To, k.From, k.Collation, k.Padded} }

// Sides returns the two sides of the pair's equality, from the values of its columns.
func (k KeyPair) Sides(from, to expr.Expr) (expr.Expr, expr.Expr) {
	if a, b := k.From.Class(), k.To.Class(); a != b && max(a, b) == catalog.TimestampTZ && min(a, b).IsTime() {
		// Postgres would compare them in the session's zone. The far side stays bare, for its index.
		from = expr.Clock{Zone: time.UTC}.As(max(b, catalog.Timestamp), from)
	}
	return expr.JoinKey(from, k.To, k.Collation, k.Padded), expr.JoinKey(to, k.From, k.Collation, k.Padded)
}

// Collate has each pair of keys compared as the referenced column's values are, as a foreign
// key does. The referenced side is the one that a foreign key points to, or else the only one
// that is unique or is declared to be.
func Collate(source, target *catalog.Table, keys []KeyPair, declared semantic.Cardinality) []KeyPair {
	var from, to []string
	for _, k := range keys {
		from, to = append(from, k.From.Name), append(to, k.To.Name)
	}
	evidence := func(t *catalog.Table, columns []string, other *catalog.Table, others []string, cardinality semantic.Cardinality) int {
		refers := func(k catalog.ForeignKey) bool {
			return k.Target == t.Relation && slices.Equal(slices.Sorted(slices.Values(k.Columns)), slices.Sorted(slices.Values(others)))
		}
		switch {
		case slices.ContainsFunc(other.ForeignKeys, refers):
			return 3
		case t.UniqueOn(columns) != nil:
			return 2
		case declared == cardinality:
			return 1
		}
		return 0
	}
	for i, k := range keys {
		padded := func(c *catalog.Column) bool { return c.BaseType == "bpchar" && !c.Array }
		referenced := 1
		if !k.From.Collation.Is(k.To.Collation) || padded(k.From) != padded(k.To) {
			referenced = cmp.Compare(evidence(target, to, source, from, semantic.ManyToOne), evidence(source, from, target, to, semantic.OneToMany))
		}
		switch referenced {
		case 1:
			keys[i].Collation, keys[i].Padded = k.To.Collation, padded(k.To)
		case -1:
			keys[i].Collation, keys[i].Padded = k.From.Collation, padded(k.From)
		default:
			keys[i].Collation = cmp.Or(k.To.Collation, k.From.Collation) // as Postgres's own = would
		}
	}
	return keys
}
