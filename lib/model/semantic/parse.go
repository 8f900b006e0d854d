package semantic

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
)

// The limits of an expression or formula.
const (
	MaxExprLength = 2000
	MaxExprDepth  = 16
	MaxPeriods    = 10000 // the N of prior and trailing
)

// ParseExpression reads arithmetic over the columns of one row.
func ParseExpression(s string) (Expr, error) { return parse(s, false) }

// ParseFormula reads arithmetic over metrics, which may call prior, running,
// trailing and total.
func ParseFormula(s string) (Expr, error) { return parse(s, true) }

// The grammar:
//
//	sum     = product {("+" | "-") product}
//	product = factor {("*" | "/") factor}
//	factor  = "-" factor | "(" sum ")" | number | name | name "(" sum ["," number] ["," unit] ")"
type parser struct {
	rest    string
	formula bool
	depth   int
	named   bool
}

func parse(s string, formula bool) (Expr, error) {
	if len(s) > MaxExprLength {
		return nil, fmt.Errorf("it is over the limit of %d bytes", MaxExprLength)
	}
	p := parser{rest: strings.TrimSpace(s), formula: formula}
	e, err := p.sum()
	switch {
	case err != nil:
		return nil, err
	case p.rest != "":
		return nil, p.expected("one of + - * /")
	case !p.named && formula:
		return nil, errors.New("it names no metric")
	case !p.named:
		return nil, errors.New("it names no column")
	}
	return e, nil
}

func (p *parser) sum() (Expr, error)     { return p.chain("+-", p.product) }
func (p *parser) product() (Expr, error) { return p.chain("*/", p.factor) }

func (p *parser) chain(ops string, operand func() (Expr, error)) (Expr, error) {
	x, err := operand()
	for err == nil && p.rest != "" && strings.IndexByte(ops, p.rest[0]) >= 0 {
		b := Binary{Op: p.rest[0], X: x}
		p.skip(1)
		b.Y, err = operand()
		x = b
	}
	return x, err
}

var number = regexp.MustCompile(`^(\d{1,30}(\.\d{0,30})?|\.\d{1,30})([eE][+-]?\d{1,2})?`)

func (p *parser) factor() (Expr, error) {
	if p.depth++; p.depth > MaxExprDepth {
		return nil, fmt.Errorf("it nests deeper than the limit of %d", MaxExprDepth)
	}
	defer func() { p.depth-- }()

	if p.take("-") {
		x, err := p.factor()
		return Negation{x}, err
	}
	if p.take("(") {
		x, err := p.sum()
		if err == nil && !p.take(")") {
			err = p.expected(`")"`)
		}
		return x, err
	}
	if n := number.FindString(p.rest); n != "" {
		p.skip(len(n))
		return Number(n), nil
	}
	name, ok := p.name()
	if !ok {
		return nil, p.expected("a name or a number")
	}
	if p.take("(") {
		return p.call(Func(strings.ToLower(name)))
	}
	p.named = true
	return Name(name), nil
}

var usage = map[Func]string{
	Prior:    "prior(m) or prior(m, 1, year)",
	Running:  "running(m) or running(m, year)",
	Trailing: "trailing(m, 7, day)",
	Total:    "total(m)",
}

func (p *parser) call(f Func) (Expr, error) {
	if !p.formula {
		return nil, errors.New("an expression has columns, numbers, + - * / and parentheses, and no functions")
	}
	if usage[f] == "" {
		return nil, fmt.Errorf("there is no function %q: use prior, running, trailing or total", text.Clip(string(f), 40))
	}
	x, err := p.sum()
	if err != nil {
		return nil, err
	}
	c, ok := Call{Func: f, X: x}, f != Trailing
	if p.take(",") {
		ok = f != Total && (f == Running || p.periods(&c.N) && p.take(",")) && p.unit(&c.Unit)
	}
	if !ok || !p.take(")") {
		return nil, fmt.Errorf("write %s; a length is 1 to %d of hour, day, week, month, quarter or year", usage[f], MaxPeriods)
	}
	return c, nil
}

func (p *parser) periods(n *int) bool {
	digits := number.FindString(p.rest)
	p.skip(len(digits))
	*n, _ = strconv.Atoi(digits) // a fraction gives 0, and an overflow the largest int
	return *n >= 1 && *n <= MaxPeriods
}

// unit reads a grain, which people also write in the plural or in quotes.
func (p *parser) unit(g *Grain) bool {
	quoted := p.take("'")
	name, _ := p.name()
	*g = Grain(strings.TrimSuffix(strings.ToLower(name), "s"))
	return slices.Contains(Grains, *g) && (!quoted || p.take("'"))
}

func (p *parser) name() (string, bool) {
	name, rest, err := catalog.CutIdentifier(p.rest)
	if err != nil {
		return "", false
	}
	p.skip(len(p.rest) - len(rest))
	return name, true
}

func (p *parser) take(token string) bool {
	found := strings.HasPrefix(p.rest, token)
	if found {
		p.skip(len(token))
	}
	return found
}

func (p *parser) skip(n int) { p.rest = strings.TrimSpace(p.rest[n:]) }

func (p *parser) expected(what string) error {
	if p.rest == "" {
		return fmt.Errorf("expected %s at the end", what)
	}
	return fmt.Errorf("expected %s at %q", what, text.Clip(p.rest, 20))
}
