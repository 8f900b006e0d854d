package bind

import (
	"cmp"
	"errors"
	"fmt"

	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
	"sb/lib/serve/envelope"
)

// A Binder binds requests to one model. It is safe for concurrent use.
type Binder struct {
	Model *model.Model
	// Guard says what a star may show, and lets a request that the policy is sure to deny be
	// refused at once, so that no agent is sent to mend its path first. The policy's own check
	// comes later.
	Guard *policy.Guard
	// MaxRows caps every request's limit, unless it is 0.
	MaxRows int
	// DefaultRows, unless it is 0, is the limit of a request that gives none.
	DefaultRows int
}

// Bind binds a request. Its error is a [*request.Error].
func (b Binder) Bind(call request.Call) (*Query, error) {
	var st *statement
	var err error
	switch req := call.(type) {
	case request.GetMetric:
		st, err = b.readGetMetric(req)
	case request.Query:
		st, err = b.readQuery(req)
	default:
		panic(fmt.Errorf("no tool takes a %T", call))
	}
	if err != nil {
		return nil, err
	}
	// The type of time_bucket depends on time columns that are known only once all is bound.
	// It is guessed, and where the guess was wrong all is bound again.
	guess := *st.calendar
	guess.Instants = guess.Grain == semantic.Hour
	q, err := b.bind(st, &guess)
	if err != nil && guess.Instants {
		if other, otherErr := b.bind(st, st.calendar); otherErr == nil && !other.Calendar.Instants {
			q, guess, err = other, *st.calendar, nil
		}
	}
	if err == nil && *q.Calendar != guess {
		untimed := q.Untimed
		if q, err = b.bind(st, q.Calendar); err == nil {
			q.Untimed = untimed
		}
	}
	return q, err
}

// A statement is a request whose texts have been parsed.
type statement struct {
	options  request.Options
	calendar *calendar.Calendar
	// scope has no router. Its owner is from, or else what has been inferred in its place.
	scope model.Scope
	from  *model.Entity
	// listed is the entity whose rows a listing has. It is nil if the first stage groups.
	listed *model.Entity
	stages []*clauses

	defaultLimit int
	cursor       request.Cursor
	omitted      int
}

// clauses are those of one stage.
type clauses struct {
	items         []*item
	where, having []condition
	order         []ordering
	distinct      bool
	limit         int
	// groupName gives the name of a group that is added, by its place. With none, it goes by its column.
	groupName func(place int) string
}

// A source is one of the request's texts, for pointing into.
type source struct{ argument, text string }

// A phrase is an expression, with the text that it was read from.
type phrase struct {
	source
	tree syntax.Node
}

// An item is one column that a stage asks for.
type item struct {
	phrase
	// name is its name in the answer, and alias that in the SQL. isNamed is set if the request chose the first.
	name, alias string
	isNamed     bool
	hidden      bool
}

// A condition is a phrase that must hold or, with test, a phrase that is put to that test.
type condition struct {
	phrase
	test func(b expr.Binder, subject expr.Expr) (expr.Expr, error)
}

type ordering struct {
	phrase
	descending, nullsFirst bool
}

// phrases returns all those of the stage.
func (c *clauses) phrases() (results, rows []phrase) {
	for _, it := range c.items {
		results = append(results, it.phrase)
	}
	for _, h := range c.having {
		results = append(results, h.phrase)
	}
	for _, o := range c.order {
		results = append(results, o.phrase)
	}
	for _, w := range c.where {
		rows = append(rows, w.phrase)
	}
	return results, rows
}

// A call is a statement that is being bound.
type call struct {
	Binder
	*statement
	q *Query
	// named are the entities that the request names, through which ties between paths go.
	named []*model.Entity
	views []*View
	// figures holds what each aggregate and metric in the text stands for.
	figures map[syntax.Node]expr.Expr
	// terms counts all that has been bound.
	terms int
}

func (b Binder) bind(st *statement, cal *calendar.Calendar) (*Query, error) {
	own := *st
	own.calendar, own.scope.Reads = cal, new(model.Reads)
	c := &call{Binder: b, statement: &own}
	c.q = &Query{Calendar: cal, From: st.from, Reads: own.scope.Reads, Via: st.scope.Via, Lets: st.scope.Lets, Omitted: st.omitted, Cursor: st.cursor}
	for _, step := range []func() error{c.route, c.bindFirst, c.checkVia, c.checkDetours, c.chooseTimes, c.addCompanions, c.q.checkWindows, c.checkDefinitions, c.checkZone, c.bindLater} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if n := len(c.q.Reads.Paths); n > request.MaxPaths {
		return nil, request.TooMany("different paths", n, request.MaxPaths)
	}
	c.q.Asked, c.q.Last().Limit = c.q.Last().Limit, 0
	c.q.Limit = cmp.Or(c.q.Asked, b.DefaultRows, st.defaultLimit)
	if b.MaxRows > 0 {
		c.q.Limit = min(c.q.Limit, b.MaxRows)
	}
	// Groups are as a rule all computed before the first is given, while each listed row may cost more.
	ahead := request.MaxLimit
	if c.q.Listing != nil {
		ahead = request.ListedAhead
	}
	c.q.Kept = cmp.Or(c.q.Asked, max(c.q.Limit, ahead))
	return c.q, nil
}

// count adds an expression to all that the call has, and refuses a call that has too much.
func (c *call) count(e expr.Expr) error {
	c.terms += expr.Terms(e)
	if c.terms > request.MaxTerms {
		return request.Invalid("A call has at most %d terms, once its lets and metrics are expanded. Split it into several.", request.MaxTerms)
	}
	return nil
}

// checkDefinitions refuses a request that needs a broken definition.
func (c *call) checkDefinitions() error {
	faults := []error{c.Model.Calendar.Broken()}
	for _, m := range c.q.Measures {
		faults = append(faults, m.Broken())
		if m.Time != nil {
			faults = append(faults, m.Time.Path.Broken())
		}
	}
	return Drift(faults...)
}

// Drift refuses a call that needs a definition which no longer fits the catalog.
func Drift(faults ...error) error {
	fault, ok := errors.AsType[model.Fault](errors.Join(faults...))
	if !ok {
		return nil
	}
	err := request.Errorf(envelope.SchemaDrift, "A definition no longer fits the database, and the operator must fix it: %v.", fault)
	err.Cause = fault
	return err
}

// Denied returns the policy's denial of a call about an entity as a fault of the request.
func Denied(d *policy.Denial, anchor *model.Entity) *request.Error {
	err := request.Errorf(envelope.PIIBlocked, "%v", d).About(anchor.Name)
	err.Categories, err.Column, err.Cause = d.Categories, d.Column, d
	return err
}
