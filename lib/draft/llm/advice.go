package llm

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/draft/suggest"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

// advice is the model's answer to a brief.
type advice struct {
	Description string
	Metrics     []metricAdvice
	Ratios      []struct{ Name, Description, Numerator, Denominator string }
	Joins       []struct{ Column, Table string }
}

type metricAdvice struct {
	Name, Description, Column string
	Agg                       semantic.Agg
	Filters                   []filterAdvice
	TimeColumn                string `json:"time_column"`
}

type filterAdvice struct {
	Column string
	Op     semantic.Op
	Values []string
}

// maxAdvice is twice as many definitions as the model is asked for.
const maxAdvice = 24

// Check implements [Answer].
func (a advice) Check() error {
	if a.Description == "" || len(a.Metrics)+len(a.Ratios)+len(a.Joins) > maxAdvice {
		return errors.New("the answer has no description, or far more than was asked for")
	}
	return nil
}

func (e *editor) applyAdvice(b *brief, a *advice) {
	// What people wrote comes before what a model did.
	if prose := Prose(a.Description); prose != "" && b.first && b.Comment == "" && slices.Contains(e.draft.Definitions.Entities, b.entity) {
		id := defs.ID{Kind: defs.Entity, Name: b.Entity}
		b.entity.Description = prose
		e.draft.Comments[id] = strings.TrimSpace(e.draft.Comments[id] + "\nThe description is a language model's.")
	}
	// A ratio may name only this table's metrics: another's can have the same name.
	own := map[string]string{}
	for _, m := range b.Metrics {
		own[m.Name] = m.Name
	}
	for _, advised := range a.Metrics {
		m, err := e.measure(b, advised)
		own[advised.Name] = e.proposeMetric(b, advised.Name, advised.Description, m, err)
	}
	for _, r := range a.Ratios {
		var err error
		over, under := own[r.Numerator], own[r.Denominator]
		if over == "" || under == "" || over == under {
			err = errors.New("it does not divide one of the table's metrics by another")
		}
		e.proposeMetric(b, r.Name, r.Description, &semantic.Metric{Formula: over + " / " + under}, err)
	}
	for _, j := range a.Joins {
		e.proposeJoin(b, j.Column, j.Table)
	}
}

// measure holds a metric to what the model was told.
func (e *editor) measure(b *brief, a metricAdvice) (*semantic.Metric, error) {
	c := b.column(a.Column)
	if c == nil || a.TimeColumn != "" && b.column(a.TimeColumn) == nil {
		return nil, errUnknownColumn
	}
	if (c.PrimaryKey || c.References != "") && a.Agg != semantic.Count && a.Agg != semantic.CountDistinct && !e.class(b, c).IsTime() {
		return nil, errors.New("a key is not a quantity")
	}
	m := &semantic.Metric{Entity: b.Entity, Measure: semantic.Measure{Agg: a.Agg, Column: c.Name}}
	if a.TimeColumn != "" {
		m.TimeDimension = semantic.Ref{Owner: b.Entity, Column: a.TimeColumn}
	}
	for _, sibling := range e.metrics[b.Entity] {
		if m.TimeDimension == (semantic.Ref{}) && sibling.Inference != semantic.FromLLM {
			m.TimeDimension = sibling.TimeDimension
		}
		if sibling.Measure.Column == c.Name && a.Agg != semantic.Count && a.Agg != semantic.CountDistinct && sibling.SplitBy != nil {
			m.SplitBy = sibling.SplitBy
		}
		// A balance is no more additive for having a filter.
		if sibling.Snapshot != nil && sibling.Measure == m.Measure {
			m.Snapshot, m.TimeDimension = sibling.Snapshot, sibling.TimeDimension
		}
	}
	doesNotAdd := func(def semantic.Column) bool { return def.Name == c.Name && def.Additive != nil && !*def.Additive }
	if a.Agg == semantic.Sum && m.Snapshot == nil && slices.ContainsFunc(b.entity.Columns, doesNotAdd) {
		return nil, errors.New("its column does not add up")
	}
	for _, f := range a.Filters {
		filter, err := e.filter(b, f)
		if err != nil {
			return nil, err
		}
		m.Filters = append(m.Filters, filter)
	}
	return m, nil
}

var errUnknownColumn = errors.New("it names a column that the model was not shown")

func (e *editor) class(b *brief, c *Column) catalog.Class {
	return e.cat.Column(b.entity.Table.ColumnID(c.Name)).Class()
}

// filter admits only values that the catalog lists. A guessed one, such as
// "paid" where the rows say "PAID", would make a metric that is quietly 0.
func (e *editor) filter(b *brief, a filterAdvice) (semantic.Filter, error) {
	f := semantic.Filter{Column: semantic.Ref{Owner: b.Entity, Column: a.Column}, Op: a.Op}
	c := b.column(a.Column)
	if c == nil {
		return f, errUnknownColumn
	}
	known := c.Labels
	if e.class(b, c) == catalog.Boolean {
		known = []string{"true", "false"}
	}
	for _, v := range a.Values {
		if !slices.Contains(known, v) {
			return f, fmt.Errorf("it filters %s by a value that the catalog does not list", catalog.Spell(c.Name))
		}
		f.Values = append(f.Values, v)
	}
	if len(f.Values) == 1 && f.Op == semantic.In {
		f.Op = semantic.Eq
	}
	return f, nil
}

// proposeMetric names a metric and adds it, unless fault is set or the metric is
// there already. It returns the name that stands for the metric, or "".
func (e *editor) proposeMetric(b *brief, name, description string, m *semantic.Metric, fault error) string {
	description = Prose(description)
	if !defs.ValidName(name) || Prose(name) == "" {
		name, fault = "of "+b.Entity, errors.New("the model gave it no valid name")
	} else if description == "" {
		fault = errors.New("its description is empty, too long, or holds what a description may not")
	}
	if fault != nil {
		e.draft.Skipped = append(e.draft.Skipped, suggest.Skip{What: "metric " + name, Why: fault.Error()})
		return ""
	}
	for _, twin := range e.metrics[m.Entity] {
		m.Header = twin.Header
		if reflect.DeepEqual(m, twin) {
			return twin.Name
		}
	}
	if other := e.names[strings.ToLower(name)]; other != nil && (other.Entity != m.Entity || other.Inference != semantic.FromLLM) {
		name = b.Entity + "_" + name
	}
	if e.names[strings.ToLower(name)] != nil {
		return "" // an earlier suggestion, which the operator has since edited
	}
	m.Header = semantic.Header{Name: name, Description: description, Origin: semantic.Suggested, Inference: semantic.FromLLM}
	e.metrics[m.Entity], e.names[strings.ToLower(name)] = append(e.metrics[m.Entity], m), m
	e.proposed.Metrics = append(e.proposed.Metrics, m)
	return name
}

func (e *editor) proposeJoin(b *brief, column, table string) {
	from := semantic.Ref{Owner: b.Entity, Column: column}
	c := b.column(column)
	if c == nil || !slices.Contains(b.Targets, table) {
		e.draft.Skipped = append(e.draft.Skipped, suggest.Skip{What: "join from " + b.Entity, Why: "it names a column or table that the model was not shown"})
		return
	}
	target := e.entities[table]
	if c.References != "" || e.joined[from] || target == b.entity && column == target.Identity[0] {
		return
	}
	e.joined[from] = true
	role := strings.TrimSuffix(strings.Join(names.Words(column), "_"), "_id")
	e.proposed.Joins = append(e.proposed.Joins, &semantic.Join{
		Header: semantic.Header{Name: b.Entity + "_" + role, Origin: semantic.Suggested, Inference: semantic.FromLLM},
		Source: b.Entity, Target: target.Name, Cardinality: semantic.ManyToOne,
		On: []semantic.JoinKey{{Source: column, Target: target.Identity[0]}},
	})
}
