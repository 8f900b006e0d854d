package query

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query/bind"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/words"
	"sb/lib/serve/envelope"
)

// A Sheet is the whole answer to a call, laid out for a person. Unlike an envelope, it has no
// limit on its bytes.
type Sheet struct {
	Question Question      `json:"question"`
	Columns  []SheetColumn `json:"columns"`
	// Rows holds each value as an agent would get it.
	Rows [][]json.RawMessage `json:"rows"`
	// Limited is set if the call's own limit or offset leaves rows out, and Cut if the compiler's does.
	Limited bool     `json:"limited"`
	Cut     bool     `json:"cut"`
	Notes   []string `json:"notes"`
	// SQL has its values written out.
	SQL    string          `json:"sql"`
	Status envelope.Status `json:"-"`
}

// A SheetColumn says what one place in each row holds.
type SheetColumn struct {
	TableColumn
	Heading string `json:"heading"`
	Role    Role   `json:"role"`
	// Grain is set on the periods of time_grain.
	Grain semantic.Grain `json:"grain,omitempty"`
	// Sorted is "ascending" or "descending" on the column that the call sorts by first.
	Sorted string `json:"sorted,omitempty"`
	// IsGroup is set if the rows are grouped by it.
	IsGroup bool `json:"-"`
}

// A Role is what a column's values are to a reader.
type Role string

// The roles.
const (
	Figure     Role = "figure" // a number that measures something
	Moment     Role = "time"
	Identifier Role = "id"
	Label      Role = "label"
)

// Sheet lays out an outcome for a person.
func (q *Compiled) Sheet(out Outcome) *Sheet {
	env := q.envelope()
	env.Notes = append(env.Notes, nearValuesNotes(out)...)
	out.NearValues, out.Unmatched, out.OtherCase = nil, false, false // which would be put in an agent's terms
	q.noteOutcome(&env, out)
	more := len(out.Rows) > q.bound.Limit
	sheet := &Sheet{
		Question: q.question(), Columns: q.sheetColumns(), Rows: [][]json.RawMessage{}, Notes: append([]string{}, env.Notes...), SQL: q.shown.Script(), Status: env.Status,
		Limited: q.bound.Cursor.Offset > 0 || more && q.bound.Limit == q.bound.Asked, Cut: more && q.bound.Limit != q.bound.Asked,
	}
	switch {
	case sheet.Cut:
		sheet.Status = envelope.Partial
	case len(out.Rows) == 0:
		sheet.Status = envelope.Empty
	}
	sheet.Notes = append(sheet.Notes, q.namesakesNote()...)
	shown := q.bound.Last().Shown()
	for _, row := range out.Rows[:min(len(out.Rows), q.bound.Limit)] {
		values := make([]json.RawMessage, len(shown))
		for i, value := range q.encode(shown, row) {
			values[i] = value
		}
		sheet.Rows = append(sheet.Rows, values)
	}
	return sheet
}

// nearValuesNotes tell a person of values in the question that are not spelled as in the data.
func nearValuesNotes(out Outcome) (notes []string) {
	for _, ref := range slices.Sorted(maps.Keys(out.NearValues)) {
		var values []string
		for _, v := range out.NearValues[ref] {
			values = append(values, string(v))
		}
		notes = append(notes, fmt.Sprintf("The question may leave out rows that you meant: %s has %s. If so, ask again with that spelling.", ref, strings.Join(values, ", ")))
	}
	return notes
}

// namesakesNote warns of groups by a person's name that have no key beside it.
func (q *Compiled) namesakesNote() []string {
	var fields []*model.Field
	for _, key := range q.bound.First().Keys {
		fields = append(fields, model.NamedIn(key.Value)...)
	}
	for _, f := range fields {
		tellsApart := func(k *model.Field) bool {
			return k.Entity == f.Entity && k.Entity.Table.UniqueOn([]string{k.Column.Name}) != nil || q.compiler.Model.IsPersonKey(k.Entity.Table, k.Column)
		}
		if advice := policy.NamesakesAdvice(f); advice != "" && q.bound.Listing == nil && !slices.ContainsFunc(fields, tellsApart) {
			return []string{advice}
		}
	}
	return nil
}

func (q *Compiled) sheetColumns() (columns []SheetColumn) {
	req, last := asQuery(q.request), len(q.bound.Stages)-1
	s := q.stageSpeaker(last, req.Stages()[last])
	for _, o := range s.stage.Shown() {
		c := SheetColumn{TableColumn: tableColumn(o), Heading: words.Capital(s.heading(o)), Role: roleOf(o.Value)}
		_, c.IsGroup = origin(o.Value).(*bind.Key)
		if q.isGroupKey(o) {
			c.Name = o.Written
		}
		if o.Name == bind.TimeKey {
			c.Grain = q.bound.Calendar.Grain
		}
		if order := s.stage.Order; len(order) > 0 && expr.Same(expr.Comparable(o.Value), order[0].Expr) {
			c.Sorted = map[bool]string{false: "ascending", true: "descending"}[order[0].Descending]
		}
		columns = append(columns, c)
	}
	return columns
}

// origin follows a column that later stages pass on to the stage that made it.
func origin(e expr.Expr) expr.Expr {
	if o, ok := expr.Unwrapped(e).(*bind.Output); ok {
		return origin(o.Value)
	}
	return expr.Unwrapped(e)
}

func roleOf(e expr.Expr) Role {
	value := origin(e)
	if key, ok := value.(*bind.Key); ok {
		value = origin(key.Value)
	}
	switch field, isField := value.(*model.Field); {
	case e.Type().Class.IsTime():
		return Moment
	case isField && isIdentifier(field):
		return Identifier
	case isFigure(e):
		return Figure
	}
	return Label
}

// isFigure reports whether a value is a number that comes of an aggregate or of an amount.
func isFigure(e expr.Expr) bool {
	isStoredAmount := func(f *model.Field) bool { return f.Computed == nil && isAmount(f) }
	return e.Type().Class.IsNumber() && (readsAggregate(e, isFigure) || slices.ContainsFunc(expr.All[*model.Field](e), isStoredAmount))
}

// readsAggregate reports whether a value reads an aggregate, or an earlier output or a computed column that passes a test.
func readsAggregate(e expr.Expr, passes func(expr.Expr) bool) bool {
	for node := range expr.Walk(e) {
		switch leaf := node.(type) {
		case bind.Reading, *bind.Total, *model.Rollup:
			return true
		case *bind.Output:
			if passes(leaf.Value) {
				return true
			}
		case *model.Field:
			if leaf.Computed != nil && passes(leaf.Computed.Value) {
				return true
			}
		}
	}
	return false
}

// labelWords end the names of whole numbers that measure nothing.
var labelWords = text.SetOf("year number no code zip postcode phone")

func isAmount(f *model.Field) bool {
	class := f.Column.Class()
	return class.IsNumber() && !isIdentifier(f) && (class != catalog.Integer || !labelWords[names.PhraseOf(f.Column.Name).Last()])
}

func isIdentifier(f *model.Field) bool {
	class := f.Column.Class()
	isKey := slices.Contains(f.Entity.Key(), f.Column) ||
		slices.ContainsFunc(f.Entity.Table.ForeignKeys, func(k catalog.ForeignKey) bool { return slices.Contains(k.Columns, f.Column.Name) })
	return names.PhraseOf(f.Column.Name).Last() == "id" || isKey && class == catalog.Integer
}

// AllRows returns a call without the offset and the limit of its last stage.
func AllRows(call request.Call) request.Call {
	if metric, ok := call.(request.GetMetric); ok {
		metric.Limit, metric.Offset, metric.Cursor = nil, 0, ""
		return metric
	}
	req := call.(request.Query).Clone()
	req.Stages()[len(req.Then)].Limit, req.Offset, req.Cursor = nil, 0, ""
	return req
}
