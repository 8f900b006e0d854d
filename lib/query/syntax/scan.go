package syntax

import (
	"fmt"
	"regexp"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
)

// A scanner hands out the tokens of a text. After the first error it has no
// more, so the parser need not test for errors as it goes.
type scanner struct {
	rest string
	// sql is set for text that was written for Postgres, which folds bare names
	// to lower case and may have comments.
	sql bool
	err error
}

var (
	numberToken  = regexp.MustCompile(`^(\d{1,30}(\.\d{0,30})?|\.\d{1,30})([eE][+-]?\d{1,2})?`)
	stringToken  = regexp.MustCompile(`^'([^']|'')*'`)
	commentToken = regexp.MustCompile(`^(?s:--[^\n]*|/\*.*?\*/)`)
)

// skip moves past n bytes, and any space after them.
func (s *scanner) skip(n int) {
	s.rest = strings.TrimSpace(s.rest[n:])
	if s.sql {
		if comment := commentToken.FindString(s.rest); comment != "" {
			s.skip(len(comment))
		}
	}
}

func (s *scanner) fail(format string, a ...any) {
	if s.err == nil {
		s.rest, s.err = "", fmt.Errorf(format, a...)
	}
}

func (s *scanner) expected(what string) {
	if s.rest == "" {
		s.fail("expected %s at the end", what)
	}
	s.fail("expected %s at %q", what, text.Clip(s.rest, 20))
}

// sign takes the first of the signs that comes next, and returns it or "".
func (s *scanner) sign(signs ...string) string {
	for _, sign := range signs {
		if strings.HasPrefix(s.rest, sign) {
			s.skip(len(sign))
			return sign
		}
	}
	return ""
}

func (s *scanner) needSign(sign string) {
	if s.sign(sign) == "" {
		s.expected(`"` + sign + `"`)
	}
}

// keywords takes the words if they all come next, bare and in any letter case.
func (s *scanner) keywords(words ...string) bool {
	ahead := *s
	for _, word := range words {
		if len(ahead.rest) < len(word) || !strings.EqualFold(ahead.rest[:len(word)], word) {
			return false
		}
		if name, _ := ahead.identifier(); len(name) != len(word) {
			return false
		}
	}
	*s = ahead
	return true
}

func (s *scanner) needKeyword(word string) {
	if !s.keywords(word) {
		s.expected(`"` + word + `"`)
	}
}

// identifier takes a bare or double-quoted name. It returns "" if none comes next.
func (s *scanner) identifier() (name string, quoted bool) {
	name, rest, err := catalog.CutIdentifier(s.rest)
	if err != nil {
		return "", false
	}
	quoted = s.rest[0] == '"'
	s.skip(len(s.rest) - len(rest))
	if s.sql && !quoted {
		name = strings.Map(lowerASCII, name)
	}
	return name, quoted
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

// literal takes a number or a string. It returns nil if neither comes next.
func (s *scanner) literal() *Literal {
	if !strings.HasPrefix(s.rest, "'") {
		number := numberToken.FindString(s.rest)
		if number == "" {
			return nil
		}
		s.skip(len(number))
		return &Literal{Text: number}
	}
	quoted := stringToken.FindString(s.rest)
	if quoted == "" {
		s.fail("a single quote is not closed")
		return nil
	}
	s.skip(len(quoted))
	return &Literal{Text: strings.ReplaceAll(quoted[1:len(quoted)-1], "''", "'"), IsString: true}
}
