package sql

import (
	"fmt"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
	"sb/lib/query/scalar"
)

// A phrase is the SQL of an expression, and how tightly its outermost operator binds.
type phrase struct {
	sql   string
	level level
}

// A level is a place in Postgres's order of operators.
type level int

const (
	orLevel level = iota
	andLevel
	notLevel
	isLevel
	comparisonLevel
	operatorLevel // || and ->
	sumLevel
	productLevel
	zoneLevel // AT TIME ZONE, COLLATE and unary minus
	atomLevel
)

func atom(sql string) phrase { return phrase{sql, atomLevel} }

// at returns the SQL, in parentheses if it binds less tightly than the level.
func (p phrase) at(l level) string {
	if p.level < l {
		return "(" + p.sql + ")"
	}
	return p.sql
}

func infix(x phrase, operator string, y phrase, l level) phrase {
	return phrase{x.at(l) + " " + operator + " " + y.at(l+1), l}
}

func connect(word string, l level, operands ...phrase) phrase {
	if len(operands) == 1 {
		return operands[0]
	}
	texts := make([]string, len(operands))
	for i, operand := range operands {
		texts[i] = operand.at(l)
	}
	return phrase{strings.Join(texts, " "+word+" "), l}
}

func (p *printer) sql(e expr.Expr, in *scope) string { return p.expr(e, in).sql }

func (p *printer) list(in *scope, exprs ...expr.Expr) string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = p.sql(e, in)
	}
	return strings.Join(texts, ", ")
}

func (p *printer) expr(e expr.Expr, in *scope) phrase {
	switch e := e.(type) {
	case *plan.Column:
		return p.column(e, in)
	case *expr.Literal:
		return p.literal(e, e.Param)
	case *expr.Call:
		return p.call(e, in)
	}
	panic(fmt.Errorf("the printer has no SQL for %T", e))
}

// key is like expr, for a value that may be grouped or sorted by. A bare constant would be
// refused there, or taken for the number of a column.
func (p *printer) key(e expr.Expr, in *scope) phrase {
	if l, ok := e.(*expr.Literal); ok && l.Constant && !l.Null {
		e = expr.CastTo(l, l.Type())
	}
	return p.expr(e, in)
}

// literal writes a constant, or binds a value in the literal's place.
func (p *printer) literal(l *expr.Literal, value scalar.Param) phrase {
	switch class := l.Type().Class; {
	case l.Null:
		return atom("NULL::" + typeName(l.Type()))
	case l.Constant && class.IsNumber() && strings.HasPrefix(l.Text, "-"):
		return phrase{l.Text, zoneLevel}
	case l.Constant && (class.IsNumber() || class == catalog.Boolean):
		return atom(l.Text)
	case l.Constant && class == catalog.Text:
		return atom(quoteText(l.Text))
	case l.Constant:
		return atom(typeName(l.Type()) + " " + quoteText(l.Text))
	}
	p.statement.ReadsTime = p.statement.ReadsTime || l.MayBeNow()
	param := Param{Param: value, Masked: p.checked.Masks(l), Argument: l.Argument}
	if value.Cast == "" {
		param.untyped = typeName(l.Type())
	}
	return atom(p.statement.bind(param))
}

// infixLevels lists the functions that are written as their name between two operands.
var infixLevels = map[*expr.Function]level{
	expr.Add: sumLevel, expr.Subtract: sumLevel, expr.Multiply: productLevel, expr.Quotient: productLevel,
	expr.Append: operatorLevel, expr.Member: operatorLevel, expr.MemberText: operatorLevel,
}

// call writes a function as name(arguments), unless SQL has another form for it.
func (p *printer) call(c *expr.Call, in *scope) phrase {
	arg := func(i int) phrase { return p.expr(c.Args[i], in) }
	if level, ok := infixLevels[c.Func]; ok {
		return infix(arg(0), c.Func.Name, arg(1), level)
	}
	p.statement.ReadsDate = p.statement.ReadsDate || c.Func == expr.Today
	p.statement.ReadsTime = p.statement.ReadsTime || expr.ReadsTime(c)
	switch c.Func {
	case expr.Divide:
		return infix(arg(0), "/", atom("nullif("+arg(1).sql+", 0)"), productLevel)
	case expr.Remainder, expr.Div:
		return atom(c.Func.Name + "(" + arg(0).sql + ", nullif(" + arg(1).sql + ", 0))")
	case expr.WholeDay:
		return arg(0)
	case expr.Extract:
		return atom("extract(" + c.Args[0].(*expr.Literal).Text + " FROM " + arg(1).sql + ")")
	case expr.Negate:
		return phrase{"-" + arg(0).at(atomLevel), zoneLevel}
	case expr.Cast, expr.Convert, expr.Collate:
		p.collates = p.collates || c.Func == expr.Collate || c.Type().Collation != nil
		return convert(arg(0), c)
	case expr.AtTimeZone:
		if t := expr.BeforeInUTC(expr.BeforeInUTC(c)); t != nil { // there and back
			return p.expr(t, in)
		}
		return phrase{arg(0).at(atomLevel) + " AT TIME ZONE " + arg(1).at(atomLevel), zoneLevel}
	case expr.Case:
		return p.choice(c.Args, in)
	case expr.Assert: // SQL has no way to raise an error but to cause one
		message := quoteText(AssertionMark + c.Args[1].(*expr.Literal).Text + " ")
		return atom("CASE WHEN NOT " + arg(0).at(notLevel) + " THEN (" + message + " || " + arg(2).at(atomLevel) + ")::boolean ELSE true END")
	case expr.Boxed:
		if c.Args[0].Type().Class == catalog.Array { // which ARRAY would unpack
			return atom("ARRAY[" + arg(0).at(atomLevel) + "::text]")
		}
		return atom("ARRAY[" + arg(0).sql + "]")
	case expr.Bit:
		return phrase{"1::bigint << (" + hash(arg(0), c.Args[0]) + " & 63)", operatorLevel}
	case expr.BitCount:
		return atom("bit_count(" + arg(0).at(atomLevel) + "::bit(64))")
	case expr.Bloom:
		return atom("set_bit(0::bit(65536), " + p.bloomSlot(c.Args, in) + ", 1)")
	case expr.InBloom:
		return phrase{"get_bit(" + arg(0).sql + ", " + p.bloomSlot(c.Args[1:], in) + ") = 1", comparisonLevel}
	case expr.AnyRows:
		return phrase{"count(*) > 0", comparisonLevel}
	}
	if condition, ok := p.condition(c, in); ok {
		return condition
	}
	if c.Func.Kind != expr.Scalar {
		return p.overRows(c, in)
	}
	return atom(c.Func.Name + "(" + p.list(in, c.Args...) + ")")
}

// bloomSlot writes which bit of a Bloom filter stands for some values.
func (p *printer) bloomSlot(values []expr.Expr, in *scope) string {
	hashes := make([]string, len(values))
	for i, value := range values {
		hashes[i] = "coalesce(" + hash(p.expr(value, in), value) + ", 0)"
	}
	return strings.Join(hashes, " # ") + " & 65535"
}

// hash writes an integer that is the same for equal values. The hash of a row serves any type, and is slower.
func hash(x phrase, of expr.Expr) string {
	switch t := of.Type(); {
	case t.Is("int2") || t.Is("int4"):
		return "hashint4(" + x.sql + ")"
	case t.Is("int8"):
		return "hashint8(" + x.sql + ")"
	case t.Is("uuid"):
		return "uuid_hash(" + x.sql + ")"
	case t.Is("text") || t.Is("varchar"):
		return "hashtext(" + x.sql + ")"
	case expr.CallOf(of, expr.Row) != nil: // a row within a row has no hash
		return "hash_record(" + x.sql + ")"
	}
	return "hash_record(ROW(" + x.sql + "))"
}

// AssertionMark begins the error of a failed [expr.Assertion], whose name follows it.
const AssertionMark = "sb asserts: "

func convert(x phrase, c *expr.Call) phrase {
	if c.Func == expr.Collate {
		return phrase{x.at(atomLevel) + " COLLATE " + collationName(c.Type().Collation), zoneLevel}
	}
	return atom(x.at(atomLevel) + "::" + typeName(c.Type()))
}

func (p *printer) choice(args []expr.Expr, in *scope) phrase {
	words := []string{"CASE"}
	for ; len(args) >= 2; args = args[2:] {
		words = append(words, "WHEN", p.sql(args[0], in), "THEN", p.sql(args[1], in))
	}
	if len(args) == 1 {
		words = append(words, "ELSE", p.sql(args[0], in))
	}
	return atom(strings.Join(append(words, "END"), " "))
}

// KeyEquality writes the test by which a join matches one pair of keys, for tables
// that have those aliases.
func KeyEquality(k model.KeyPair, fromAlias, toAlias string) string {
	var write func(key expr.Expr, column string) phrase
	write = func(key expr.Expr, column string) phrase {
		if t := expr.BeforeInUTC(key); t != nil {
			return phrase{write(t, column).at(atomLevel) + " AT TIME ZONE interval '0'", zoneLevel}
		}
		if c, ok := key.(*expr.Call); ok {
			return convert(write(c.Args[0], column), c)
		}
		return atom(column)
	}
	from, to := k.Sides(expr.Null(expr.TypeOf(k.From)), expr.Null(expr.TypeOf(k.To)))
	return compare(write(from, fromAlias+"."+Ident(k.From.Name)), "=", write(to, toAlias+"."+Ident(k.To.Name)), to.Type()).sql
}
