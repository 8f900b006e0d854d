// Package bind is the compiler's second stage. It finds what each name in a request
// means, chooses the path from each metric's anchor to it, and gives every expression
// its type. Begin with [Binder.Bind] and [Query].
package bind

import (
	"errors"
	"slices"

	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// A Query is a request in which nothing is left to choose.
type Query struct {
	Calendar *calendar.Calendar
	// Untimed is set if a grain was asked for, and there is no time column.
	Untimed bool
	Fill    bool

	Measures []*Measure
	// Readings lists all that the outputs read, and what decides which rows show them.
	Readings []Reading
	Outputs  []*Output
	// Splits are the groups that the request did not ask for itself.
	Splits []Split
	// Having holds the request's filters on outputs.
	Having []OutputFilter
	// Order settles the order of all rows.
	Order []Ordering
	// Limit is the most rows in the answer, and Offset how many come before them.
	Limit, Offset int
}

// A Measure is a metric that aggregates rows, as one request sees it.
type Measure struct {
	*model.Metric
	*View
	// Time is nil when the request has no use for a time column.
	Time *model.Field
	// TimeIsInferred is set if neither the request nor the metric names it.
	TimeIsInferred bool

	inFormula bool
}

// A View is the request's columns as seen from one anchor.
type View struct {
	Groups []*model.Field
	// Where holds the request's filters on rows.
	Where []model.Filter

	router        *model.Router
	first         *Measure // names the anchor in errors
	filtered      []*model.Field
	timeDimension *model.Field
}

// Fields returns all that the measure reaches by a path in this request.
func (m *Measure) Fields() []*model.Field {
	fields := slices.Concat(m.Groups, m.filtered)
	if m.Time != nil {
		fields = append(fields, m.Time)
	}
	for _, f := range m.Filters {
		fields = append(fields, f.Field)
	}
	return fields
}

// A Reading is a measure taken over a window. It is the leaf of an output's expression.
type Reading struct {
	Measure *Measure
	Window  calendar.Window
}

// Type implements [expr.Expr].
func (r Reading) Type() expr.Type { return r.Measure.Measure.Type() }

// Anchor returns the entity of the request's first metric.
func (q *Query) Anchor() *model.Entity { return q.Measures[0].Anchor }

// Groups returns the columns that the answer is grouped by, beside time.
func (q *Query) Groups() []*model.Field { return q.Measures[0].Groups }

// A Binder binds requests to one model. It is safe for concurrent use.
type Binder struct {
	Model *model.Model
	// Guard lets a request that the policy is sure to deny be refused at once, so that
	// no agent is sent to mend its path first. The policy's own check comes later.
	Guard *policy.Guard
	// MaxRows caps every request's limit, unless it is 0.
	MaxRows int
}

// Bind binds a request. Its error is a [*request.Error].
func (b Binder) Bind(req request.GetMetric) (*Query, error) {
	if err := req.CheckLimits(); err != nil {
		return nil, err
	}
	cal, err := readCalendar(req)
	if err != nil {
		return nil, err
	}
	names, err := b.readNames(req, cal)
	if err != nil {
		return nil, err
	}
	if err := names.route(); err != nil {
		return nil, err
	}
	timed, err := names.chooseTimes()
	if err != nil {
		return nil, err
	}
	q := &Query{
		Calendar: timed, Untimed: timed.Grain != cal.Grain, Fill: req.Fill && timed.Grain != "",
		Measures: names.measures, Readings: names.readings, Outputs: names.outputs, Splits: names.splits,
		Order: names.fullOrder(timed), Limit: b.limit(req), Offset: req.Offset,
	}
	if err := q.checkWindows(); err != nil {
		return nil, err
	}
	if err := q.checkDefinitions(); err != nil {
		return nil, err
	}
	if q.Having, err = names.bindFilters(); err != nil {
		return nil, err
	}
	return q, nil
}

func (b Binder) limit(req request.GetMetric) int {
	limit := request.DefaultLimit
	if req.Limit != nil {
		limit = *req.Limit
	}
	if b.MaxRows > 0 {
		return min(limit, b.MaxRows)
	}
	return limit
}

// checkDefinitions refuses a request whose paths cross a broken definition.
func (q *Query) checkDefinitions() error {
	var faults []error
	for _, m := range q.Measures {
		faults = append(faults, m.Anchor.Broken())
		for _, f := range m.Fields() {
			for _, h := range f.Path {
				faults = append(faults, h.To.Broken(), h.Join.Broken())
			}
		}
	}
	return drift(faults...)
}

// drift refuses a call that needs a definition which no longer fits the catalog.
func drift(faults ...error) error {
	fault, ok := errors.AsType[model.Fault](errors.Join(faults...))
	if !ok {
		return nil
	}
	return request.Errorf(envelope.SchemaDrift, "A definition no longer fits the database, and the operator must mend it: %v.", fault)
}

// Denied returns the policy's denial of a call about an entity as a fault of the request.
func Denied(d *policy.Denial, anchor *model.Entity) *request.Error {
	err := request.Errorf(envelope.PIIBlocked, "%s", d.Message).About(anchor.Name)
	err.Categories = d.Categories
	return err
}
