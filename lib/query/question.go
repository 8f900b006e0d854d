package query

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"sb/lib/cli/text"
	"sb/lib/query/bind"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
	"sb/lib/query/words"
)

// A Question is a call in plain words. It holds the call's values unmasked.
type Question struct {
	Title string `json:"title"`
	// Details says what else decides the rows, and Terms what the names in all that stand for.
	Details Details `json:"details"`
	Terms   Details `json:"terms"`
}

// A Detail is one fact about a question, as in "Period: 2026-01-01 to 2026-03-31".
type Detail struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// Details is a list of facts, each once.
type Details []Detail

// maxTitle is the most characters of a title.
const maxTitle = 110

func (d *Details) add(label, said string) {
	if said != "" {
		*d = addOnce(*d, Detail{words.Capital(label), words.Capital(said)})
	}
}

func (q *Compiled) question() Question {
	req := asQuery(q.request)
	question := Question{Details: Details{}, Terms: Details{}}
	stages := req.Stages()
	for i, stage := range stages {
		s := q.stageSpeaker(i, stage)
		subject, conditions := s.subject(), s.conditions()
		whole := subject
		if conditions != "" {
			whole += " where " + conditions
		}
		switch {
		case i < len(stages)-1:
			question.Details.add(fmt.Sprint("step ", i+1), whole+s.selection())
		case len(whole+s.selection()) <= maxTitle:
			question.Title = words.Capital(whole + s.selection())
		default:
			question.Title = words.Capital(text.Clip(subject+s.selection(), maxTitle))
			question.Details.add("only where", conditions)
		}
		if !s.isRanking() {
			question.Details.add("sorted by", s.Orders(s.orders))
		}
		s.defineColumns(&question.Terms)
	}
	for _, written := range req.Let {
		if let, err := syntax.ParseLet(written); err == nil {
			s := words.Speaker{Rows: "rows"}
			question.Terms.add(s.Node(let.Name), s.Node(let.X))
		}
	}
	q.describeTime(&question)
	if q.bound.Cursor.Offset > 0 {
		question.Details.add("begins at", fmt.Sprint("Row ", q.bound.Cursor.Offset+1))
	}
	return question
}

// asQuery returns the conditions, order and limit of either tool's call as those of query.
func asQuery(call request.Call) request.Query {
	metric, ok := call.(request.GetMetric)
	if !ok {
		return call.(request.Query)
	}
	req := metric.AsQuery()
	req.Limit, req.OrderBy = metric.Limit, nil
	for _, o := range metric.OrderBy {
		req.OrderBy = append(req.OrderBy, o.Column+" "+o.Direction)
	}
	return req
}

func (q *Compiled) describeTime(question *Question) {
	c := q.bound.Calendar
	switch days := q.options().TimeRange; {
	case c.Days.IsClosed():
		question.Details.add("period", days.Start+" to "+days.End)
	case c.Days.From != nil:
		question.Details.add("period", "From "+days.Start)
	case c.Days.Until != nil:
		question.Details.add("period", "Up to "+days.End)
	}
	var columns []string
	for _, m := range q.figures() {
		if m.Time != nil {
			columns = addOnce(columns, words.Speaker{}.Node(m.Time.Name()))
		}
	}
	question.Terms.add("dated by", words.List(columns, "and"))
	if c.Zone != time.UTC {
		question.Details.add("time zone", c.Zone.String())
	}
}

// A stageSpeaker words one stage of a call.
type stageSpeaker struct {
	words.Speaker
	*Compiled
	stage   *bind.Stage
	written *request.Stage
	orders  []syntax.Order
}

func (q *Compiled) stageSpeaker(i int, written *request.Stage) stageSpeaker {
	s := stageSpeaker{Compiled: q, stage: q.bound.Stages[i], written: written}
	s.Speaker = words.Speaker{Rows: "rows", Names: map[string]string{bind.TimeKey: words.Spaced(string(q.bound.Calendar.Grain))}}
	if i == 0 {
		entity := cmp.Or(q.bound.From, q.bound.Anchor()).Name
		s.Rows = words.Plural(entity)
		if q.bound.Listing != nil && q.bound.Listing.Branch == nil && !s.stage.Distinct {
			s.Subject = entity
		}
	}
	shown := s.stage.Shown()
	for _, o := range shown {
		if q.isGroupKey(o) {
			s.Names[o.Name] = s.heading(o)
		}
	}
	for _, key := range written.OrderBy {
		orders, _ := syntax.ParseOrders(key) // get_metric also takes a name that lacks its quotes, which goes unsaid
		for _, o := range orders {
			if place, ok := o.X.(*syntax.Literal); ok {
				n, _ := strconv.Atoi(place.Text)
				o.X = syntax.NewName(s.heading(shown[min(max(n, 1), len(shown))-1]))
			}
			s.orders = append(s.orders, o)
		}
	}
	return s
}

// isGroupKey reports whether an output has one of get_metric's numbered names.
func (q *Compiled) isGroupKey(o *bind.Output) bool {
	_, isMetricCall := q.request.(request.GetMetric)
	_, isKey := o.Value.(*bind.Key)
	return isMetricCall && isKey && o.Name != bind.TimeKey
}

// hasOwnName reports whether the call has given an output a name that is not its column's.
func (q *Compiled) hasOwnName(o *bind.Output) bool {
	isWritten := strings.HasPrefix(o.Written, strings.TrimSuffix(o.Name, "…")) && strings.HasSuffix(o.Name, "…") ||
		o.Written == o.Name || strings.HasSuffix(strings.ReplaceAll(o.Written, `"`, ""), "."+o.Name)
	return !isWritten && !q.isGroupKey(o) && o.Name != bind.TimeKey
}

// heading names a column of the result, in lower case.
func (s stageSpeaker) heading(o *bind.Output) string {
	switch {
	case o.Name == bind.TimeKey:
		return cmp.Or(s.Names[bind.TimeKey], "time")
	case s.hasOwnName(o):
		return words.Spaced(o.Name)
	}
	return s.Say(o.Written)
}

// subject says what the stage's rows are: "revenue by country and month", or "orders".
func (s stageSpeaker) subject() string {
	var figures, groups []string
	for _, o := range s.stage.Shown() {
		if _, isKey := o.Value.(*bind.Key); isKey {
			groups = append(groups, s.heading(o))
		} else {
			figures = append(figures, s.heading(o))
		}
	}
	switch listing := s.bound.Listing; {
	case s.stage.Distinct:
		return "each distinct " + words.List(append(groups, figures...), "and")
	case listing != nil && s.stage == s.bound.First() && len(listing.Branch) > 0:
		return s.Rows + " and their " + words.Plural(listing.Branch[len(listing.Branch)-1].To.Name)
	case listing != nil && s.stage == s.bound.First():
		return s.Rows
	case groups == nil || figures == nil:
		return words.List(append(groups, figures...), "and")
	}
	return words.List(figures, "and") + " by " + words.List(groups, "and")
}

func (s stageSpeaker) conditions() string {
	var said []string
	for _, condition := range []string{s.written.Where, s.written.Having} {
		if strings.TrimSpace(condition) != "" {
			said = append(said, s.Say(condition))
		}
	}
	return strings.Join(said, ", and where ")
}

// isRanking reports whether the stage keeps the rows with the most of one figure.
func (s stageSpeaker) isRanking() bool {
	return s.written.Limit != nil && s.bound.Cursor.Offset == 0 && len(s.orders) == 1 && s.orders[0].Descending && isFigure(s.stage.Order[0].Expr)
}

// selection says which of its rows the stage keeps, if not all.
func (s stageSpeaker) selection() string {
	switch limit := s.written.Limit; {
	case s.isRanking():
		by, figures := s.Node(s.orders[0].X), slices.DeleteFunc(s.stage.Shown(), func(o *bind.Output) bool { return !isFigure(o.Value) })
		if s.stage.Groups && len(figures) == 1 && s.heading(figures[0]) == by {
			return fmt.Sprintf(": top %d", *limit)
		}
		return fmt.Sprintf(": top %d by %s", *limit, by)
	case limit != nil && s.bound.Cursor.Offset == 0 && s.orders != nil:
		return fmt.Sprintf(": first %d", *limit)
	}
	return ""
}

// defineColumns says what stands behind each name that the agent or the operator has chosen.
func (s stageSpeaker) defineColumns(terms *Details) {
	for _, o := range s.stage.Shown() {
		switch {
		case o.Metric != nil && o.Metric.Def.Description != "":
			terms.add(s.heading(o), o.Metric.Def.Description)
		case s.hasOwnName(o):
			terms.add(s.heading(o), s.Say(o.Written))
		}
	}
}
