package oracle

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"sb/lib/query"
	tool "sb/lib/query/request"
	"sb/lib/serve/envelope"
	"sb/lib/source"
)

func TestQueryOracle(t *testing.T) {
	seen := newTally()
	var failures atomic.Int32
	eachWorld(t, *cases, newQueryWorld, func(s *stage) bool {
		switch err := s.checkDefinitions(); {
		case err != nil && tooManyTerms.MatchString(err.Error()):
			return true
		case err != nil:
			t.Errorf("-seed %d: %v\n%s", s.seed, err, s.background(nil))
			return failures.Add(1) < maxFailures
		}
		for range casesPerWorld {
			q := s.newQuery(s.dice)
			if err := s.tryQuery(q, seen); err != nil {
				t.Errorf("-seed %d: %v\nrequest: %s\n%s", s.seed, err, q.arguments(), s.background(q.arguments()))
				return failures.Add(1) < maxFailures
			}
		}
		return true
	})
	t.Log(seen)
	if *cases >= defaultCases && !t.Failed() {
		seen.judgeQueries(t)
	}
}

// checkDefinitions fails if the model finds fault with one that the specification allows.
func (s *stage) checkDefinitions() error {
	m := s.compiler.Model
	var faults []error
	for _, e := range m.Entities.All {
		faults = append(faults, e.Broken())
		for _, c := range e.Columns {
			faults = append(faults, c.Broken())
		}
	}
	for _, j := range m.Joins.All {
		faults = append(faults, j.Broken())
	}
	for _, metric := range s.nameable() {
		faults = append(faults, m.Metrics.Get(metric.name).Broken())
	}
	return errors.Join(faults...)
}

// tryQuery returns an error unless the call is rightly answered, or is refused as the specification says.
func (s *stage) tryQuery(q *queryCall, seen *tally) (err error) {
	again := s.chance(5)
	defer settle(seen, &err)
	plan, refusal := compileJSON(s.compiler, q.arguments())
	if s.wantsUTC(refusal) && s.scopeOf(&q.options).zone.String() != "UTC" {
		q.timeZone = "UTC"
		plan, refusal = compileJSON(s.compiler, q.arguments())
	}
	switch mustRefuse := sumsLevel(q.terms()...); {
	case mustRefuse && refusal == nil:
		return errors.New("a level was added up")
	case mustRefuse && strings.Contains(refusal.Message, "plain sum"):
		seen.add("refused", "refused: "+sumOfLevel)
		return nil
	case refusal != nil && tooManyTerms.MatchString(refusal.Message):
		seen.add("refused", "refused: "+tooLarge)
		return nil
	case refusal != nil && strings.Contains(refusal.Message, "is a snapshot, which is taken before groups"):
		seen.add("refused", "refused: a snapshot by its own time")
		return nil
	case refusal != nil && strings.Contains(refusal.Message, "where spells out the join"):
		seen.add("refused", "refused: a join in where")
		return nil
	case refusal != nil:
		return fmt.Errorf("refused: %w", refusal)
	}
	answer, rows, err := ask(s.t.Context(), s.source, plan)
	if failure, ok := errors.AsType[*source.Error](err); ok && failure.Check > 0 {
		seen.add("refused", "refused: "+repeatedKeyRefusal)
		return s.checkDrift(plan.ExplainFailure(query.Failure{Check: failure.Check}))
	}
	if err != nil {
		return errors.Join(err, s.db.Server.Exec(s.t.Context(), s.db.Name, plan.SQL())) // for Postgres's own message
	}
	want := s.answerQuery(q)
	if err := q.check(answer, want, s.scopeOf(&q.options).zone); err != nil {
		return fmt.Errorf("%w\ngot: %.700s\nwant, before paging:\n%.700s", err, answer.Get("data.rows").Raw, strings.Join(each(want, q.describe), "\n"))
	}
	if again {
		err = s.checkShownSQL(plan, gjson.Result{}, rows, q.limit())
	}
	seen.add("right")
	if answer.Get("status").Str != string(envelope.Empty) {
		seen.add(s.queryFeatures(q, want)...)
	}
	return err
}

var tooManyTerms = regexp.MustCompile(`has at most \d+ terms`)

const (
	repeatedKeyRefusal = "a key that is declared unique repeats"
	tooLarge           = "past the limit on terms"
)

// checkDrift fails unless a refusal blames a join that is declared to be to-one, and is not.
func (s *stage) checkDrift(refusal *envelope.Error) error {
	for _, j := range s.joins {
		isBlamed := refusal.Kind == envelope.SchemaDrift && strings.Contains(refusal.Message, "The join "+j.name+" is declared")
		if isBlamed && (s.mayRepeat(hop{j, false}) || s.mayRepeat(hop{j, true})) {
			return nil
		}
	}
	return fmt.Errorf("no key repeats, and yet: %w", refusal)
}

// mayRepeat is like repeatsKey, for the rows of the far entity.
func (s *stage) mayRepeat(h hop) (repeats bool) {
	defer func() { repeats = recover() != nil || repeats }() // the far rows themselves rest on a key that repeats
	return repeatsKey(h, s.rowsOf(h.far()))
}

// repeatsKey reports whether a hop is said to be to-one, though two of its far rows have one key.
func repeatsKey(h hop, rows []row) bool {
	keys := h.farKeys()
	agree := func(a, b row) bool {
		return a.id() != b.id() && all(keys, func(c *column) bool { return h.matches(slices.Index(keys, c), a[c], b[c]) })
	}
	return h.isToOne() && slices.ContainsFunc(rows, func(a row) bool { return slices.ContainsFunc(rows, func(b row) bool { return agree(a, b) }) })
}

func (q *queryCall) limit() int { return cmp.Or(q.last().limit, tool.DefaultRows) }

func (q *queryCall) entries(r record) []entry {
	return each(q.last().outputs(), func(t *term) entry { return entry{t.text, r.value(t), t.kind} })
}

func (q *queryCall) describe(r record) string { return list(q.entries(r), entry.String) }

// check compares an answer with the rows of the oracle.
func (q *queryCall) check(answer gjson.Result, want []record, zone *time.Location) error {
	data := answer.Get("data")
	rows, rest := data.Get("rows").Array(), want[min(q.offset, len(want)):]
	page := onePage(answer, rest, q.limit())
	for i, r := range page[:min(len(page), len(rows))] {
		if !slices.EqualFunc(rows[i].Array(), q.entries(r), func(got gjson.Result, e entry) bool { return matches(got, e, zone) }) {
			return fmt.Errorf("row %d differs: got %s, want %s", i, rows[i].Raw, q.describe(r))
		}
	}
	truncated, next := len(page) < len(rest) && len(page) != q.last().limit, 0
	if truncated {
		next = q.offset + len(page)
	}
	const format = "%v columns, %v rows, row_count %v, truncated %v, partial %v, offset %v"
	got := fmt.Sprintf(format, data.Get("columns.#"), len(rows), data.Get("row_count"), data.Get("truncated"), answer.Get("status").Str == "partial", data.Get("offset").Int())
	if want := fmt.Sprintf(format, len(q.last().items), len(page), len(page), truncated, truncated, next); got != want {
		return fmt.Errorf("got %s; want %s", got, want)
	}
	return nil
}
