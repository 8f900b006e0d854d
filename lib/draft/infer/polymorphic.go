package infer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/joinguess"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/source"
)

// splitPolymorphic looks at each id that has a column for its type, as owner_id has owner_type.
// That column's values are never read: the database is sent the ways to spell each table, and
// counts the rows that have each.
func (f *finder) splitPolymorphic(ctx context.Context) {
	named := map[string][]*catalog.Table{}
	for _, t := range f.tables {
		if f.names.Key(t) != "" {
			for _, spelling := range f.names.Spellings(t) {
				named[spelling] = append(named[spelling], t)
			}
		}
	}
	spellings := slices.Sorted(maps.Keys(named))
	params := []string{source.Array(spellings)}
	var questions []question
	for _, t := range f.tables {
		for _, c := range t.Columns {
			kind := f.names.TypeColumn(t, c)
			if kind == nil || isDeclared(t, c.Name) {
				continue
			}
			f.doubtPlain(c, kind)
			if !f.mayRead(kind) || f.guard.Decide(kind, policy.Test) != policy.Allow || f.obstacle(t) != "" {
				continue
			}
			sql := fmt.Sprintf(`SELECT place, count(*) FROM (%s) AS sample JOIN unnest($1::text[]) WITH ORDINALITY AS spellings (spelling, place)
ON spellings.spelling = sample.%s::text COLLATE "C" GROUP BY 1 ORDER BY 1`, sampleSQL(t, maxSampleRows, kind.Name), catalog.Quote(kind.Name))
			questions = append(questions, question{sql: sql, params: params, use: func(rows [][]int) {
				found := make([]string, len(rows))
				for i, row := range rows {
					found[i] = spellings[row[0]-1]
				}
				f.proposeTyped(t, c, kind, found, named)
			}})
		}
	}
	f.ask(ctx, questions)
}

// doubtPlain weakens what else is proposed for a column, unless the type is a copy of the
// target's own: product_type, beside product_id.
func (f *finder) doubtPlain(c, kind *catalog.Column) {
	r := f.byColumn[c]
	if r == nil {
		return
	}
	name := f.names.NameOf(r.table, kind)
	for _, p := range r.proposals {
		isCopy := slices.ContainsFunc(p.To.Columns, func(own *catalog.Column) bool { return strings.HasSuffix(name, f.names.NameOf(p.To, own)) })
		if !isCopy || p.strength < joinguess.Plain || !p.isNamed {
			p.Doubt = fmt.Sprintf("%s may say which table %s refers to.", catalog.Spell(kind.Name), catalog.Spell(c.Name))
		}
	}
}

// proposeTyped proposes a join for each table that the type column names.
func (f *finder) proposeTyped(t *catalog.Table, c, kind *catalog.Column, found []string, named map[string][]*catalog.Table) {
	var typed []*reference
	byTable := map[*catalog.Table]*proposal{}
	for _, spelling := range found {
		r := &reference{table: t, column: c}
		for _, to := range nearest(t, named[spelling]) {
			if byTable[to] == nil {
				on := f.widen(t, to, semantic.JoinKey{Source: c.Name, Target: f.names.Key(to)})
				byTable[to] = newProposal(t, to, on, joinguess.Plain, fmt.Sprintf("%s names %s in some rows.", catalog.Spell(kind.Name), to.Relation))
				byTable[to].TypeColumn = kind.Name
				r.proposals = append(r.proposals, byTable[to])
			}
			byTable[to].TypeNames = append(byTable[to].TypeNames, spelling)
		}
		r.proposals = slices.DeleteFunc(r.proposals, func(p *proposal) bool { return !f.mayJoin(p) })
		typed = append(typed, r)
	}
	plain := f.byColumn[c]
	if plain != nil && typed != nil {
		// A product whose type is Book is still one of the products, though there be a table of books.
		isSubtype := func(p *proposal) bool { return p.Doubt == "" && byTable[p.To] == nil }
		if i := slices.IndexFunc(plain.proposals, isSubtype); i >= 0 {
			plain.proposals[i].Doubt = fmt.Sprintf("%s names other tables.", catalog.Spell(kind.Name))
			for _, p := range byTable {
				p.Doubt = fmt.Sprintf("%s may always refer to %s.", catalog.Spell(c.Name), plain.proposals[i].To.Relation)
			}
		} else {
			plain.proposals = nil
		}
	}
	f.references = append(f.references, typed...)
}

// nearest returns the tables of t's own schema, or all if it has none.
func nearest(t *catalog.Table, tables []*catalog.Table) []*catalog.Table {
	if near := slices.DeleteFunc(slices.Clone(tables), func(other *catalog.Table) bool { return other.Schema != t.Schema }); len(near) > 0 {
		return near
	}
	return tables
}
