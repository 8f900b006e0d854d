package dbt

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model/semantic"
)

// flaggedColumns returns an override for each column that the project marks as
// personal. One that is guarded as a known kind of data keeps its tag, so that a
// salary can still be averaged.
func (im *importer) flaggedColumns() (overrides []semantic.Override) {
	for _, n := range im.ordered {
		if n.table == nil {
			continue
		}
		for _, column := range members(n.json.Get("columns")) {
			flagged := flagOf(column)
			if flagged == "" {
				continue
			}
			found, err := n.columns(column.Get("name").Str)
			if err != nil {
				im.skip("the mark of personal data on a column of "+n.String(), err)
				continue
			}
			id := n.table.ColumnID(found[0])
			tag := n.table.Column(found[0]).Tag
			guarded := tag.Sensitivity.AtLeast(catalog.Confidential) && tag.Categories != 0
			if !guarded && !slices.ContainsFunc(overrides, func(o semantic.Override) bool { return o.Column == id }) {
				overrides = append(overrides, semantic.Override{Column: id, Tag: tag.Join(catalog.Tag{Sensitivity: flagged})})
			}
		}
	}
	return overrides
}

// flagOf returns the sensitivity that a column's tags or meta give it, or "".
// Since dbt 1.10 both belong under config.
func flagOf(column gjson.Result) catalog.Sensitivity {
	var strictest catalog.Sensitivity
	note := func(s catalog.Sensitivity) {
		if s.AtLeast(strictest) {
			strictest = s
		}
	}
	for _, under := range []gjson.Result{column, column.Get("config")} {
		for _, tag := range stringsOf(under.Get("tags")) {
			key, value, _ := strings.Cut(strings.ReplaceAll(tag, "=", ":"), ":")
			if value == "" {
				note(markOf(key))
			} else {
				note(flagIn(key, gjson.Result{Type: gjson.String, Str: value}))
			}
		}
		note(flagIn("", under.Get("meta")))
	}
	return strictest
}

// flagIn reads one entry of meta, at any depth: "contains_pii: true", "pii: email"
// or "classification: confidential".
func flagIn(key string, value gjson.Result) (strictest catalog.Sensitivity) {
	if value.IsObject() || value.IsArray() {
		for name, inner := range value.ForEach {
			found := flagIn(key+" "+name.Str, inner)
			if found.AtLeast(strictest) {
				strictest = found
			}
		}
		return strictest
	}
	marks, words := names.Marks(), names.Words(value.String())
	switch {
	case len(words) == 0 || marks.Denials[words[0]]:
		return ""
	case markOf(key) != "":
		return markOf(key)
	case slices.ContainsFunc(names.Words(key), marks.Classifications.Has):
		return markOf(value.String())
	}
	return ""
}

// markOf reads a tag or a key as a mark: pii and contains_pii are, and non_pii is not.
func markOf(s string) catalog.Sensitivity {
	marks, words := names.Marks(), names.Words(s)
	switch {
	case slices.ContainsFunc(words, marks.Denials.Has), slices.ContainsFunc(words, marks.Spoilers.Has):
		return ""
	case slices.ContainsFunc(words, marks.Personal.Has):
		return catalog.PII
	case slices.ContainsFunc(words, marks.Confidential.Has):
		return catalog.Confidential
	}
	return ""
}
