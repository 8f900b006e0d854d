package tools

import (
	"cmp"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/serve/envelope"
)

type exampleQueries struct {
	QualifiedName string         `json:"qualified_name"`
	Queries       []exampleQuery `json:"queries"`
	Tokens        int            `json:"token_estimate"`
}

type exampleQuery struct {
	SQL         string              `json:"sql_text"`
	Calls       int64               `json:"observation_count"`
	Source      string              `json:"source"`
	Sensitivity catalog.Sensitivity `json:"sensitivity"`
	Categories  catalog.Categories  `json:"pii_categories"`
}

const (
	maxExamples     = 10
	maxExampleBytes = 3000
)

func getExampleQueries(c *call, a tableArgs) (envelope.Envelope, error) {
	t, err := c.table(a.QualifiedName)
	if err != nil {
		return envelope.Envelope{}, err
	}
	d := &exampleQueries{QualifiedName: t.String(), Queries: []exampleQuery{}}
	for _, q := range c.Model.Catalog.Queries {
		if len(q.SQL) > maxExampleBytes || !slices.Contains(q.Tables, t.Relation) {
			continue
		}
		if tag := c.queryTag(q); tag.Categories&c.Guard.Block == 0 {
			d.Queries = append(d.Queries, exampleQuery{q.SQL, q.Calls, "pg_stat_statements", tag.Sensitivity, tag.Categories})
		}
	}
	slices.SortStableFunc(d.Queries, func(a, b exampleQuery) int { return cmp.Compare(b.Calls, a.Calls) })
	env := success(d, "describe_table")
	env.Trust(semantic.FromQueryLog)
	d.Queries = firstFew(&env, d.Queries[:min(len(d.Queries), maxExamples)], envelope.MaxBytes-envelopeRoom, "commonest queries")
	d.Tokens = tokens(d)
	if len(d.Queries) == 0 {
		env = empty(d, "No query on this table has been observed that the policy allows to be shown.", "describe_table")
	}
	return env, nil
}

// queryTag joins the tags in force of the columns that a query touches.
func (st *state) queryTag(q *catalog.Query) catalog.Tag {
	tag := catalog.Tag{Sensitivity: catalog.Public}
	for _, id := range q.Columns {
		if c := st.Model.Catalog.Column(id); c != nil {
			tag = tag.Join(st.Guard.Tag(c))
		}
	}
	return tag
}
