package sql

import (
	"cmp"
	"strings"

	"sb/lib/catalog"
	"sb/lib/query/expr"
)

// condition writes a comparison or a logical operator. It is false for any other call.
func (p *printer) condition(c *expr.Call, in *scope) (phrase, bool) {
	switch c.Func {
	case expr.And, expr.Or:
		operands := make([]phrase, len(c.Args))
		for i, arg := range c.Args {
			operands[i] = p.expr(arg, in)
		}
		if c.Func == expr.And {
			return connect("AND", andLevel, operands...), true
		}
		return connect("OR", orLevel, operands...), true
	case expr.Not:
		if test, ok := c.Args[0].(*expr.Call); ok && isWords[test.Func] != "" {
			return is(p.expr(test.Args[0], in), "NOT "+isWords[test.Func]), true
		}
		return phrase{"NOT " + p.expr(c.Args[0], in).at(notLevel), notLevel}, true
	case expr.IsNull, expr.IsTrue:
		return is(p.expr(c.Args[0], in), isWords[c.Func]), true
	case expr.Equal, expr.In:
		return p.equalsAny(c.Args[0], c.Args[1:], in), true
	case expr.IsDistinct:
		equal := p.equalsAny(c.Args[0], c.Args[1:], in)
		if !expr.IsValue(c.Args[1]) {
			equal = equalOrBothNull(equal, p.expr(c.Args[0], in), p.expr(c.Args[1], in))
		}
		return is(equal, "NOT TRUE"), true
	case expr.Any:
		return compare(p.expr(c.Args[0], in), "=", atom("ANY ("+p.sql(c.Args[1], in)+")"), c.Args[0].Type()), true
	case expr.Less, expr.LessOrEqual, expr.Greater, expr.GreaterOrEqual, expr.Like, expr.ILike, expr.Matches, expr.IMatches:
		operator, y := strings.ToUpper(c.Func.Name), c.Args[1]
		if until := endOfDay(y); until != nil && afterDay[c.Func] != "" {
			operator, y = afterDay[c.Func], until
		}
		return compare(p.expr(c.Args[0], in), operator, p.expr(y, in), c.Args[0].Type()), true
	case expr.Contains, expr.StartsWith:
		part := c.Args[1].(*expr.Literal)
		pattern := part.Param
		pattern.Text = likeEscapes.Replace(pattern.Text) + "%"
		if c.Func == expr.Contains {
			pattern.Text = "%" + pattern.Text
		}
		return compare(p.expr(c.Args[0], in), "LIKE", p.literal(part, pattern), c.Args[0].Type()), true
	}
	return phrase{}, false
}

var (
	isWords = map[*expr.Function]string{expr.IsNull: "NULL", expr.IsTrue: "TRUE"}
	// afterDay gives the test against the end of a day, for those that its start does not settle.
	afterDay      = map[*expr.Function]string{expr.LessOrEqual: "<", expr.Greater: ">="}
	likeOperators = map[string]string{"LIKE": "~~", "ILIKE": "~~*"}
	likeEscapes   = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)
)

func is(x phrase, what string) phrase { return phrase{x.at(sumLevel) + " IS " + what, isLevel} }

// equalOrBothNull stands in for IS NOT DISTINCT FROM, which cannot be told whose = to use.
func equalOrBothNull(equal, x, y phrase) phrase {
	return connect("OR", orLevel, equal, connect("AND", andLevel, is(x, "NULL"), is(y, "NULL")))
}

// endOfDay returns where a date ends if it stands for a whole day, and otherwise nil.
func endOfDay(e expr.Expr) expr.Expr {
	if day := expr.CallOf(e, expr.WholeDay); day != nil {
		return day.Args[1]
	}
	return nil
}

// schemaOf returns the schema that holds a type's own operators and functions, with its
// dot, or "" for Postgres's. Unless that schema is on the search path, citext would
// silently be compared as text.
func schemaOf(t expr.Type) string {
	if t.Is("citext") && t.Declared.TypeSchema != "" {
		return Ident(t.Declared.TypeSchema) + "."
	}
	return ""
}

// compare writes a comparison of two values of a type.
func compare(x phrase, operator string, y phrase, t expr.Type) phrase {
	if schema := schemaOf(t); schema != "" {
		operator = "OPERATOR(" + schema + cmp.Or(likeOperators[operator], operator) + ")"
	}
	return phrase{x.at(sumLevel) + " " + operator + " " + y.at(sumLevel), comparisonLevel}
}

func (p *printer) equalsAny(subject expr.Expr, values []expr.Expr, in *scope) phrase {
	x, t := p.expr(subject, in), subject.Type()
	var tests []phrase
	var listed []expr.Expr
	for _, v := range values {
		switch until := endOfDay(v); {
		case until != nil:
			tests = append(tests, connect("AND", andLevel, compare(x, ">=", p.expr(v, in), t), compare(x, "<", p.expr(until, in), t)))
		case t.Class == catalog.Array || len(values) == 1: // there is no array of arrays for IN to build
			tests = append(tests, compare(x, "=", p.expr(v, in), t))
		default:
			listed = append(listed, v)
		}
	}
	switch {
	case listed == nil:
	case schemaOf(t) != "":
		tests = append(tests, compare(x, "=", atom("ANY (ARRAY["+p.list(in, listed...)+"]::"+typeName(t)+"[])"), t))
	default:
		tests = append(tests, phrase{x.at(sumLevel) + " IN (" + p.list(in, listed...) + ")", comparisonLevel})
	}
	return connect("OR", orLevel, tests...)
}
