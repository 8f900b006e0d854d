package syntax

import (
	"errors"
	"regexp"
	"strings"

	"sb/lib/cli/text"
)

// An Error is a fault at a place in an expression's text.
type Error struct {
	Span
	Err error
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// At gives an error the place of a node, unless it is nil or has a place already.
func At(n Node, err error) error {
	if _, placed := errors.AsType[*Error](err); err == nil || placed {
		return err
	}
	return &Error{n.Place(), err}
}

// habits are the parts of a SELECT statement that people write into an expression, each
// with our way of saying the same.
var habits = []struct {
	pattern *regexp.Regexp
	ourWay  string
}{
	{regexp.MustCompile(`(?i)\(\s*select\b`), "there are no subqueries. To ask whether related rows exist, write exists(order where order.total > 100). " +
		"For a figure of each row, let customer.spend = sum(order.total). For one of all rows, use over ()"},
	{regexp.MustCompile(`(?i)\bjoin\b`), "there is no JOIN. Name a column of any related entity, as customer.country, and the join is found"},
	{regexp.MustCompile(`(?i)\bunion\b`), "there is no UNION. Make a call for each part"},
	{regexp.MustCompile(`(?i)\bgroup\s+by\b`), "there is no GROUP BY. Each item of select that is no aggregate is a group"},
	{regexp.MustCompile(`(?i)^\s*(select|where|having|order\s+by)\s`), "this takes expressions, and no SQL statement. The clauses are arguments of their own: select, from, where, having, order_by"},
	{regexp.MustCompile(`(?i)^\s*distinct\b`), "to drop repeated rows, set the argument distinct to true"},
}

// explain returns the error of a text that cannot be read, or a better one if the cause
// is a habit from SQL.
func explain(s string, err *Error) *Error {
	bare := anyString.ReplaceAllStringFunc(s, func(quoted string) string { return strings.Repeat("?", len(quoted)) })
	for _, h := range habits {
		if at := h.pattern.FindStringIndex(bare); at != nil {
			return &Error{Span{at[0], at[1]}, errors.New(h.ourWay)}
		}
	}
	return err
}

var anyString = regexp.MustCompile(`'([^']|'')*('|$)`)

// Excerpt returns the start of a text for a message, without the values in its quotes.
func Excerpt(s string, length int) string {
	return text.Clip(anyString.ReplaceAllString(s, "'…'"), length)
}
