package defs

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model/semantic"
)

// version is the version of the grammar.
const version = "1"

func checkVersion(o object) {
	if o.lacks("version") {
		o.failf(`the line "version: %s" is missing`, version)
	}
	v := o.get("version")
	if s, ok := v.scalar(); ok && s != version {
		v.failf("%q is unknown: this release of sb reads version %s", text.Clip(s, 20), version)
	}
}

func readHeader(o object) semantic.Header {
	checkVersion(o)
	h := semantic.Header{Name: readName(o.need("name")), Description: readDescription(o.get("description"))}
	h.Origin = cmp.Or(oneOf(o.get("origin"), semantic.Manual, semantic.Suggested, semantic.DBTImport), semantic.Manual)
	h.Inference = cmp.Or(oneOf(o.get("inference_method"), semantic.ManuallyAuthored, semantic.FromConstraint,
		semantic.FromDBT, semantic.FromLLM, semantic.FromQueryLog, semantic.FromNames), defaultInference(h.Origin))
	return h
}

func defaultInference(origin semantic.Origin) semantic.Inference {
	if origin == semantic.DBTImport {
		return semantic.FromDBT
	}
	return semantic.ManuallyAuthored
}

// ValidName reports whether an entity, join or metric may be called so.
func ValidName(name string) bool { return len(name) <= MaxNameBytes && catalog.Spell(name) == name }

func readName(v value) string {
	name, ok := v.word()
	if ok && !ValidName(name) {
		v.failf("%q is not a name: use letters, digits and _, not a digit first, and at most %d bytes", text.Clip(name, 80), MaxNameBytes)
		return ""
	}
	return name
}

func readDescription(v value) string {
	s, _ := v.scalar()
	s = strings.TrimSpace(s)
	if utf8.RuneCountInString(s) > MaxDescription {
		v.failf("it is over the limit of %d characters", MaxDescription)
	}
	return s
}

// unquote takes the double quotes off a column's name, if it has any.
func unquote(s string) string {
	if name, rest, err := catalog.CutIdentifier(s); err == nil && rest == "" {
		return name
	}
	return s
}

func readColumn(v value) string { return unquote(readSpelling(v)) }

func readSpelling(v value) string {
	s, ok := v.word()
	if ok && len(s) > catalog.MaxNameLength {
		v.failf("a name has at most %d bytes", catalog.MaxNameLength)
	}
	return s
}

func readColumns(items []value) []string {
	var columns []string
	seen := map[string]bool{}
	for _, item := range items {
		column := readColumn(item)
		if seen[column] {
			item.failf("the column is listed twice")
		}
		seen[column], columns = column != "", append(columns, column)
	}
	return columns
}

// readRef reads owner.column, or a column of the given owner alone.
func readRef(v value, owner string) semantic.Ref {
	s := readSpelling(v)
	name, rest, err := catalog.CutIdentifier(s)
	if column, dotted := strings.CutPrefix(rest, "."); err == nil && dotted && column != "" {
		owner, s = name, column
	}
	return semantic.Ref{Owner: owner, Column: unquote(s)}
}

func readRefs(v value, owner string) (refs []semantic.Ref) {
	for _, item := range v.items() {
		refs = append(refs, readRef(item, owner))
	}
	return refs
}

// readOwnColumn reads a column that may have its entity's name before it, and no other's.
func readOwnColumn(v value, entity string) string {
	ref := readRef(v, entity)
	if !strings.EqualFold(ref.Owner, entity) {
		v.failf("name a column of the entity itself, as %s; a computed column can stand for one of another", catalog.Spell(text.Clip(ref.Column, 64)))
	}
	return ref.Column
}

// readLabel reads a unit or a synonym.
func readLabel(v value) string {
	s, _ := v.word()
	s = strings.TrimSpace(s)
	if utf8.RuneCountInString(s) > maxLabel {
		v.failf("it is over the limit of %d characters", maxLabel)
	}
	return s
}

func readSynonyms(v value) (synonyms []string) {
	items := v.items()
	switch {
	case v.isUnbracketedList():
		v.failf("write a list in brackets: [a, b]")
	case len(items) > maxSynonyms:
		v.failf("the list is over the limit of %d items", maxSynonyms)
	}
	for _, item := range items {
		synonyms = append(synonyms, readLabel(item))
	}
	return synonyms
}

// readBool returns nil where nothing is said.
func readBool(v value) *bool {
	word := oneOf(v, "true", "false", "yes", "no")
	if word == "" {
		return nil
	}
	return new(word == "true" || word == "yes")
}

func readDuration(v value) time.Duration {
	word, ok := v.word()
	d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(word, " ", "")))
	if ok && (err != nil || d < 0) {
		v.failf("give a length of time in seconds, minutes or hours, such as 90s, 5m or 24h")
	}
	return d
}

func isTrue(b *bool) bool  { return b != nil && *b }
func isFalse(b *bool) bool { return b != nil && !*b }

func readFilters(v value, owner string) (filters []semantic.Filter) {
	for _, item := range v.items() {
		filters = append(filters, readFilter(item, owner))
	}
	return filters
}

func readFilter(v value, owner string) semantic.Filter {
	o := v.object("column", "op", "value", "values")
	f := semantic.Filter{Column: readRef(o.need("column"), owner), Op: oneOf(o.need("op"), semantic.Ops...)}
	values := o.get("value")
	if list := o.get("values"); list.given() {
		if values.given() {
			list.failf("give either value or values")
		}
		values = list
	}
	for _, item := range values.nonEmptyItems() {
		s, _ := item.scalar()
		f.Values = append(f.Values, s)
	}
	switch {
	case f.Op == "":
	case f.Op.TakesNone():
		if values.given() {
			values.failf("%s takes no value", f.Op)
		}
	case o.lacks("value", "values"):
		values.failf("%s needs a value; to test for NULL use is_null or not_null", f.Op)
	case f.Op.TakesList() && values.isUnbracketedList():
		values.failf("write a list in brackets: [a, b]")
	case len(f.Values) > 1 && !f.Op.TakesList():
		values.failf("%s takes one value; for a list use in or not_in", f.Op)
	}
	return f
}
