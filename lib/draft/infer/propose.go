package infer

import (
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/joinguess"
	"sb/lib/cli/text"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
)

// A reference is some columns that may refer to a table, with the proposals that compete
// for them. At most one of those is right.
type reference struct {
	table *catalog.Table
	// column is the one that names the target. It is nil where several do together.
	column    *catalog.Column
	proposals []*proposal
}

// A proposal is a join that is yet to be judged.
type proposal struct {
	Join
	strength joinguess.Strength
	evidence joinguess.Evidence
	// isNamed is set if the names propose it, and isObserved if a view or a query does.
	isNamed, isObserved bool
	// caveat and isNamesake are those of its [joinguess.Match].
	caveat     string
	isNamesake bool
}

// maxRivals is the most targets that are tried for one column.
const maxRivals = 8

func newProposal(from, to *catalog.Table, on []semantic.JoinKey, strength joinguess.Strength, basis string) *proposal {
	return &proposal{Join: Join{From: from, To: to, On: on, Inference: semantic.FromNames, Basis: basis}, strength: strength}
}

func (p *proposal) sources() []string { return ForeignKey(p.To, p.On).Columns }
func (p *proposal) targets() []string { return ForeignKey(p.To, p.On).TargetColumns }

// mayJoin reports whether each pair of columns can be compared, and may be.
func (f *finder) mayJoin(p *proposal) bool {
	return !slices.ContainsFunc(p.On, func(k semantic.JoinKey) bool {
		from, to := p.From.Column(k.Source), p.To.Column(k.Target)
		return !f.mayRead(from) || !f.mayRead(to) || !expr.Joinable(from, to)
	}) && (p.From != p.To || !slices.Equal(p.sources(), p.targets()))
}

// isDeclared reports whether a foreign key says what the column refers to: one of that column
// alone, or one that it ends, as order_id does (tenant_id, order_id).
func isDeclared(t *catalog.Table, column string) bool {
	return slices.ContainsFunc(t.ForeignKeys, func(k catalog.ForeignKey) bool { return k.Columns[len(k.Columns)-1] == column })
}

// propose adds a rival for a column, and returns it or the same one that was there. It returns
// nil for a join that cannot be made.
func (f *finder) propose(c *catalog.Column, p *proposal) *proposal {
	if !f.mayJoin(p) || isDeclared(p.From, c.Name) {
		return nil
	}
	r := f.byColumn[c]
	if r == nil {
		r = &reference{table: p.From, column: c}
		f.byColumn[c], f.references = r, append(f.references, r)
	}
	for _, known := range r.proposals {
		if known.To == p.To && slices.Equal(known.On, p.On) {
			return known
		}
	}
	r.proposals = append(r.proposals, p)
	return p
}

func (f *finder) proposeByName() {
	for _, t := range f.tables {
		for _, c := range t.Columns {
			matches := f.names.Matches(t, c)
			if len(matches) > maxRivals { // all of one strength are tried, or none
				first := slices.IndexFunc(matches, func(m joinguess.Match) bool { return m.Strength == matches[maxRivals].Strength })
				matches = matches[:first]
			}
			for _, m := range matches {
				basis := fmt.Sprintf("The name of %s suggests %s.", catalog.Spell(c.Name), m.Table.ColumnID(m.Column.Name))
				p := newProposal(t, m.Table, f.widen(t, m.Table, semantic.JoinKey{Source: c.Name, Target: m.Column.Name}), m.Strength, basis)
				p.evidence, p.caveat, p.isNamesake, p.isNamed = m.Evidence, m.Caveat, m.IsNamesake, true
				f.propose(c, p)
			}
		}
	}
}

// proposeObserved takes the joins that views and queries make.
func (f *finder) proposeObserved() {
	// A query that ran fewer times may have been somebody's mistake.
	const fewestCalls = 3
	for _, t := range f.cat.Tables {
		f.proposeEquated(t.Joins, joinguess.Plain, fmt.Sprintf("The view %s joins on it.", t.Relation))
	}
	for _, q := range f.cat.Queries {
		strength := joinguess.Plain
		if q.Calls < fewestCalls {
			strength = joinguess.Possible
		}
		f.proposeEquated(q.Joins, strength, fmt.Sprintf("A query joined on it %s.", text.Count(q.Calls, "time")))
	}
}

// proposeEquated proposes each equality that has a key on one side, in the direction of that key.
func (f *finder) proposeEquated(pairs [][2]catalog.ColumnID, strength joinguess.Strength, basis string) {
	for _, pair := range pairs {
		for _, ends := range [][2]catalog.ColumnID{pair, {pair[1], pair[0]}} {
			from, to := f.cat.Table(ends[0].Relation()), f.cat.Table(ends[1].Relation())
			c, key := f.cat.Column(ends[0]), f.cat.Column(ends[1])
			if c == nil || key == nil || from.Unreadable || !f.isKeyOf(to, key) || f.isKeyOf(from, c) && f.names.IsOwn(from, c) {
				continue
			}
			// Two tables that both refer to a third are often joined directly.
			isShortCut := !f.names.IsOwn(to, key) && (isDeclared(to, key.Name) || f.isNamedPlainly(key))
			on := f.widen(from, to, semantic.JoinKey{Source: c.Name, Target: key.Name})
			if isShortCut && (f.isNamedPlainly(c) || f.isKeyOf(from, c)) {
				continue
			}
			if p := f.propose(c, newProposal(from, to, on, strength, "")); p != nil && !p.isObserved {
				p.isObserved, p.strength, p.Inference = true, max(p.strength, strength), semantic.FromQueryLog
				p.Basis = sentences(p.Basis, basis)
			}
		}
	}
}

func (f *finder) isKeyOf(t *catalog.Table, c *catalog.Column) bool {
	return !t.Unreadable && (t.UniqueOn([]string{c.Name}) != nil || f.names.Key(t) == c.Name || f.names.IsOwn(t, c) && !joinguess.Repeats(c))
}

func (f *finder) isNamedPlainly(c *catalog.Column) bool {
	r := f.byColumn[c]
	return r != nil && slices.ContainsFunc(r.proposals, func(p *proposal) bool { return p.isNamed && p.strength == joinguess.Plain })
}
