package oracle

import (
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
}

func (c caseless) folded() string { return strings.ToLower(c.text) }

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
		c.pool = each(c.pool, func(v value) value { return caseless{v.(string), c.sqlType == citext} })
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
	return spell(v, textKind), part
}

// matches reports whether the join pairs two values of one pair of its keys.
func (j *join) matches(a, b *column, x, y value) bool {
	if a.kind != textKind || x == nil || y == nil {
		return equal(x, y)
	}
	if a.sqlType == citext && b.sqlType == citext || j.collation(a) == caselessCollation {
		return strings.EqualFold(spell(x, textKind), spell(y, textKind))
	}
	return spell(x, textKind) == spell(y, textKind)
}

// collation returns that by which one of the join's keys is compared: the referenced side's.
func (j *join) collation(key *column) string {
	i := max(slices.Index(j.from, key), slices.Index(j.to, key))
	source, target := j.from[i].collation(), j.to[i].collation()
	uniqueSource, uniqueTarget := j.source.table.provesUnique(j.from), j.target.table.provesUnique(j.to)
	switch {
	case uniqueTarget && !uniqueSource, !uniqueSource && j.cardinality == "many_to_one":
		return target
	case uniqueSource && !uniqueTarget, !uniqueTarget && j.cardinality == "one_to_many", target == "":
		return source
	}
	return target
}

// matchedOnce returns those of one side's keys in which the join cannot match two values
// that the column itself tells apart.
func (j *join) matchedOnce(keys []*column) []*column {
	return slices.DeleteFunc(slices.Clone(keys), func(c *column) bool {
		return j.collation(c) == caselessCollation && c.collation() != caselessCollation
	})
}

// spelledAlike reports whether two rows have the very same caseless texts.
func spelledAlike(a, b row) bool {
	for c, v := range a {
		if text, ok := v.(caseless); ok && b[c] != text {
			return false
		}
	}
	return true
}

var caselessWord = regexp.MustCompile(`^(?i)([ab]{1,2}|k\d+)$`)

// sameCaseless reports whether two sessions may have picked different spellings of one value.
func sameCaseless(a, b string) bool { return caselessWord.MatchString(a) && strings.EqualFold(a, b) }
