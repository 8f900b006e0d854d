package words

import "sb/lib/query/syntax"

// phrases gives the words for a function, once for each number of arguments. A function that
// has none is written as it is called.
var phrases = map[string][]string{
	"=": {"%s is %s"}, "<>": {"%s is not %s"}, "<": {"%s is under %s"}, "<=": {"%s is at most %s"}, ">": {"%s is over %s"}, ">=": {"%s is at least %s"},
	syntax.IsDistinct: {"%s is not %s"}, syntax.Between: {"%s is from %s to %s"}, syntax.Any: {"%s is among %s"},
	syntax.IsNull: {"%s is empty"}, syntax.IsTrue: {"%s"}, syntax.IsFalse: {"%s is false"},
	syntax.Like: {"%s is like %s"}, syntax.ILike: {"%s is like %s in any letter case"},
	"~": {"%s matches %s"}, "~*": {"%s matches %s in any letter case"}, "!~": {"%s does not match %s"}, "!~*": {"%s does not match %s in any letter case"},
	"contains": {"%s contains %s"}, "starts_with": {"%s starts with %s"},

	"+": {"%s + %s"}, "-": {"%s − %s"}, "*": {"%s × %s"}, "/": {"%s ÷ %s"}, "%": {"%s modulo %s"}, "^": {"%s ^ %s"}, syntax.Negate: {"−%s"},
	"||": {"%s + %s"}, "->": {"%s › %s"}, "->>": {"%s › %s"}, syntax.AtTimeZone: {"%s in the zone %s"}, syntax.Filtered: {"%s"},

	"count": {"number of %s"}, "sum": {"sum of %s"}, "avg": {"average %s"}, "min": {"lowest %s"}, "max": {"highest %s"}, "median": {"median %s"},
	"percentile": {"%[2]s quantile of %[1]s"}, "stddev": {"standard deviation of %s"}, "first": {"first %s"}, "last": {"last %s"},
	"rank": {"rank"}, "dense_rank": {"rank with no gaps"}, "row_number": {"position"}, "lag": {"previous %s"}, "lead": {"next %s"},
	"prior":    {"%s in the period before", "%s, %s %s earlier"},
	"running":  {"running %s", "%s so far in the %s"},
	"trailing": {"%s over a trailing %s-%s window"},
	"total":    {"overall %s", "%s of the whole %s"},

	"round": {"%s, rounded", "%s, rounded to %s decimals"}, "coalesce": {"%s, or else %s"}, "length": {"length of %s"},
	"lower": {"%s in lower case"}, "upper": {"%s in upper case"},
	"date_trunc": {"%s of %s"}, "extract": {"%s of %s"}, "date_part": {"%s of %s"}, "date": {"date of %s"}, "now": {"now"},
}

// negated gives the words for a function under not.
var negated = map[string][]string{
	syntax.IsDistinct: {"%s is %s"}, syntax.Between: {"%s is not from %s to %s"}, syntax.Any: {"%s is not among %s"}, syntax.IsNull: {"%s is not empty"},
	syntax.Like: {"%s is not like %s"}, syntax.ILike: {"%s is not like %s in any letter case"},
	"contains": {"%s does not contain %s"}, "starts_with": {"%s does not start with %s"},
}

// inTime is for moments, and inDays for today and a number.
var (
	inTime = map[string][]string{
		"<": {"%s is before %s"}, "<=": {"%s is on or before %s"}, ">": {"%s is after %s"}, ">=": {"%s is on or after %s"}, "min": {"earliest %s"}, "max": {"latest %s"},
	}
	inDays = map[string][]string{"-": {"%[2]s days before %[1]s"}, "+": {"%[2]s days from %[1]s"}}
)

// takesUnit lists the functions whose first argument names a unit of time.
var takesUnit = []string{"date_trunc", "extract", "date_part"}

// looseToTight lists the operators by how tightly their words bind. And and or share a level,
// since a reader cannot be expected to know which comes first.
var looseToTight = [...][]string{
	{syntax.Case, syntax.CaseOf, "coalesce", "round"},
	{syntax.And, syntax.Or},
	{
		syntax.Not, "=", "<>", "<", "<=", ">", ">=", syntax.In, syntax.Any, syntax.Between, syntax.IsDistinct, syntax.IsNull, syntax.IsTrue, syntax.IsFalse,
		syntax.Like, syntax.ILike, "~", "~*", "!~", "!~*", "contains", "starts_with",
	},
	{"+", "-", "||"},
	{"*", "/", "%"},
	{"^"},
}

// bindsWhole is the level of all else.
const bindsWhole = len(looseToTight)
