package infer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/joinguess"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/sql"
	"sb/lib/source"
)

// The bounds of trying one join.
const (
	sampleValues = 200
	// maxScanned is the most rows of a target that has no index on the key.
	maxScanned = 5_000_000
	// maxRanked is the most rows of a target that are counted on each side of a value.
	maxRanked = 10_000
	// minMatch is the percentage of values that must be found. Without a
	// constraint, a true reference still has a few orphans.
	minMatch = 90
)

// A Fit is what came of looking for a sample of a join's values in its target.
type Fit struct {
	// Tried counts distinct values, and Found those that met a row.
	Tried, Found int
	// obstacle says why no value was tried.
	obstacle string

	// Of those found, repeated met several rows, lettered are text but no number, and
	// distinctive could hardly be in two tables by chance. Dates are written as 20250131.
	repeated, lettered, distinctive, dates int
	// rows is how many of the sample had a value, and values how many differed.
	rows, values int
	// For a number, below counts the target's rows up to the highest that was found, and above the rest.
	below, above int
	// combinations is how many values several columns could make together.
	combinations int
}

// Fails reports whether too few values were found.
func (f Fit) Fails() bool { return f.Found*100 < f.Tried*minMatch }

func (f Fit) holds() bool { return f.Tried > 0 && !f.Fails() }

func (f Fit) String() string {
	if f.Tried == 0 {
		return "Unchecked: " + cmp.Or(f.obstacle, "no database was at hand") + "."
	}
	return "On a sample, " + f.Rate() + "."
}

// Rate says how many values were found, of some that were tried.
func (f Fit) Rate() string {
	return fmt.Sprintf("%d of %s found a row (%d%%)", f.Found, text.Count(f.Tried, "distinct value"), f.Found*100/f.Tried)
}

// Try gives each join its Fit, and judges none.
func Try(ctx context.Context, db *source.DB, cat *catalog.Catalog, joins []*Join) error {
	r := newReader(db, cat)
	var questions []question
	for _, j := range joins {
		questions = append(questions, r.askFit(j, false)...)
	}
	r.ask(ctx, questions)
	return r.err
}

// measure asks whether each proposal's target is unique, and then how the values fit, the strongest first.
func (f *finder) measure(ctx context.Context, references []*reference) {
	var proposals []*proposal
	var questions []question
	for _, r := range references {
		for _, p := range r.proposals {
			proposals, questions = append(proposals, p), append(questions, f.askUnique(p.To, p.targets())...)
		}
	}
	f.ask(ctx, questions)
	slices.SortStableFunc(proposals, func(a, b *proposal) int { return cmp.Compare(b.strength, a.strength) })
	f.askFits(ctx, slices.DeleteFunc(slices.Clone(proposals), func(p *proposal) bool {
		key := p.From.Column(p.On[len(p.On)-1].Source)
		isEmpty := key.Profile != nil && key.Profile.Filled() == 0
		return f.uniqueness[setOf(p.To, p.targets())].repeats && !f.isToOwnID(p) || p.strength == joinguess.Faint && isEmpty
	}))
	f.askFits(ctx, slices.DeleteFunc(proposals, func(p *proposal) bool { return !p.Fit.isOneRun() }))
}

// isToOwnID reports whether a plain name leads to a column that is named as the target's own id.
func (f *finder) isToOwnID(p *proposal) bool {
	return p.strength == joinguess.Plain && len(p.On) == 1 && p.From != p.To && f.names.IsOwn(p.To, p.To.Column(p.On[0].Target))
}

func (f *finder) askFits(ctx context.Context, proposals []*proposal) {
	var questions []question
	for _, p := range proposals {
		withRanks := p.strength < joinguess.Plain || p.mayBeCodes() || p.From.Schema != p.To.Schema || canProbe(p.To, maxSearched, p.targets()...)
		questions = append(questions, f.askFit(&p.Join, withRanks)...)
	}
	f.ask(ctx, questions)
}

// isOneRun reports whether a large sample had one value, as one of rows that are stored in its order may.
func (f Fit) isOneRun() bool { return f.values == 1 && f.rows > sampleRows/2 }

// askFit returns the question about a join, or none if that cannot be asked cheaply. To
// rank numbers among the target's takes two more scans.
func (r *reader) askFit(j *Join, withRanks bool) []question {
	var keys []model.KeyPair
	for _, k := range j.On {
		keys = append(keys, model.KeyPair{From: j.From.MatchColumn(k.Source), To: j.To.MatchColumn(k.Target)})
	}
	j.Fit.obstacle = cmp.Or(r.obstacle(j.From), r.obstacle(j.To))
	switch {
	case slices.ContainsFunc(keys, func(k model.KeyPair) bool { return k.From == nil || k.To == nil }):
		j.Fit.obstacle = "a column is not in the catalog"
	case !canProbe(j.To, maxScanned, ForeignKey(j.To, j.On).TargetColumns...):
		j.Fit.obstacle = "the target is large, and has no unique index on the key"
	}
	if j.Fit.obstacle != "" {
		return nil
	}
	q := question{sql: fitSQL(j, model.Collate(j.From, j.To, keys, semantic.ManyToOne), withRanks), fail: func(why string) { j.Fit.obstacle = why }}
	if j.TypeColumn != "" {
		q.params = []string{source.Array(j.TypeNames)}
	}
	q.use = func(rows [][]int) {
		n := rows[0]
		j.Fit = Fit{n[0], n[1], "the sampled rows had no value to try", n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9], n[10]}
		if j.Fit.Fails() && j.To.RowSecurity {
			j.Fit = Fit{obstacle: "row security may hide the rows that match"}
		}
	}
	return []question{q}
}

// canProbe reports whether values can be looked up in columns by an index, or among so many rows.
func canProbe(t *catalog.Table, mostRows int64, columns ...string) bool {
	return t.RowEstimate <= mostRows || slices.ContainsFunc(t.UniqueKeys, func(k catalog.UniqueKey) bool { return slices.Contains(columns, k.Columns[0]) })
}

// fitSQL selects the counts of a [Fit], in the order of its fields. A value that stands for
// none, such as 0, is not tried unless it is found. The target is in an inner join, since Citus would
// fetch all of it for an outer one.
func fitSQL(j *Join, keys []model.KeyPair, withRanks bool) string {
	var columns, equal, distinct []string
	for _, k := range keys {
		columns, equal = append(columns, k.From.Name), append(equal, sql.KeyEquality(k, "sample", "target"))
		distinct = append(distinct, "count(DISTINCT "+catalog.Quote(k.From.Name)+")::numeric")
	}
	last := keys[len(keys)-1]
	value, key, list := "sample."+catalog.Quote(last.From.Name), "target."+catalog.Quote(last.To.Name), quoted(columns)
	rows, condition := sampleRows, "num_nulls("+list+") = 0"
	if p := last.From.Profile; j.TypeColumn != "" || j.Fit.isOneRun() || p != nil && p.Filled()*5 < p.Sampled {
		rows = maxSampleRows
	}
	if j.TypeColumn != "" {
		columns, condition = append(columns, j.TypeColumn), condition+" AND "+catalog.Quote(j.TypeColumn)+"::text = ANY ($1::text[])"
	}
	ranks, combinations := "0, 0", "0"
	if len(keys) > 1 {
		combinations = "(SELECT least(" + strings.Join(distinct, " * ") + ", 1e9) FROM seen)"
	} else if withRanks && last.From.Class().IsNumber() {
		const rank = "(SELECT count(*) FROM (SELECT 1 FROM %s AS target WHERE %s %s (SELECT max(value) FROM met WHERE matches > 0) LIMIT %d) AS ranked)"
		ranks = fmt.Sprintf(rank+", "+rank, j.To.SQL(), key, "<=", maxRanked, j.To.SQL(), key, ">", maxRanked)
	}
	lettered, distinctive := valueTests(last.From)
	return fmt.Sprintf(`WITH taken AS (SELECT %[1]s FROM (%[2]s) AS pages WHERE %[3]s),
seen AS (SELECT DISTINCT * FROM taken),
tried AS MATERIALIZED (SELECT *, row_number() OVER () AS " place"
	FROM (SELECT * FROM seen AS sample ORDER BY hashtext(%[4]s::text COLLATE "C") LIMIT %[5]d) AS sample),
hits AS MATERIALIZED (SELECT sample." place", count(*) AS matches FROM tried AS sample JOIN %[6]s AS target ON %[7]s GROUP BY sample." place"),
met AS (SELECT %[4]s AS value, coalesce(hits.matches, 0) AS matches FROM tried AS sample LEFT JOIN hits USING (" place"))
SELECT count(*) FILTER (WHERE matches > 0 OR value::text NOT IN ('', '0', '-1', '00000000-0000-0000-0000-000000000000')),
	count(*) FILTER (WHERE matches > 0), count(*) FILTER (WHERE matches > 1),
	count(*) FILTER (WHERE matches > 0 AND %[8]s), count(*) FILTER (WHERE matches > 0 AND %[9]s),
	count(*) FILTER (WHERE matches > 0 AND value::text COLLATE "C" ~ '^(19|20)[0-9]{2}(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])$'),
	(SELECT count(*) FROM taken), (SELECT count(*) FROM seen), %[10]s, %[11]s
FROM met`, list, sampleSQL(j.From, rows, columns...), condition, value, sampleValues, j.To.SQL(), strings.Join(equal, " AND "),
		lettered, distinctive, ranks, combinations)
}

// valueTests returns the conditions under which a value of the column is lettered, and is distinctive.
func valueTests(c *catalog.Column) (lettered, distinctive string) {
	switch c.Class() {
	case catalog.UUID, catalog.Binary:
		return "true", "true"
	case catalog.Text:
		lettered = `value::text COLLATE "C" !~ '^[-0-9. ]*$'`
		return lettered, "length(value::text) >= CASE WHEN " + lettered + " THEN 3 ELSE 13 END"
	case catalog.Integer, catalog.Decimal:
		return "false", "value >= 1e12" // beyond any serial
	}
	return "false", "false"
}
