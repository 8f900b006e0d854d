package sqlparse

import (
	"errors"
	"slices"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"
)

// The limits of a text. The parser has none of its own.
const (
	maxBytes  = 1 << 20
	maxTokens = 100_000 // a run of operators takes stack as nesting does
	maxDepth  = 100     // of parentheses, brackets and CASE
	// maxRereads bounds backtracking, as an average over the tokens.
	maxRereads = 50
)

var errLimit = errors.New("the SQL is too long or too deeply nested")

// scan returns the tokens of a text that is safe to parse, without its comments.
func scan(sql string) ([]*ast.ScanToken, error) {
	if len(sql) > maxBytes {
		return nil, errLimit
	}
	scanned, err := oliphant.Scan(sql)
	if err != nil {
		return nil, errSyntax
	}
	tokens := slices.DeleteFunc(scanned.Tokens, func(t *ast.ScanToken) bool {
		return t.Token == ast.Token_SQL_COMMENT || t.Token == ast.Token_C_COMMENT
	})
	if len(tokens) > maxTokens {
		return nil, errLimit
	}
	reads, budget := []int{1}, maxRereads*len(tokens) // how often a token is read, at each open level
	for i, t := range tokens {
		current := reads[len(reads)-1]
		switch t.Token {
		case '(', '[', ast.Token_CASE:
			reads = append(reads, current*parseAttempts(tokens[:i], tokens[i+1:]))
		case ')', ']', ast.Token_END_P:
			reads = reads[:max(len(reads)-1, 1)]
		}
		budget -= current
		if budget < 0 || len(reads) > maxDepth+1 {
			return nil, errLimit
		}
	}
	return tokens, nil
}

// parseAttempts returns how many times the parser may go through what one
// parenthesis holds. It tries both forms of a few functions, and tries each
// parenthesis before a subquery as that subquery's own. Nested, these multiply.
func parseAttempts(before, after []*ast.ScanToken) int {
	n := 1
	if len(after) > 0 && slices.Contains(beginsQuery, after[0].Token) {
		for ; len(before) > 0 && before[len(before)-1].Token == '('; before = before[:len(before)-1] {
			n++
		}
	} else if len(before) > 0 && slices.Contains(hasTwoForms, before[len(before)-1].Token) {
		n++
	}
	return n
}

var (
	beginsQuery = []ast.Token{ast.Token_SELECT, ast.Token_VALUES, ast.Token_TABLE, ast.Token_WITH}
	hasTwoForms = []ast.Token{ast.Token_SUBSTRING, ast.Token_OVERLAY, ast.Token_JSON_OBJECT}
)
