package bind

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
	"sb/lib/serve/envelope"
)

// An unknownOutputError reports a name that the stage before does not give.
type unknownOutputError struct {
	name string
	all  []string
}

func (e *unknownOutputError) Error() string {
	return fmt.Sprintf("the stage before has no column %s. It has %s", text.Clip(e.name, 80), text.Few(e.all, 20))
}

// A mendableError is a fault in a text that one change to the call puts right.
type mendableError struct {
	error
	mend func(*request.Query)
}

// fault words an error in one of the request's texts: where it is, what it is, and what puts
// it right. Of nil it gives nil.
func (s source) fault(err error) error {
	if ours, ok := errors.AsType[*request.Error](err); ok {
		return ours
	}
	if drifted := Drift(err); drifted != nil || err == nil {
		return drifted
	}
	var place syntax.Span
	if placed, ok := errors.AsType[*syntax.Error](err); ok {
		place = placed.Span
	}
	fault := s.classify(err, place)
	fault.Message = s.point(place, fault.Message)
	return fault
}

// point begins a message with a place in the text.
func (s source) point(place syntax.Span, message string) string {
	if !strings.HasSuffix(message, ".") {
		message += "."
	}
	switch {
	case s.argument == "":
		return message
	case place.Start >= place.End || place.End > len(s.text):
		return fmt.Sprintf("In %s: %s", s.argument, message)
	}
	at := utf8.RuneCountInString(s.text[:place.Start]) + 1
	return fmt.Sprintf("In %s, at character %d, %q: %s", s.argument, at, syntax.Excerpt(s.text[place.Start:place.End], 60), message)
}

func (s source) classify(err error, place syntax.Span) *request.Error {
	fault := request.Invalid("%v", err).See("list_entities")
	// meant suggests the first of some names in place of the one at fault.
	meant := func(kind envelope.Kind, near []string, end int) {
		fault.Kind, fault.Near = kind, near
		if len(near) > 0 && place.Start < end && end <= len(s.text) {
			fault.MendQuery(func(r *request.Query) { r.Edit(s.argument, place.Start, end, near[0]) })
		}
	}
	if e, ok := errors.AsType[*model.RouteError](err); ok {
		return unroutable(e.From.Name, e)
	} else if value, ok := s.doubleQuoted(place); ok && isUnknownName(err) {
		fault.Message = "there is no such column. Double quotes hold a name, and a text goes in single quotes"
		meant(envelope.UnknownName, []string{syntax.Quote(value)}, place.End)
		fault.Near = nil
	} else if e, ok := errors.AsType[*model.UnknownOwnerError](err); ok {
		meant(envelope.UnknownName, e.Near, s.endOfWord(place, e.Name))
	} else if e, ok := errors.AsType[*model.UnknownColumnError](err); ok {
		meant(envelope.UnknownName, e.Near, place.End)
		fault.Entity = e.Entity.Name
	} else if e, ok := errors.AsType[*model.UnknownMetricError](err); ok {
		meant(envelope.UnknownMetric, e.Near, place.End)
		fault.Tool = "list_metrics"
	} else if e, ok := errors.AsType[*expr.UnknownFunctionError](err); ok {
		fault.Near = e.Near
	} else if e, ok := errors.AsType[*unknownOutputError](err); ok {
		meant(envelope.UnknownName, text.Nearest(e.name, e.all, 3), place.End)
	} else if e, ok := errors.AsType[*mendableError](err); ok {
		fault.MendQuery(e.mend)
	} else if errors.Is(err, model.ErrAggregateHere) {
		fault.Message += ". To test the result, use having. To give each row a figure, use let, as in customer.spend = sum(order.total). To aggregate a result again, use then"
		if s.argument == "where" && !strings.Contains(strings.ToLower(s.text), " and ") { // or only a part may be meant
			fault.MendQuery(func(r *request.Query) {
				r.Having, r.Where = strings.TrimPrefix(r.Having+" and ("+r.Where+")", " and "), ""
			})
		}
	}
	return fault
}

// doubleQuoted returns what stands at a place, if that is one name in double quotes.
func (s source) doubleQuoted(place syntax.Span) (string, bool) {
	written := s.text[min(place.Start, len(s.text)):min(place.End, len(s.text))]
	name, rest, err := catalog.CutIdentifier(written)
	return name, err == nil && rest == "" && written[0] == '"'
}

func isUnknownName(err error) bool {
	_, column := errors.AsType[*model.UnknownColumnError](err)
	_, metric := errors.AsType[*model.UnknownMetricError](err)
	return column || metric
}

// endOfWord returns where a name that stands first at a place ends, or 0 if it does not stand there.
func (s source) endOfWord(place syntax.Span, word string) int {
	if place.Start >= len(s.text) {
		return 0
	}
	name, rest, err := catalog.CutIdentifier(s.text[place.Start:])
	if err != nil || name != word {
		return 0
	}
	return len(s.text) - len(rest)
}

// unroutable refuses a call in which no path, or no one path, leads from the anchor of a figure.
func unroutable(figure string, e *model.RouteError) *request.Error {
	if len(e.Choices) == 0 {
		remedy := "Only the operator can add a join."
		if e.Waiting != nil {
			remedy = "A guess is waiting in suggested/joins, which only the operator can accept: " + strings.Join(e.Waiting, ", ") + "."
		}
		return request.Errorf(envelope.UnreachableEntity, "%s cannot be grouped or filtered by %s: %v. %s", figure, e.To.Name, e, remedy).See("list_joins")
	}
	kind := envelope.AmbiguousPath
	if e.Parallel() {
		kind = envelope.AmbiguousJoin
	}
	ambiguous := request.Errorf(kind, "For %s, %v. Choose with via; the suggested call takes the first.", figure, e)
	return ambiguous.MendOptions(func(r *request.Options) {
		chosen := e.Choices[0].Joins()
		for _, other := range e.Choices[1:] { // via may have named both sides of the tie
			r.Via = slices.DeleteFunc(r.Via, func(name string) bool { return slices.Contains(other.Joins(), name) })
		}
		r.Via = append(slices.DeleteFunc(r.Via, func(name string) bool { return slices.Contains(chosen, name) }), chosen...)
	})
}
