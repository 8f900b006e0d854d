package dbt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/query/syntax"
)

// addColumns gives the node's entity its dimensions, its time, and what dbt says of its columns.
func (im *importer) addColumns(n *node) {
	for _, s := range n.semantic {
		for _, e := range s.sorted() {
			if e.isComputed() {
				e.column, e.err = im.compute(n, e.name, e.value.text, e.json.Get("description").Str)
			}
			if e.err != nil {
				im.skip(e.String(), e.err)
			}
		}
	}
	def := im.entities[n.entity]
	if !slices.Contains(im.proposed.Entities, def) {
		return
	}
	for _, column := range members(n.json.Get("columns")) {
		if found, err := n.columns(column.Get("name").Str); err == nil {
			n.describe(def, found[0], column.Get("description").Str, "")
		}
	}
	for _, s := range n.semantic {
		for _, e := range s.sorted() {
			if !e.isEntity() && n.table.Column(e.column) != nil {
				n.describe(def, e.column, e.json.Get("description").Str, e.name)
			}
		}
		if time := s.elements[s.timeOf(gjson.Result{})]; time != nil && time.kind == "time" {
			def.Time = cmp.Or(def.Time, time.column)
		}
	}
}

// describe says more of a stored column: a description, unless its comment has that, and another name.
func (n *node) describe(def *semantic.Entity, column, description, synonym string) {
	description = cleaned(description)
	if n.table.Column(column).Comment != "" {
		description = ""
	}
	if strings.EqualFold(synonym, column) || !defs.ValidName(synonym) {
		synonym = ""
	}
	if description == "" && synonym == "" {
		return
	}
	i := slices.IndexFunc(def.Columns, func(c semantic.Column) bool { return c.Name == column })
	if i < 0 {
		i, def.Columns = len(def.Columns), append(def.Columns, semantic.Column{Name: column})
	}
	c := &def.Columns[i]
	c.Description = cmp.Or(c.Description, description)
	if synonym != "" && !slices.Contains(c.Synonyms, synonym) {
		c.Synonyms = append(c.Synonyms, synonym)
	}
}

// compute returns the name of a computed column of the node's entity, and adds it if need be.
func (im *importer) compute(n *node, name, expression, description string) (string, error) {
	def := im.entities[n.entity]
	if _, err := syntax.Parse(expression); err != nil {
		return "", fmt.Errorf("its SQL is too large: %w", err)
	}
	taken := map[string]bool{}
	for _, c := range n.table.Columns {
		taken[strings.ToLower(c.Name)] = true
	}
	for _, c := range def.Columns {
		if strings.TrimSpace(c.Expr) == expression {
			return c.Name, nil
		}
		taken[strings.ToLower(c.Name)] = true
	}
	name = claim(taken, name, name+"_dbt")
	if !slices.Contains(im.proposed.Entities, def) {
		return "", fmt.Errorf("an import may not change the entity %s; add to its columns %s: {expr: %q}", def.Name, name, expression)
	}
	def.Columns = append(def.Columns, semantic.Column{Name: name, Expr: expression, Description: cleaned(description)})
	return name, nil
}
