package dbt

import (
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/query/syntax"
)

// A precedence says how tightly an operator binds.
type precedence int

const (
	disjunction precedence = iota
	conjunction
	negation
	test
	comparison
	concatenation
	sum
	product
	power
	zoned
	negative
	atom
)

var infixes = map[string]precedence{
	syntax.Or: disjunction, syntax.And: conjunction, syntax.IsDistinct: test,
	"=": comparison, "<>": comparison, "<": comparison, "<=": comparison, ">": comparison, ">=": comparison, syntax.Like: comparison, syntax.ILike: comparison,
	"||": concatenation, "->": concatenation, "->>": concatenation, "~": concatenation, "~*": concatenation,
	"+": sum, "-": sum, "*": product, "/": product, "%": product, "^": power, syntax.AtTimeZone: zoned,
}

// within returns the term's text as an operand that must bind at least so tightly.
func (t term) within(level precedence) string {
	if t.level < level {
		return "(" + t.text + ")"
	}
	return t.text
}

func list(terms []term) string {
	var texts []string
	for _, t := range terms {
		texts = append(texts, t.text)
	}
	return strings.Join(texts, ", ")
}

// writeCall returns the text of a call, with no more parentheses than it needs.
func writeCall(function string, args []term) term {
	if level, ok := infixes[function]; ok && len(args) > 1 {
		text := args[0].within(level)
		if level == comparison || level == test { // which do not chain
			text = args[0].within(concatenation)
		}
		for _, arg := range args[1:] {
			text += " " + function + " " + arg.within(level+1)
		}
		return term{text: text, level: level}
	}
	write := func(level precedence, parts ...string) term { return term{text: strings.Join(parts, ""), level: level} }
	switch n := len(args); {
	case function == syntax.Not && n == 1:
		return write(negation, "not ", args[0].within(atom))
	case function == syntax.Negate:
		return write(negative, "-", args[0].within(atom))
	case function == syntax.IsNull, function == syntax.IsTrue, function == syntax.IsFalse:
		return write(test, args[0].within(concatenation), " ", function)
	case function == syntax.In && n > 1:
		return write(comparison, args[0].within(concatenation), " in (", list(args[1:]), ")")
	case function == syntax.Any:
		return write(comparison, args[0].within(concatenation), " = any(", args[1].text, ")")
	case function == syntax.Between && n == 3:
		return write(comparison, args[0].within(concatenation), " between ", args[1].within(concatenation), " and ", args[2].within(concatenation))
	case function == syntax.Case:
		return write(atom, "case", branches(args))
	case function == syntax.CaseOf:
		return write(atom, "case ", args[0].within(atom), branches(args[1:]))
	case function == "extract":
		return write(atom, "extract(", args[0].text, " from ", args[1].text, ")")
	case function == "position":
		return write(atom, "position(", args[0].within(concatenation), " in ", args[1].text, ")")
	}
	return write(atom, function, "(", list(args), ")")
}

func branches(args []term) (text string) {
	for pair := range slices.Chunk(args, 2) {
		if len(pair) == 2 {
			text += " when " + pair[0].text + " then " + pair[1].text
		} else {
			text += " else " + pair[0].text
		}
	}
	return text + " end"
}

func writeCast(x term, to string, modifiers []string) term {
	switch {
	case modifiers != nil:
		to += "(" + strings.Join(modifiers, ", ") + ")"
	case x.isQuoted():
		return term{text: to + " " + x.text, level: atom}
	}
	return term{text: x.within(atom) + "::" + to, level: atom}
}

// spell writes a name, in quotes if the grammar could take it for a word of its own.
func spell(parts ...string) string {
	name := &syntax.Name{Parts: parts}
	if syntax.Keyword(name) != "" || slices.Contains([]string{"not", "case", "when", "distinct", "leading", "trailing", "both", "from"}, strings.ToLower(syntax.Word(name))) {
		return catalog.Quote(parts[0])
	}
	return name.String()
}
