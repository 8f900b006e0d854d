package defs

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"sb/lib/query/syntax"
)

var (
	quotedText = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	comment    = regexp.MustCompile(`#|--|/\*`)
)

// readExpression reads a condition, a formula or the like. Whether its names exist is for
// package model to say.
func readExpression(v value) string {
	s, ok := v.word()
	if !ok {
		return ""
	}
	if isCut(v.node) {
		v.failf(`YAML takes all that follows " #" for a comment: put the whole expression in double quotes, or on the next line after ">"`)
		return ""
	}
	_, err := syntax.Parse(s)
	switch bare := quotedText.ReplaceAllString(s, ""); {
	case err == nil:
	case comment.MatchString(bare):
		v.failf("%v (an expression can hold no comment: write it on a line above the key)", err)
	case strings.ContainsAny(bare, "‘’“”"):
		v.failf("%v (use straight quotes)", err)
	default:
		v.failf("%v", err)
	}
	return strings.TrimSpace(s)
}

// isCut reports whether what YAML took for a comment is the rest of an expression: it begins
// within quotes, or with Postgres's operator #>.
func isCut(n *yaml.Node) bool {
	isInQuotes := strings.ContainsAny(quotedText.ReplaceAllString(n.Value, ""), `'"`)
	return n.Style == 0 && n.LineComment != "" && (isInQuotes || strings.HasPrefix(n.LineComment, "#>"))
}
