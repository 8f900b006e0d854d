package expr

import "sb/lib/catalog"

// This file is the table of functions. A function belongs here only if it computes from
// its arguments alone, or reads the clock.

// Arithmetic.
var (
	Add       = named(Function{Usage: "+(x, y)", Strict: true, Keeps: KeepsUnit, signature: arithmetic('+')})
	Subtract  = named(Function{Usage: "-(x, y)", Strict: true, Keeps: KeepsUnit, signature: arithmetic('-')})
	Multiply  = named(Function{Usage: "*(x, y)", Strict: true, signature: arithmetic('*')})
	Divide    = named(Function{Usage: "/(x, y)", Strict: true, signature: arithmetic('/')})
	Negate    = named(Function{Usage: "unary -(x)", Strict: true, Keeps: KeepsUnit, signature: negation})
	Remainder = named(Function{Usage: "mod(number, number)", Strict: true, signature: remainder}, "%")
	Div       = named(Function{Usage: "div(numeric, numeric)", Strict: true, signature: returns(wholeNumeric)})
	Round     = named(Function{Usage: "round(number, [integer])", Strict: true, Keeps: KeepsUnit, signature: rounding})
	Floor     = named(Function{Usage: "floor(number)", Strict: true, Keeps: KeepsUnit, signature: rounding})
	Ceil      = named(Function{Usage: "ceil(number)", Strict: true, Keeps: KeepsUnit, signature: rounding}, "ceiling")

	_ = named(Function{Usage: "trunc(number, [integer])", Strict: true, Keeps: KeepsUnit, signature: rounding})
	_ = named(Function{Usage: "abs(number)", Strict: true, Keeps: KeepsUnit, signature: negation})
	_ = named(Function{Usage: "sign(number)", Strict: true, Keeps: KeepsNothing, signature: rounding})
	_ = named(Function{Usage: "power(number, number)", Strict: true, signature: raising}, "^", "pow")
	_ = named(Function{Usage: "sqrt(number)", Strict: true, signature: inexact})
	_ = named(Function{Usage: "ln(number)", Strict: true, signature: inexact})
	_ = named(Function{Usage: "log(number)", Strict: true, signature: inexact}, "log10")
	_ = named(Function{Usage: "exp(number)", Strict: true, signature: inexact})
	_ = named(Function{Usage: "width_bucket(numeric, numeric, numeric, integer)", Strict: true, Keeps: KeepsNothing, signature: returns(integer)})
)

// Conditions.
var (
	Equal          = named(Function{Usage: "=(x, y)", Tells: TellsEquality, Strict: true, signature: equality})
	In             = named(Function{Usage: "in(x, y…)", Tells: TellsMembership, signature: equality})
	IsDistinct     = named(Function{Usage: "is distinct from(x, y)", Tells: TellsMembership, signature: equality})
	Any            = named(Function{Usage: "= any(x, array)", Tells: TellsMembership, signature: membership})
	Less           = named(Function{Usage: "<(x, y)", Tells: TellsOrder, Strict: true, signature: ordering})
	LessOrEqual    = named(Function{Usage: "<=(x, y)", Tells: TellsOrder, Strict: true, signature: ordering})
	Greater        = named(Function{Usage: ">(x, y)", Tells: TellsOrder, Strict: true, signature: ordering})
	GreaterOrEqual = named(Function{Usage: ">=(x, y)", Tells: TellsOrder, Strict: true, signature: ordering})
	IsNull         = named(Function{Usage: "is null(value)", Tells: TellsPresence, signature: nullTest})

	Like       = named(Function{Usage: "like(x, pattern)", Tells: TellsOrder, Strict: true, signature: likeMatch})
	ILike      = named(Function{Usage: "ilike(x, pattern)", Tells: TellsOrder, Strict: true, signature: caselessMatch})
	Matches    = named(Function{Usage: "~(x, pattern)", Tells: TellsOrder, Strict: true, signature: regexpMatch})
	IMatches   = named(Function{Usage: "~*(x, pattern)", Tells: TellsOrder, Strict: true, signature: regexpMatch})
	Contains   = named(Function{Usage: "contains(x, constant)", Tells: TellsOrder, Strict: true, signature: textMatch})
	StartsWith = named(Function{Usage: "starts_with(x, constant)", Tells: TellsOrder, Strict: true, signature: textMatch})

	And    = named(Function{Usage: "and(condition…)", Tells: TellsTruth, signature: returns(Boolean)})
	Or     = named(Function{Usage: "or(condition…)", Tells: TellsTruth, signature: returns(Boolean)})
	Not    = named(Function{Usage: "not(condition)", Tells: TellsTruth, Strict: true, signature: returns(Boolean)})
	IsTrue = named(Function{Usage: "is true(condition)", Tells: TellsTruth, signature: returns(Boolean)})
)

// Choices.
var (
	Case     = named(Function{Usage: "case(x, y…)", Keeps: KeepsUnit, signature: choice})
	Coalesce = named(Function{Usage: "coalesce(x…)", Keeps: KeepsUnit, signature: oneOf})
	Least    = named(Function{Usage: "least(x…)", Keeps: KeepsUnit, signature: oneOf})
	Greatest = named(Function{Usage: "greatest(x…)", Keeps: KeepsUnit, signature: oneOf})
)

// Text.
var (
	Length = named(Function{Usage: "length(text)", Strict: true, signature: returns(integer)}, "char_length")
	Lower  = named(Function{Usage: "lower(text)", Strict: true, signature: returns(Text)})

	_ = named(Function{Usage: "upper(text)", Strict: true, signature: returns(Text)})
	_ = named(Function{Usage: "initcap(text)", Strict: true, signature: returns(Text)})
	_ = named(Function{Usage: "btrim(text, [text])", Strict: true, signature: returns(Text)}, "trim")
	_ = named(Function{Usage: "ltrim(text, [text])", Strict: true, signature: returns(Text)})
	_ = named(Function{Usage: "rtrim(text, [text])", Strict: true, signature: returns(Text)})
	_ = named(Function{Usage: "left(text, integer)", Strict: true, signature: returns(Text)})
	_ = named(Function{Usage: "right(text, integer)", Strict: true, signature: returns(Text)})
	_ = named(Function{Usage: "substr(text, integer, [integer])", Strict: true, signature: returns(Text)}, "substring")
	_ = named(Function{Usage: "translate(text, text, text)", Strict: true, signature: returns(Text)})
	_ = named(Function{Usage: "reverse(text)", Strict: true, signature: returns(Text)})
	_ = named(Function{Usage: "lpad(text, width, [text])", Strict: true, signature: returns(Text)})
	_ = named(Function{Usage: "rpad(text, width, [text])", Strict: true, signature: returns(Text)})
)

// JSON and arrays.
var (
	Member     = named(Function{Usage: "->(json, key)", Strict: true, signature: likeFirst})
	MemberText = named(Function{Usage: "->>(json, key)", Strict: true, signature: returns(Text)})

	_ = named(Function{Usage: "jsonb_array_length(jsonb)", Strict: true, signature: returns(integer)})
	_ = named(Function{Usage: "jsonb_typeof(jsonb)", Strict: true, signature: returns(Text)})
	_ = named(Function{Usage: "cardinality(array)", Strict: true, signature: returns(integer)})
)

// Time. The functions that depend on a zone are shorthand.
var (
	Now      = named(Function{Usage: "now()", signature: returns(TimestampTZ)}, "current_timestamp")
	MakeDate = named(Function{Usage: "make_date(integer, integer, integer)", Strict: true, signature: returns(Date)})

	_ = named(Function{Usage: "to_date(text, text)", Strict: true, signature: returns(Date)})
)

// Aggregates.
var (
	Count      = named(Function{Usage: "count([value])", Kind: Aggregate, Tells: TellsCount, Keeps: KeepsNothing, signature: returns(Bigint)})
	Sum        = named(Function{Usage: "sum(x)", Kind: Aggregate, Tells: TellsSum, Keeps: KeepsUnit, signature: summing})
	Avg        = named(Function{Usage: "avg(x)", Kind: Aggregate, Tells: TellsSum, Keeps: KeepsUnit, signature: averaging})
	Min        = named(Function{Usage: "min(x)", Kind: Aggregate, Tells: TellsOne, Keeps: KeepsUnit, IgnoresRepeats: true, signature: extreme})
	Max        = named(Function{Usage: "max(x)", Kind: Aggregate, Tells: TellsOne, Keeps: KeepsUnit, IgnoresRepeats: true, signature: extreme})
	Median     = named(Function{Usage: "median(x)", Kind: GroupOnly, Tells: TellsOne, Keeps: KeepsUnit, signature: interpolating})
	Percentile = named(Function{Usage: "percentile(x, fraction)", Kind: GroupOnly, Tells: TellsOne, Keeps: KeepsUnit, signature: interpolating}, "percentile_cont")
	Discrete   = named(Function{Usage: "percentile_disc(value, fraction)", Kind: GroupOnly, Tells: TellsOne, Keeps: KeepsUnit, signature: picking})
	Mode       = named(Function{Usage: "mode(value)", Kind: GroupOnly, Tells: TellsOne, Keeps: KeepsUnit, signature: picking})
	First      = named(Function{Usage: "first(x order by y)", Kind: GroupOnly, Tells: TellsOne, Keeps: KeepsUnit, signature: picking}, "last")
	StringAgg  = named(Function{Usage: "string_agg(text, constant)", Kind: Aggregate, Tells: TellsOne, signature: returns(Text)})
	BoolOr     = named(Function{Usage: "bool_or(condition)", Kind: Aggregate, Tells: TellsTruth, IgnoresRepeats: true, signature: returns(Boolean)})

	_ = named(Function{Usage: "bool_and(condition)", Kind: Aggregate, Tells: TellsTruth, IgnoresRepeats: true, signature: returns(Boolean)}, "every")
	_ = named(Function{Usage: "stddev(number)", Kind: Aggregate, Keeps: KeepsUnit, signature: inexact}, "stddev_samp")
	_ = named(Function{Usage: "stddev_pop(number)", Kind: Aggregate, Keeps: KeepsUnit, signature: inexact})
	_ = named(Function{Usage: "variance(number)", Kind: Aggregate, signature: inexact}, "var_samp")
	_ = named(Function{Usage: "var_pop(number)", Kind: Aggregate, signature: inexact})
	_ = named(Function{Usage: "corr(number, number)", Kind: Aggregate, signature: returns(roundedDouble)})
	_ = named(Function{Usage: "regr_slope(number, number)", Kind: Aggregate, signature: returns(roundedDouble)})
)

// Window functions.
var (
	RowNumber  = named(Function{Usage: "row_number()", Kind: WindowOnly, signature: returns(Bigint)})
	DenseRank  = named(Function{Usage: "dense_rank()", Kind: WindowOnly, signature: returns(Bigint)})
	Ntile      = named(Function{Usage: "ntile(positive)", Kind: WindowOnly, Keeps: KeepsNothing, signature: returns(integer)})
	Lag        = named(Function{Usage: "lag(x, [integer], [default])", Kind: WindowOnly, Keeps: KeepsAll, signature: neighbour})
	Lead       = named(Function{Usage: "lead(x, [integer], [default])", Kind: WindowOnly, Keeps: KeepsAll, signature: neighbour})
	FirstValue = named(Function{Usage: "first_value(value)", Kind: WindowOnly, Keeps: KeepsAll, signature: likeFirst})

	_ = named(Function{Usage: "last_value(value)", Kind: WindowOnly, Keeps: KeepsAll, signature: likeFirst})
	_ = named(Function{Usage: "nth_value(value, positive)", Kind: WindowOnly, Keeps: KeepsAll, signature: likeFirst})
	_ = named(Function{Usage: "rank()", Kind: WindowOnly, signature: returns(Bigint)})
	_ = named(Function{Usage: "percent_rank()", Kind: WindowOnly, signature: returns(roundedDouble)})
	_ = named(Function{Usage: "cume_dist()", Kind: WindowOnly, signature: returns(roundedDouble)})
)

// The functions that are shorthand for others.
var _ = []*Function{
	named(Function{Usage: "<>(x, y)", expand: notEqual}),
	named(Function{Usage: "between(x, low, high)", expand: between}),
	named(Function{Usage: "is false(condition)", expand: isFalse}),
	named(Function{Usage: "case of(x, y…)", expand: caseOf}),
	named(Function{Usage: "nullif(x, y)", expand: nullIf}),

	named(Function{Usage: "||(x, y)", expand: joinTexts}),
	named(Function{Usage: "concat(value…)", expand: concatenate}),
	named(Function{Usage: "position(text, text)", expand: position}),
	named(Function{Usage: "strpos(text, text)", expand: searching(strpos)}),
	named(Function{Usage: "split_part(text, text, integer)", expand: searching(splitPart)}),
	named(Function{Usage: "replace(text, text, text)", expand: searching(replace)}),

	named(Function{Usage: "current_date()", expand: currentDate}),
	named(Function{Usage: "date(x)", expand: dateOf}),
	named(Function{Usage: "date_trunc(constant, x)", expand: truncated}),
	named(Function{Usage: "extract(constant, x)", expand: extracted}, "date_part"),
	named(Function{Usage: "to_char(x, constant)", expand: formatted}),
	named(Function{Usage: "to_timestamp(x, [constant])", expand: timestampOf}),
	named(Function{Usage: "age(time, [time])", expand: ageOf}),
	named(Function{Usage: "at time zone(time, constant)", expand: inZone}),
}

// The functions that only the compiler calls.
var (
	Cast    = &Function{Name: "cast", Strict: true, Keeps: KeepsUnit}    // see [CastTo]
	Convert = &Function{Name: "convert", Strict: true, Keeps: KeepsUnit} // a cast that keeps distinct values distinct
	Collate = &Function{Name: "collate", Strict: true}                   // see [Collated]
	// WholeDay is a date that is compared with a timestamp. Its arguments are where the
	// day begins and where it ends.
	WholeDay = &Function{Name: "whole day", Strict: true}

	Row = internal(Function{Usage: "row(x…)", signature: returns(Type{})})
	// Assert is true, or ends the query. See [Assertion].
	Assert = internal(Function{Usage: "assert(holds, name, witness)", signature: returns(Boolean)})

	Append    = internal(Function{Usage: "||(text, text)", Strict: true, signature: returns(Text)})
	concat    = internal(Function{Usage: "concat(x…)", signature: returns(Text)})
	strpos    = internal(Function{Usage: "strpos(x…)", Strict: true, signature: returns(integer)})
	splitPart = internal(Function{Usage: "split_part(x…)", Strict: true, signature: returns(Text)})
	replace   = internal(Function{Usage: "replace(x…)", Strict: true, signature: returns(Text)})

	// Today is the present moment, of which only the date is used.
	Today = internal(Function{Usage: "now()", signature: returns(TimestampTZ)})

	DateTrunc   = internal(Function{Usage: "date_trunc(unit, x, [zone])", Strict: true, signature: widest(1)})
	DateBin     = internal(Function{Usage: "date_bin(length, x, origin)", Strict: true, signature: widest(1)})
	AtTimeZone  = internal(Function{Usage: "at time zone(x, zone)", Strict: true, signature: zoneShift})
	Extract     = internal(Function{Usage: "extract(field, x)", Strict: true, signature: returns(Numeric)})
	IsFinite    = internal(Function{Usage: "isfinite(x)", Tells: TellsOrder, Strict: true, signature: returns(Boolean)})
	toChar      = internal(Function{Usage: "to_char(x, format)", Strict: true, signature: returns(Text)})
	toTimestamp = internal(Function{Usage: "to_timestamp(x…)", Strict: true, signature: returns(TimestampTZ)})
	age         = internal(Function{Usage: "age(x, y)", Strict: true, signature: returns(Interval)})

	// Quotient divides integers, and drops the remainder.
	Quotient  = internal(Function{Usage: "/(x, y)", Strict: true, signature: returns(Bigint)})
	TrimScale = internal(Function{Usage: "trim_scale(x)", Strict: true, signature: returns(Numeric)})

	// Boxed values are equal if both are NULL too, and a join on them can still hash.
	Boxed = internal(Function{Usage: "boxed(x)", signature: returns(Type{})})
	// Bit sets one of 64 bits, the same for equal values. BitOr gathers those, and BitCount then
	// says how many distinct values there are at least.
	Bit      = internal(Function{Usage: "bit(x)", Strict: true, signature: returns(Bigint)})
	BitOr    = internal(Function{Usage: "bit_or(x)", Kind: Aggregate, IgnoresRepeats: true, signature: widest(0)})
	BitCount = internal(Function{Usage: "bit_count(x)", Strict: true, signature: returns(Bigint)})
	// Bloom makes a Bloom filter of one list of values, and BitOr merges those. InBloom is true of each
	// list that went into a filter, and of few others.
	Bloom   = internal(Function{Usage: "bloom(x…)", signature: returns(Type{})})
	InBloom = internal(Function{Usage: "in bloom(filter, x…)", signature: returns(Boolean)})

	AnyRows = internal(Function{Usage: "any rows()", Kind: GroupOnly, Tells: TellsCount, IgnoresRepeats: true, signature: returns(Boolean)})
)

// Assertion returns a condition that ends the query unless holds is true or NULL.
// The error carries the name. The witness must not be a constant, or Postgres
// would raise the error while it plans.
func Assertion(name string, holds, witness Expr) Expr {
	return Assert.Of(holds, Constant(Text, name), witness)
}

// OnlyValue returns an aggregate that picks out the one value of x that is not NULL.
func OnlyValue(x Expr) *Call {
	if greatest, err := Max.Call(x); err == nil {
		return greatest
	}
	if x.Type().Class == catalog.Array {
		return newCall(Max, x.Type(), x)
	}
	return newCall(First, x.Type(), x).Where(NotNull(x))
}

// OfNoRows returns what an aggregate is taken to be where there are no rows: 0
// for a count or a sum, and otherwise nil.
func (c *Call) OfNoRows() Expr {
	switch {
	case c.Func != Count && c.Func != Sum:
		return nil
	case c.typ.Class == catalog.Interval:
		return Constant(Interval, "0")
	}
	return Int(0)
}

// OrDefault returns x, which holds the aggregate's value or NULL, with [Call.OfNoRows] for NULL.
func (c *Call) OrDefault(x Expr) Expr { return WithDefault(x, c.OfNoRows()) }

// WithDefault returns x with a constant in place of NULL. If that is nil, it returns x.
func WithDefault(x, constant Expr) Expr {
	if constant == nil {
		return x
	}
	return newCall(Coalesce, x.Type(), x, constant)
}
