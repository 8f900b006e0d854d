package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"sb/lib/cli/text"
	"sb/lib/index/shape"
	"sb/lib/model"
	"sb/lib/query"
	"sb/lib/serve/tools"
	"sb/lib/store"
)

// The limits on looking for the values that definitions name.
const (
	valueTimeout = 5 * time.Second // for each query
	valuesBudget = time.Minute
	valueRows    = 100_000
	knownValues  = 1000
)

// checkRefused names each metric that no agent can get an answer from.
func (e *checkup) checkRefused() {
	const name = "store_refused_metrics"
	notes := store.RefusedMetrics(e.compiler())
	for _, note := range notes {
		e.add(name, Warn, note, "change the metric or the policy, or delete the metric; then run sb-store apply")
	}
	if notes == nil {
		e.pass(name, "the policy allows each metric")
	}
}

func (e *checkup) compiler() *query.Compiler {
	return &query.Compiler{Model: e.view.Model, Guard: e.view.Guard}
}

// checkValues names each text that a definition compares a column with, and that no row has.
func (e *checkup) checkValues(ctx context.Context) {
	const name = "source_values"
	ctx, cancel := context.WithTimeout(ctx, valuesBudget)
	defer cancel()
	// A guarded column is searched too, and none of its values is printed.
	person := &query.Compiler{Model: e.view.Model, Guard: e.view.Guard.ForPerson()}
	reader := valueReader{e, map[string][]string{}}
	checks, checked := len(e.Checks), 0
	var unchecked []string
	var failure error
	for _, definition := range e.view.Model.Definitions() {
		for _, comparison := range definition.Comparisons {
			s, ok := person.DeclaredSuspect(comparison)
			if !ok {
				continue
			}
			missing, known, err := reader.missing(ctx, s)
			if err != nil {
				unchecked, failure = append(unchecked, s.Ref.String()), err
			}
			if missing != nil {
				e.add(name, Warn, e.describeMissing(comparison, missing, known), "if it is misspelt, answers are wrong: fix the definition, and run sb-store apply")
			}
			checked++
		}
	}
	if failure != nil {
		e.add(name, Warn, fmt.Sprintf("the values that definitions compare with %s could not all be looked for: %s", text.Few(slices.Compact(unchecked), 3), firstLine(failure)),
			"a value that no row has takes a scan of its table, so check these by hand")
	}
	if len(e.Checks) == checks {
		e.pass(name, "the data has the values in %s of text", text.Count(checked, "comparison"))
	}
}

func (e *checkup) describeMissing(c *model.Comparison, missing, known []string) string {
	message := fmt.Sprintf("the %s %s compares %s with ", c.In.Kind, c.In.Name, c.Ref)
	if !e.view.Guard.Shows(c.Field) {
		return message + text.Count(len(missing), "value") + " that no row has; the column is guarded, so none is shown"
	}
	known = slices.DeleteFunc(slices.Clone(known), func(v string) bool { return shape.Scrub(v) != v })
	described := make([]string, len(missing))
	for i, v := range missing {
		described[i] = c.Mismatch(shape.Scrub(v), known)
	}
	return message + "what no row has: " + text.Few(described, 5)
}

// A valueReader reads each column's values once, however many definitions name it.
type valueReader struct {
	*checkup
	read map[string][]string
}

// missing returns the suspect's values that no row has, and some that rows do have. Of a column
// with no values yet, nothing is missing.
func (r valueReader) missing(ctx context.Context, s query.Suspect) (missing, known []string, err error) {
	known, err = r.values(ctx, s.Distinct(knownValues, valueRows))
	if len(known) == 0 {
		return nil, nil, err
	}
	for _, v := range s.Unmatched(known) {
		found, err := r.values(ctx, s.Exists(v))
		if err != nil {
			return missing, known, err
		}
		if found == nil {
			missing = append(missing, v)
		}
	}
	return missing, known, nil
}

// values returns the texts in a query's rows. It is nil only if there are no rows.
func (r valueReader) values(ctx context.Context, q query.Query) ([]string, error) {
	key := fmt.Sprintf("%s %q", q.SQL, q.Params)
	if values, ok := r.read[key]; ok {
		return values, nil
	}
	result, err := r.db.Read(ctx, tools.SourceQuery(q, valueTimeout))
	if err != nil {
		return nil, err
	}
	q.Screen(result.Rows)
	var values []string
	if len(result.Rows) > 0 {
		values = []string{}
	}
	for _, cell := range slices.Concat(result.Rows...) {
		if cell != nil {
			values = append(values, *cell)
		}
	}
	r.read[key] = values
	return values, nil
}
