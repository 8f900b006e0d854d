package oracle

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// textTypesSQL puts citext, and a collation that ignores letter case, outside the search path.
const textTypesSQL = `CREATE SCHEMA ext; CREATE EXTENSION citext SCHEMA ext;
CREATE COLLATION ext.caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)`

const (
	citext            = "ext.citext"
	caselessCollation = "ext.caseless"
)

// A caseless is text that equals its other spellings: citext, or text under that collation.
type caseless struct {
	text   string
	citext bool
	// anySpelling is set where Postgres has picked one of several that are equal.
	anySpelling bool
}

func (c caseless) folded() string { return strings.ToLower(c.text) }

var alphanumeric = regexp.MustCompile(`^[a-z0-9]*$`)

func (c caseless) compare(other caseless) int {
	a, b := c.folded(), other.folded()
	if !c.citext && a != b && !alphanumeric.MatchString(a+b) {
		panic(undecided("a collation orders signs"))
	}
	return strings.Compare(a, b)
}

// anySpelling marks a value that stands for all that equal it.
func anySpelling(v value) value {
	if c, ok := v.(caseless); ok {
		c.anySpelling = true
		return c
	}
	return v
}

// A padded is a char(n), in which spaces at the end do not count.
type padded string

const paddedType = "char(4)"

func (c *column) isPadded() bool { return c.sqlType == paddedType }

// textOf returns a value as a function of text sees it.
func textOf(v value) string {
	switch v := v.(type) {
	case padded:
		return strings.TrimRight(string(v), " ")
	case caseless:
		if v.anySpelling {
			panic(undecided("the spelling of a caseless text matters"))
		}
	}
	return spell(v, textKind)
}

// asText is like textOf, and leaves NULL and caseless text as they are.
func asText(v value) value {
	if _, isCaseless := v.(caseless); isCaseless || v == nil {
		return v
	}
	return textOf(v)
}

// pad gives a key of a padded world its type, and spaces at the end of some values.
func (b *builder) pad(c *column) {
	if !b.padded {
		return
	}
	c.sqlType = pick(b.dice, paddedType, "varchar(5)", "varchar(5)")
	c.pool = each(c.pool, func(v value) value {
		text := strings.TrimSpace(textOf(v))
		if c.isPadded() {
			return padded(fmt.Sprintf("%-4s", text))
		}
		return text + pick(b.dice, "", "", " ", "  ")
	})
}

// collate gives a text column of a collated world one of the ways to compare it.
func (b *builder) collate(c *column) {
	if !b.collated {
		return
	}
	c.sqlType = pick(b.dice, "text", `text COLLATE "C"`, `varchar(9) COLLATE "POSIX"`, "text COLLATE "+caselessCollation, "text COLLATE "+caselessCollation, citext, citext)
	if b.id.sqlType == citext && b.chance(50) {
		c.sqlType = citext
	}
	if c.sqlType == citext || c.collation() == caselessCollation {
		c.pool = each(c.pool, func(v value) value { return caseless{text: v.(string), citext: c.sqlType == citext} })
	}
}

// collation returns that of the column, or "" for the default.
func (c *column) collation() string {
	_, name, _ := strings.Cut(c.sqlType, " COLLATE ")
	return name
}

// forMatching returns a text and a part of one as contains and starts_with see them. Only
// citext's own operators ignore letter case.
func forMatching(v value, part string) (string, string) {
	if c, ok := v.(caseless); ok && c.citext {
		return c.folded(), strings.ToLower(part)
	}
	if p, ok := v.(padded); ok {
		return string(p), part
	}
	return textOf(v), part
}

// matches reports whether two values are equal as one pair of the join's keys compares them.
func (j *join) matches(pair int, x, y value) bool {
	if j.from[pair].kind != textKind || x == nil || y == nil {
		return equal(x, y)
	}
	a, b := textOf(x), textOf(y)
	switch j.comparison(pair) {
	case citextText, caselessText:
		return strings.EqualFold(a, b)
	case paddedText:
		return strings.TrimRight(a, " ") == strings.TrimRight(b, " ")
	}
	return a == b
}

// comparison returns how one pair of the join's keys is compared: as the referenced side is.
func (j *join) comparison(pair int) textType {
	source, target := j.from[pair].valueType(), j.to[pair].valueType()
	if source == target {
		return source.textType
	}
	referenced := cmp.Or(target.asText().textType, source.asText().textType)
	uniqueSource, uniqueTarget := j.source.table.provesUnique(j.from), j.target.table.provesUnique(j.to)
	switch {
	case uniqueTarget && !uniqueSource, !uniqueSource && j.cardinality == "many_to_one":
		referenced = target.textType
	case uniqueSource && !uniqueTarget, !uniqueTarget && j.cardinality == "one_to_many":
		referenced = source.textType
	}
	if referenced == citextText { // which takes two
		return defaultText
	}
	return referenced
}

// matchedOnce returns those of one side's keys in which the join cannot match two values
// that the column itself tells apart.
func (j *join) matchedOnce(keys []*column) []*column {
	return keep(keys, func(c *column) bool {
		by := j.comparison(slices.Index(keys, c))
		return by != caselessText && by != paddedText || by == c.valueType().textType
	})
}

// spelledAlike reports whether two rows have the very same caseless texts.
func spelledAlike(a, b row) bool {
	for c, v := range a {
		if text, ok := v.(caseless); ok && c.computed == nil && b[c] != text {
			return false
		}
	}
	return true
}

var caselessWord = regexp.MustCompile(`^(?i)([ab]{1,2}|k\d+)$`)

// sameCaseless reports whether two sessions may have picked different spellings of one value.
func sameCaseless(a, b string) bool { return caselessWord.MatchString(a) && strings.EqualFold(a, b) }
