package syntax

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"sb/lib/catalog"
)

// A scanner hands out the tokens of a text. After the first error it has no
// more, so the parser need not test for errors as it goes.
type scanner struct {
	rest string
	// length is that of the whole text, and end where the last token ended.
	length, end int
	// sql is set for text that was written for Postgres, which folds bare names
	// to lower case and may have comments.
	sql bool
	err *Error
}

var (
	numberToken  = regexp.MustCompile(`^(\d{1,30}(\.\d{0,30})?|\.\d{1,30})([eE][+-]?\d{1,3})?`)
	stringToken  = regexp.MustCompile(`^'([^']|'')*'`)
	commentToken = regexp.MustCompile(`^(?s:--[^\n]*|/\*.*?\*/)`)
)

// skip moves past n bytes, and any space after them.
func (s *scanner) skip(n int) {
	s.end = s.start() + n
	for more := true; more; more = n > 0 {
		s.rest, n = strings.TrimLeftFunc(s.rest[n:], unicode.IsSpace), 0
		if s.sql {
			n = len(commentToken.FindString(s.rest))
		}
	}
	if strings.HasPrefix(s.rest, "-- ") || strings.HasPrefix(s.rest, "/*") {
		s.fail("an expression holds no comment")
	}
}

// start returns where the next token begins.
func (s *scanner) start() int { return s.length - len(s.rest) }

func (s *scanner) fail(format string, a ...any) {
	if s.err == nil {
		s.rest, s.err = "", &Error{Span{s.start(), s.length}, fmt.Errorf(format, a...)}
	}
}

func (s *scanner) expected(what string) {
	if s.rest == "" {
		s.fail("expected %s at the end", what)
	}
	s.fail("expected %s at %q", what, Excerpt(s.rest, 20))
}

// sign takes the first of the signs that comes next, and returns it or "".
func (s *scanner) sign(signs ...string) string {
	for _, sign := range signs {
		if strings.HasPrefix(s.rest, sign) && (sign != "-" || !strings.HasPrefix(s.rest, "->")) {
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

// keywordBefore takes a word and a sign, if both come next.
func (s *scanner) keywordBefore(word, sign string) bool {
	ahead := *s
	if !ahead.keywords(word) || ahead.sign(sign) == "" {
		return false
	}
	*s = ahead
	return true
}

func (s *scanner) needKeyword(words ...string) {
	if !s.keywords(words...) {
		s.expected(`"` + strings.Join(words, " ") + `"`)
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
	start := s.start()
	if s.rest == "" || strings.IndexByte("'.0123456789", s.rest[0]) < 0 {
		return nil
	}
	if s.rest[0] != '\'' {
		number := numberToken.FindString(s.rest)
		if number == "" {
			return nil
		}
		s.skip(len(number))
		return &Literal{Span: Span{start, s.end}, Text: number}
	}
	quoted := stringToken.FindString(s.rest)
	if quoted == "" {
		s.fail("a single quote is not closed")
		return nil
	}
	s.skip(len(quoted))
	return &Literal{Span{start, s.end}, strings.ReplaceAll(quoted[1:len(quoted)-1], "''", "'"), true}
}

// Quote writes a text as a literal.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
