package catalog

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// A Relation names a table or view.
type Relation struct {
	Schema string `json:"schema"`
	Name   string `json:"name"`
}

// String spells the name as agents and YAML files do: public.Invoice.
func (r Relation) String() string {
	if r.Schema == "" {
		return Spell(r.Name)
	}
	return Spell(r.Schema) + "." + Spell(r.Name)
}

// SQL spells the name for a query: "public"."Invoice".
func (r Relation) SQL() string { return Quote(r.Schema) + "." + Quote(r.Name) }

// ColumnID names a column of the relation.
func (r Relation) ColumnID(column string) ColumnID { return ColumnID{r.Schema, r.Name, column} }

// A ColumnID names a column anywhere in the database.
type ColumnID struct {
	Schema string `json:"schema"`
	Table  string `json:"table"`
	Column string `json:"column"`
}

// Relation names the column's table.
func (c ColumnID) Relation() Relation { return Relation{c.Schema, c.Table} }

// String spells the name as agents and YAML files do: public.users.email.
func (c ColumnID) String() string { return c.Relation().String() + "." + Spell(c.Column) }

// Quote makes an SQL identifier of any name.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Spell quotes a name only if [SplitName] could not read it bare. Letter case
// is never folded, so it needs no quotes.
func Spell(name string) string {
	if name != "" && bareLength(name) == len(name) {
		return name
	}
	return Quote(name)
}

// MaxNameLength is the most bytes that a dotted name may have.
const MaxNameLength = 512

// SplitName splits a dotted name, whose parts may be in double quotes.
func SplitName(s string) ([]string, error) {
	if len(s) > MaxNameLength {
		return nil, fmt.Errorf("a name has at most %d bytes", MaxNameLength)
	}
	var parts []string
	for s = strings.TrimSpace(s); ; {
		part, rest, err := CutIdentifier(s)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
		if rest == "" {
			return parts, nil
		}
		if rest[0] != '.' {
			return nil, errNeedsQuotes
		}
		s = rest[1:]
	}
}

var errNeedsQuotes = errors.New("a name is letters, digits, _ and $; put any other in double quotes")

// CutIdentifier reads the bare or double-quoted identifier that s begins with.
func CutIdentifier(s string) (name, rest string, err error) {
	if !strings.HasPrefix(s, `"`) {
		if n := bareLength(s); n > 0 {
			return s[:n], s[n:], nil
		}
		return "", "", errNeedsQuotes
	}
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] != '"':
		case strings.HasPrefix(s[i+1:], `"`):
			i++
		case i == 1:
			return "", "", errors.New("a name cannot be empty")
		default:
			return strings.ReplaceAll(s[1:i], `""`, `"`), s[i+1:], nil
		}
	}
	return "", "", errors.New("a double quote is not closed")
}

func bareLength(s string) int {
	for i, r := range s {
		follows := r == '$' || unicode.IsDigit(r) || unicode.IsMark(r)
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !follows) {
			return i
		}
	}
	return len(s)
}

// ParseRelation reads schema.table, or a table alone.
func ParseRelation(s string) (Relation, error) {
	parts, err := SplitName(s)
	switch {
	case err != nil:
		return Relation{}, err
	case len(parts) == 1:
		return Relation{Name: parts[0]}, nil
	case len(parts) == 2:
		return Relation{parts[0], parts[1]}, nil
	}
	return Relation{}, errors.New("a table is named as schema.table")
}

// ParseColumnID reads schema.table.column, or table.column.
func ParseColumnID(s string) (ColumnID, error) {
	parts, err := SplitName(s)
	switch {
	case err != nil:
		return ColumnID{}, err
	case len(parts) == 2:
		return ColumnID{Table: parts[0], Column: parts[1]}, nil
	case len(parts) == 3:
		return ColumnID{parts[0], parts[1], parts[2]}, nil
	}
	return ColumnID{}, errors.New("a column is named as schema.table.column")
}
