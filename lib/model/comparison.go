package model

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/query/expr"
)

// A Comparison tests a column against written values, any of which may be misspelt.
type Comparison struct {
	*Field
	// Subject is the field, or an expression of it alone, such as lower(status).
	Subject expr.Expr
	Test    *expr.Function
	Values  []string
	// In is the definition that has it. It is zero for a request's.
	In ID
}

// matchers are the tests in which a value that matches nothing is likely a slip. A bound of a
// range need not be a real value.
var matchers = []*expr.Function{expr.Equal, expr.In, expr.IsDistinct, expr.Contains, expr.StartsWith, expr.Like, expr.ILike}

// ComparisonOf returns the comparison that an expression is, or nil.
func ComparisonOf(e expr.Expr) *Comparison {
	call, ok := e.(*expr.Call)
	if !ok || !slices.Contains(matchers, call.Func) {
		return nil
	}
	c := &Comparison{Field: FieldIn(call.Args[0]), Test: call.Func}
	c.Subject = c.Field
	if c.Field == nil {
		c.Field, c.Subject = soleField(call.Args[0]), call.Args[0]
	}
	for _, arg := range call.Args[1:] {
		if literals := expr.All[*expr.Literal](arg); expr.IsValue(arg) && literals[0].Given != "" {
			c.Values = append(c.Values, literals[0].Given)
		}
	}
	if c.Field == nil || c.Values == nil {
		return nil
	}
	return c
}

// soleField returns the field from which alone an expression is computed, row by row, or nil.
func soleField(e expr.Expr) (sole *Field) {
	for node := range expr.Walk(e) {
		switch node := node.(type) {
		case *expr.Literal:
		case *expr.Call:
			if node.Func.Kind != expr.Scalar {
				return nil
			}
		case *Field:
			if sole != nil && !sole.Is(node) {
				return nil
			}
			sole = node
		default:
			return nil
		}
	}
	return sole
}

// IsOfColumn reports whether the subject is a stored column as it is.
func (c *Comparison) IsOfColumn() bool { return c.Subject == expr.Expr(c.Field) && c.Computed == nil }

// IsExact reports whether the test is for the very values, and not for a part or a pattern.
func (c *Comparison) IsExact() bool { return c.Test.IsComparison() }

// Textual reports whether the subject's values are near by spelling, not by order.
func (c *Comparison) Textual() bool { return c.Subject.Type().IsTextual() }

// Unmatched returns those of its values for which none of some real ones is seen to pass the test.
func (c *Comparison) Unmatched(stored []string) []string {
	return slices.DeleteFunc(slices.Clone(c.Values), func(given string) bool {
		return slices.ContainsFunc(stored, c.matcher([]string{given}, c.Test == expr.ILike))
	})
}

// OtherCases returns those of some real values that only their letter case keeps from passing the test.
func (c *Comparison) OtherCases(stored []string) []string {
	if t := c.Subject.Type(); c.Test == expr.ILike || t.Is("citext") || c.IsExact() && !t.Collation.IsExact() {
		return nil
	}
	exact, caseless := c.matcher(c.Values, false), c.matcher(c.Values, true)
	return slices.DeleteFunc(slices.Clone(stored), func(v string) bool { return !caseless(v) || exact(v) })
}

// Meant returns up to n of some real values for which one of its own may be a slip. It passes over
// those that the test names anyway.
func (c *Comparison) Meant(given string, stored []string, n int) []string {
	if c.Test == expr.Like || c.Test == expr.ILike {
		given = strings.Trim(given, "%")
	}
	return text.Nearest(given, slices.DeleteFunc(slices.Clone(stored), c.matcher(c.Values, false)), n)
}

var likeAsRegexp = strings.NewReplacer(`\\%`, "%", `\\_`, "_", "%", ".*", "_", ".")

// matcher returns the test as a function of a text.
func (c *Comparison) matcher(values []string, caseless bool) func(string) bool {
	if c.IsExact() {
		return func(stored string) bool {
			if c.Subject.Type().Is("bpchar") {
				stored = strings.TrimRight(stored, " ")
			}
			return slices.ContainsFunc(values, func(v string) bool { return v == stored || caseless && strings.EqualFold(v, stored) })
		}
	}
	pattern := regexp.QuoteMeta(values[0])
	switch c.Test {
	case expr.StartsWith:
		pattern = "^" + pattern
	case expr.Like, expr.ILike:
		pattern = "^" + likeAsRegexp.Replace(pattern) + "$"
	}
	if caseless {
		pattern = "(?i)" + pattern
	}
	compiled, err := regexp.Compile("(?s)" + pattern)
	return func(stored string) bool { return err == nil && compiled.MatchString(stored) }
}

// Mismatch says, for the operator, which value is at fault and which real one it may stand for.
func (c *Comparison) Mismatch(given string, stored []string) string {
	written := fmt.Sprintf("%q", text.Clip(given, 80))
	switch meant := c.Meant(given, stored, 1); {
	case len(meant) == 0:
		return written
	case norm.NFC.String(meant[0]) == norm.NFC.String(given):
		return fmt.Sprintf("%s (the accents are encoded differently: the definition has %+q, and the database %+q)", written, text.Clip(given, 80), meant[0])
	default:
		return written + DidYouMean([]string{fmt.Sprintf("%q", meant[0])})
	}
}

// An UnknownLabelError reports a comparison of an enum with a value that is none of its labels.
// Its text has no value, and so may reach an agent.
type UnknownLabelError struct {
	comparison *Comparison
	given      string
}

func (e *UnknownLabelError) Error() string {
	return fmt.Sprintf("%s is compared with a value that is no label of its enum", e.comparison.Ref)
}

// Detail gives the value, for the operator.
func (e *UnknownLabelError) Detail() string {
	return e.comparison.Mismatch(e.given, e.comparison.Column.EnumLabels) + "; if the label is new, index again"
}

// noteComparisons keeps the comparisons of text in what one node of a definition has become, short
// of its operands. It refuses one of an enum that no label can pass.
func (h *Health) noteComparisons(e expr.Expr, operands []expr.Expr) error {
	call, ok := e.(*expr.Call)
	if !ok || slices.Contains(operands, e) {
		return nil
	}
	switch c := ComparisonOf(call); {
	case c == nil:
		for _, arg := range call.Args {
			if err := h.noteComparisons(arg, operands); err != nil {
				return err
			}
		}
	case c.Subject.Type().Class == catalog.Enum && c.IsOfColumn():
		if unknown := c.Unmatched(c.Column.EnumLabels); len(unknown) > 0 {
			return &UnknownLabelError{c, unknown[0]}
		}
	case c.Textual() && !slices.ContainsFunc(h.Comparisons, c.Repeats):
		c.In, h.Comparisons = h.ID, append(h.Comparisons, c)
	}
	return nil
}

// Repeats reports whether two comparisons are one, as a join's are when it is bound each way.
func (c *Comparison) Repeats(other *Comparison) bool {
	return c.Column == other.Column && c.Test == other.Test && c.IsOfColumn() == other.IsOfColumn() && slices.Equal(c.Values, other.Values)
}

// Comparisons returns those in the definitions that are read, in the entities given, and in
// all that these rest on.
func (r *Reads) Comparisons(anchors ...*Entity) (all []*Comparison) {
	var seen []*Health
	var follow func(*Reads)
	visit := func(h *Health) {
		if !slices.Contains(seen, h) {
			seen, all = append(seen, h), append(all, h.Comparisons...)
			follow(&h.Reads)
		}
	}
	follow = func(r *Reads) {
		for _, m := range r.Metrics {
			visit(&m.Health)
		}
		for _, f := range r.Fields {
			visit(&f.Entity.Health)
			if f.Computed != nil {
				visit(&f.Computed.Health)
			}
		}
		for _, e := range r.Entities {
			visit(&e.Health)
		}
		for _, h := range slices.Concat(r.Paths...) {
			visit(&h.Join.Health)
			visit(&h.To.Health)
		}
	}
	follow(r)
	follow(&Reads{Entities: anchors})
	return all
}
