package llm

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/index/shape"
	"sb/lib/policy"
)

// The bounds of what one request tells of a table.
const (
	maxColumns     = 100
	maxColumnBytes = 48 << 10
	maxComment     = 600
	maxLabels      = 40
	maxReads       = 20
)

// A Table is all that a model is told of a table. It has no statistics, which
// say something of the rows and would make each day's request a new one.
type Table struct {
	Name    string            `json:"table"`
	Type    catalog.TableType `json:"type"`
	Comment string            `json:"comment,omitempty"`
	Reads   []string          `json:"view_of,omitempty"`
	Columns []Column          `json:"columns"`
}

// A Column is all that a model is told of a column.
type Column struct {
	Name       string   `json:"name"`
	Type       string   `json:"type"`
	Nullable   bool     `json:"nullable,omitempty"`
	PrimaryKey bool     `json:"primary_key,omitempty"`
	Unique     bool     `json:"unique,omitempty"`
	References string   `json:"references,omitempty"`
	Personal   bool     `json:"personal,omitempty"`
	Comment    string   `json:"comment,omitempty"`
	Default    string   `json:"default,omitempty"`
	Labels     []string `json:"enum_labels,omitempty"`
}

// RequireTags refuses a catalog of which the policy can say nothing.
func RequireTags(cat *catalog.Catalog) error {
	if id, untagged := cat.Untagged(); untagged {
		return fmt.Errorf("%s has no tag, so nothing says what may be sent\nput sb-tag earlier in the pipeline", id)
	}
	return nil
}

// Outline returns what the policy lets a model know of a table: in one part,
// in several if the table is too wide for a request, and in none if every
// column is blocked. A blocked column is not even named.
func Outline(t *catalog.Table, guard *policy.Guard) []Table {
	head := Table{Name: t.String(), Type: t.Type, Comment: excerpt(t.Comment)}
	for _, r := range t.Reads[:min(len(t.Reads), maxReads)] {
		head.Reads = append(head.Reads, r.String())
	}
	var parts []Table
	size := 0
	for _, c := range t.Columns {
		if guard.Decide(c, policy.Describe) == policy.Deny {
			continue
		}
		column := outlineColumn(t, c, guard)
		n := len(marshal(column))
		size += n
		if parts == nil || size > maxColumnBytes || len(parts[len(parts)-1].Columns) == maxColumns {
			parts, size = append(parts, head), n
		}
		last := &parts[len(parts)-1]
		last.Columns = append(last.Columns, column)
	}
	return parts
}

func outlineColumn(t *catalog.Table, c *catalog.Column, guard *policy.Guard) Column {
	column := Column{
		Name: c.Name, Type: c.DataType, Nullable: c.Nullable, Comment: excerpt(c.Comment),
		PrimaryKey: slices.Contains(t.PrimaryKey(), c.Name),
		Personal:   guard.Decide(c, policy.Show) != policy.Allow,
	}
	column.Unique = !column.PrimaryKey && t.UniqueOn([]string{c.Name}) != nil
	for _, k := range t.ForeignKeys {
		if slices.Contains(k.Columns, c.Name) {
			column.References = k.Target.String()
		}
	}
	if !column.Personal {
		column.Default = excerpt(c.Default)
		for _, label := range c.EnumLabels[:min(len(c.EnumLabels), maxLabels)] {
			column.Labels = append(column.Labels, excerpt(label))
		}
	}
	return column
}

func excerpt(s string) string { return text.Clip(shape.Scrub(s), maxComment) }

// maxProse is the most characters of a description.
const maxProse = 400

// Prose returns a model's text on one line, or "" if it is not fit for an agent
// to read: too long, or with a hidden character, a link or what looks like
// personal data.
func Prose(s string) string {
	s = strings.Join(strings.Fields(s), " ")
	hidden := func(r rune) bool { return !unicode.IsGraphic(r) || r == utf8.RuneError }
	if utf8.RuneCountInString(s) > maxProse || strings.ContainsFunc(s, hidden) || strings.Contains(s, "://") || shape.Scrub(s) != s {
		return ""
	}
	return s
}
