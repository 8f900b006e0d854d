package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The limits of [Filter.Search] and [Filter.Caller] together.
const (
	maxSearchWords = 16
	maxSearchBytes = 1000
)

// ErrLongSearch is the error for a search that is past its limits.
var ErrLongSearch = fmt.Errorf("a search has at most %d words and %d bytes", maxSearchWords, maxSearchBytes)

// A scope is the part of a row in which a word is looked for.
type scope struct {
	columns []int
	texts   func(Row) []string
}

var (
	subjectScope = scope{
		[]int{colTool, colRefusalReason, colErrorKind, colAnchor, colCategories, colLinkID, colColumns, colArguments},
		func(r Row) []string {
			return append([]string{r.Tool, string(r.ErrorKind.Value), r.Anchor.Value, r.Categories, r.LinkID.Value, r.Arguments.Summary()}, r.Columns...)
		},
	}
	callerScope = scope{
		[]int{colCaller, colPerson, colRole},
		func(r Row) []string { return []string{r.Caller.Value, r.Person.Value, r.Role.Value, r.Tenant.Value} },
	}
)

// A word is one that a row must have.
type word struct {
	scope
	text    string
	pattern *regexp.Regexp
}

func searchWords(f Filter) ([]word, error) {
	if len(f.Search)+len(f.Caller) > maxSearchBytes || len(strings.Fields(f.Search+" "+f.Caller)) > maxSearchWords {
		return nil, ErrLongSearch
	}
	return slices.Concat(subjectScope.words(f.Search), callerScope.words(f.Caller)), nil
}

// fold leaves out what makes no difference to a search.
func fold(s string) string { return strings.ReplaceAll(strings.ToLower(s), `"`, "") }

func (s scope) words(search string) (words []word) {
	const notInName = `[^\pL\pN_]`
	for text := range strings.FieldsSeq(fold(clip(search, maxSearchBytes))) {
		pattern := regexp.QuoteMeta(text)
		if strings.Index(text, ".") > 0 {
			pattern = "(^|" + notInName + ")" + pattern
		}
		if strings.Contains(text, ".") && !strings.HasSuffix(text, ".") {
			pattern += "($|" + notInName + ")"
		}
		words = append(words, word{s, text, regexp.MustCompile(pattern)})
	}
	return words
}

func (w word) isIn(row Row) bool {
	return slices.ContainsFunc(w.texts(row), func(text string) bool { return w.pattern.MatchString(fold(text)) })
}

var notPlain = regexp.MustCompile(`[^a-z0-9_]+`)

// likePattern matches all that has the word, and some more. It keeps only the characters that JSON
// leaves alone, and that every database folds alike.
func (w word) likePattern() string { return "%" + notPlain.ReplaceAllString(w.text, "%") + "%" }

// condition holds for the rows that may have the word, whose [word.likePattern] is the given parameter.
func (w word) condition(format Format, param int) string {
	var tests []string
	for _, col := range w.columns {
		if col >= format.Columns {
			continue
		}
		tests = append(tests, fmt.Sprintf("%s %s $%d", columnNames[col], format.likeOperator(), param))
		if col == colArguments { // where a client may have escaped even a plain letter
			tests = append(tests, "arguments LIKE '%u00%'")
		}
	}
	return "(" + strings.Join(tests, " OR ") + ")"
}
