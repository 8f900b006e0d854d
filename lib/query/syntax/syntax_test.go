package syntax

import (
	"strings"
	"testing"

	"sb/lib/catalog"
)

// write spells a tree with each call as function[arguments].
func write(n Node) string {
	var parts []string
	for _, operand := range n.Operands() {
		parts = append(parts, write(operand))
	}
	switch n := n.(type) {
	case *Name:
		for _, part := range n.Parts {
			parts = append(parts, catalog.Spell(part))
		}
		return strings.Join(parts, ".")
	case *Literal:
		if n.IsString {
			return "<" + n.Text + ">"
		}
		return n.Text
	case *Cast:
		return parts[0] + "::" + n.Type + strings.Join(n.Modifiers, ",")
	}
	call := n.(*Call)
	if call.Distinct {
		return call.Func + " distinct[" + strings.Join(parts, " ") + "]"
	}
	return call.Func + "[" + strings.Join(parts, " ") + "]"
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		`a - b - c / d * --e`:                          `-[-[a b] *[/[c d] unary -[unary -[e]]]]`,
		`-"unit price" * (Qty - 1.5e3) / .5`:           `/[*[unary -["unit price"] -[Qty 1.5e3]] .5]`,
		`a or b AND not c = 1 and d`:                   `or[a and[b not[=[c 1]] d]]`,
		`order.total + 1 not between 2 and 3 and x`:    `and[not[between[+[order.total 1] 2 3]] x]`,
		`a != 'it''s' is not true`:                     `not[is true[<>[a <it's>]]]`,
		`a not in (1, 'b') or a || b ilike 'c%'`:       `or[not[in[a 1 <b>]] ilike[||[a b] <c%>]]`,
		`a is distinct from b`:                         `is distinct from[a b]`,
		`case a when 1 then b else c end`:              `case of[a 1 b c]`,
		`CASE WHEN a THEN b WHEN c THEN d END`:         `case[a b c d]`,
		`-a::double precision + cast(b as DECIMAL(9))`: `+[unary -[a::float8] b::numeric9]`,
		`date '2026-01-01'`:                            `<2026-01-01>::date`,
		`COUNT(distinct a) / now()`:                    `/[count distinct[a] now[]]`,
		`end - case * not / in + count(distinct)`:      `+[-[end /[*[case not] in]] count[distinct]]`,
		`notes + android + order.is`:                   `+[+[notes android] order.is]`,
	} {
		n, err := Parse(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := write(n); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestItemsOrdersAndLets(t *testing.T) {
	items, err := ParseItems(`rank() over (partition by a order by b desc rows between 2 preceding and current row) as "My place", order.*`)
	if err != nil || len(items) != 2 || items[0].Alias != "My place" || !items[1].X.(*Name).Star {
		t.Fatalf("got %+v, %v", items, err)
	}
	if over := items[0].X.(*Call).Over; len(over.Partition) != 1 || !over.Order[0].Descending || over.Frame.Start.Side != Preceding || over.Frame.End.Side != CurrentRow {
		t.Errorf("got %+v", over)
	}
	orders, err := ParseOrders("a desc nulls first, b + 1")
	if err != nil || len(orders) != 2 || !orders[0].Descending || !orders[0].NullsFirst || orders[1].Descending {
		t.Errorf("got %+v, %v", orders, err)
	}
	let, err := ParseLet("user.loyal = exists(order as o where o.total = 1)")
	if err != nil || let.Name.String() != "user.loyal" || let.X.(*Exists).Alias != "o" || write(let.X.(*Exists).Where) != "=[o.total 1]" {
		t.Errorf("got %+v, %v", let, err)
	}
}

func TestParseSQLReadsAsPostgresDoes(t *testing.T) {
	n, err := ParseSQL("/* net */ Price --\"Tax\"\n + \"Fee\" -- last")
	if err != nil || write(n) != "+[price Fee]" {
		t.Errorf("got %v, %v", n, err)
	}
}

func TestErrorsSayWhatWasExpected(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "expected a name or a number at the end",
		"a; DROP":                  `expected one of the operators, such as + or -, at "; DROP"`,
		"(a":                       `expected ")" at the end`,
		"a = 'b":                   "a single quote is not closed",
		"total -- less tax":        "an expression holds no comment",
		"a is 3":                   `expected null, true, false or distinct from at "3"`,
		"case when a then b":       `expected "end" at the end`,
		"a::(":                     `expected a type at "("`,
		strings.Repeat("(", 99):    "it nests deeper than the limit of 16",
		strings.Repeat("not ", 99): "it nests deeper than the limit of 16",
		strings.Repeat("a+", 9999): "it is over the limit of 10000 bytes",
	} {
		if _, err := Parse(text); err == nil || err.Error() != want {
			t.Errorf("%.30s: got %v, want %s", text, err, want)
		}
	}
}
