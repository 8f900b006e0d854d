package sqlparse

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
)

func isString(t ast.Token) bool {
	return t == ast.Token_SCONST || t == ast.Token_USCONST || t == ast.Token_BCONST || t == ast.Token_XCONST
}

func isNumber(t ast.Token) bool { return t == ast.Token_ICONST || t == ast.Token_FCONST }

// rewrite prints the tokens on one line, each as spell returns it.
func rewrite(sql string, tokens []*ast.ScanToken, spell func(i int, text string) string) string {
	var b strings.Builder
	var end int32
	for i, t := range tokens {
		if t.Token == ';' {
			continue
		}
		if t.Start > end && b.Len() > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(spell(i, sql[t.Start:t.End]))
		end = t.End
	}
	return b.String()
}

// Bare returns the statement on one line, without comments, and with a new
// parameter in place of each literal.
func (s *Select) Bare() string {
	last := 0
	for _, t := range s.tokens {
		if t.Token == ast.Token_PARAM {
			n, _ := strconv.Atoi(s.sql[t.Start+1 : t.End]) // the scanner admits only digits
			last = max(last, n)
		}
	}
	structural := s.structuralNumbers()
	return rewrite(s.sql, s.tokens, func(i int, text string) string {
		t := s.tokens[i]
		if !isString(t.Token) && (!isNumber(t.Token) || structural[t.Start]) {
			return text
		}
		last++
		if i > 0 && s.tokens[i-1].End == t.Start && s.tokens[i-1].Token >= ast.Token_IDENT {
			return " $" + strconv.Itoa(last) // or date'2024-01-01' would become one word
		}
		return "$" + strconv.Itoa(last)
	})
}

// structuralNumbers finds the numbers that are not values: GROUP BY 1,
// ORDER BY 2, numeric(10, 2).
func (s *Select) structuralNumbers() map[int32]bool {
	offsets := map[int32]bool{}
	add := func(nodes []*ast.Node) {
		for _, n := range nodes {
			if by := n.GetSortBy(); by != nil {
				n = by.Node
			}
			if c := n.GetAConst(); c.GetIval() != nil {
				offsets[c.Location] = true
			}
		}
	}
	visit := func(node any) bool {
		switch n := node.(type) {
		case *ast.SelectStmt:
			add(slices.Concat(n.GroupClause, n.SortClause, n.DistinctClause))
		case *ast.TypeName:
			add(n.Typmods)
		}
		return true
	}
	visit(s.tree)
	walk(s.tree, visit)
	return offsets
}

// A Literal is a constant in an expression that Postgres printed.
type Literal struct {
	// Value is the text between the quotes, or the digits of a number.
	Value string
	// Type is the last word of the name that the literal is cast to, if any:
	// "regclass", or "mood" for public.mood.
	Type string
}

// Mask is what stands in place of a literal.
const Mask = "'…'"

// MaskLiterals returns the expression with [Mask] for each literal that keep
// does not accept. If the text cannot be read, all of it is masked.
func MaskLiterals(expr string, keep func(Literal) bool) string {
	if !strings.ContainsAny(expr, "'$0123456789") {
		return expr
	}
	tokens, err := scan(expr)
	if err != nil {
		return Mask
	}
	return rewrite(expr, tokens, func(i int, text string) string {
		if t := tokens[i].Token; !isString(t) && !isNumber(t) {
			return text
		}
		value := strings.TrimSuffix(strings.TrimPrefix(text, "'"), "'")
		if keep(Literal{strings.ReplaceAll(value, "''", "'"), castType(expr, tokens[i+1:])}) {
			return text
		}
		return Mask
	})
}

func castType(sql string, after []*ast.ScanToken) string {
	if len(after) < 2 || after[0].Token != ast.Token_TYPECAST {
		return ""
	}
	name := after[1]
	if len(after) > 3 && after[2].Token == '.' {
		name = after[3]
	}
	return strings.Trim(sql[name.Start:name.End], `"`)
}
