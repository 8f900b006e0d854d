package dbt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
	"sb/lib/model/semantic"
)

// flaggedColumns returns an override for each column that the project marks as
// personal. One that is guarded as a known kind of data keeps its tag, so that a
// salary can still be averaged. The notes tell of marks that name no column.
func (im *importer) flaggedColumns() (overrides []semantic.Override, notes []string) {
	var whole []string
	seen := map[catalog.ColumnID]bool{}
	for _, n := range im.ordered {
		marks := im.marksOf(n)
		if n.table == nil {
			continue
		}
		if len(marks) == 0 && flagOf(n.json) != "" {
			whole = append(whole, n.String())
		}
		for _, name := range slices.Sorted(maps.Keys(marks)) {
			found, err := n.columns(name)
			if err != nil {
				im.skip("the mark of personal data on a column of "+n.String(), err)
				continue
			}
			id, tag := n.table.ColumnID(found[0]), n.table.Column(found[0]).Tag
			if guarded := tag.Sensitivity.AtLeast(catalog.Confidential) && tag.Categories != 0; !guarded && !seen[id] {
				overrides, seen[id] = append(overrides, semantic.Override{Column: id, Tag: tag.Join(catalog.Tag{Sensitivity: marks[name]})}), true
			}
		}
	}
	if whole != nil {
		notes = append(notes, fmt.Sprintf("dbt marks %s as personal, such as %s, but none of their columns; read sb-store policy, and mark any that it lacks",
			text.Count(len(whole), "whole table"), whole[0]))
	}
	return overrides, notes
}

// marksOf returns the node's marked columns. A mark holds for the column of that name in
// each model downstream too, since the catalog cannot tell where a table's columns came from.
func (im *importer) marksOf(n *node) map[string]catalog.Sensitivity {
	if n.marks != nil {
		return n.marks
	}
	n.marks = map[string]catalog.Sensitivity{}
	for _, id := range stringsOf(n.json.Get("depends_on.nodes")) {
		if parent := im.nodes[id]; parent != nil {
			for name, s := range im.marksOf(parent) {
				if n.mayInherit(name) {
					n.mark(name, s)
				}
			}
		}
	}
	for _, column := range members(n.json.Get("columns")) {
		n.mark(column.Get("name").Str, flagOf(column))
	}
	for _, s := range n.semantic {
		for _, e := range s.elements {
			for _, name := range columnsIn(e.sql) {
				n.mark(name, flagOf(e.json))
			}
		}
	}
	n.markListed("", n.json.Get("meta"))
	n.markListed("", n.json.Get("config.meta"))
	return n.marks
}

// mayInherit reports whether the node may have a parent's column of that name. Its own key is
// another thing, though both may be called id.
func (n *node) mayInherit(name string) bool {
	if n.table == nil {
		return true
	}
	found, err := n.columns(name)
	return err == nil && (name != "id" || !n.uniqueOn(found))
}

func (n *node) mark(column string, s catalog.Sensitivity) {
	if n.table != nil {
		if found, err := n.columns(column); err == nil {
			column = found[0]
		}
	}
	if s != "" && s.AtLeast(n.marks[column]) {
		n.marks[column] = s
	}
}

// markListed reads a model's own meta for lists of its columns: "pii_columns: [email, phone]".
func (n *node) markListed(key string, value gjson.Result) {
	if value.IsObject() {
		for name, inner := range value.ForEach {
			n.markListed(key+" "+name.Str, inner)
		}
		return
	}
	for _, name := range listed(value) {
		if n.table != nil && n.table.MatchColumn(name) != nil {
			n.mark(name, markOf(key))
		}
	}
}

// flagOf returns the sensitivity that its tags or meta give a column, a dimension or a model, or "".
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
	case slices.ContainsFunc(names.Words(key), marks.Scales.Has) && slices.ContainsFunc(words, marks.Heights.Has):
		return catalog.PII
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
