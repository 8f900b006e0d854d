package dictionary

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// Entities gives each entity a row, which ends with its description.
func Entities(entities []*semantic.Entity) Grid {
	g := Grid{Header: []string{"Entity", "Table", "Identity", "Filters", "Time", "Description"}}
	for _, e := range entities {
		g.Rows = append(g.Rows, []string{e.Name, e.Table.String(), names(e.Identity), conditions(e.Filters, e.Where), e.Time, about(e.Description, e.Synonyms)})
	}
	return g
}

// DefinedColumns gives a row to each column that the entities compute or say more of, which ends
// with its description. One that has a fault is left out.
func DefinedColumns(m *model.Model, guard *policy.Guard, entities ...*model.Entity) Grid {
	g := Grid{Header: []string{"Column", "Type", "Expression", "Unit", "Adding up", "Agents may use it for", "Description"}}
	for _, e := range entities {
		for _, c := range e.Columns {
			if c.Broken() != nil {
				continue
			}
			f, description := e.Field(c.Column), ""
			if guard.DecideField(m, f, policy.Describe) != policy.Deny {
				description = about(c.Def.Description, c.Def.Synonyms)
			}
			g.Rows = append(g.Rows, []string{f.Ref.String(), c.DataType, c.Def.Expr, f.Facts().Unit, addingUp(f), guard.AllowedOfField(m, f), description})
		}
	}
	return g
}

func addingUp(f *model.Field) string {
	var splits []string
	for _, split := range model.SplitsOf(f) {
		splits = append(splits, split.Ref.String())
	}
	additive := ""
	if f.Facts().NotAdditive != nil {
		additive = "not additive"
	}
	return join(", ", additive, labelled("split by ", strings.Join(splits, ", ")))
}

// Joins gives each join a row, which ends with its description.
func Joins(joins []*semantic.Join) Grid {
	g := Grid{Header: []string{"Join", "On", "Cardinality", "Description"}}
	for _, j := range joins {
		cardinality := string(j.Cardinality)
		if j.Default {
			cardinality = join(", ", cardinality, "default")
		}
		g.Rows = append(g.Rows, []string{j.Name, joinCondition(j), join(", ", cardinality, labelled("in reverse ", j.Reverse)), j.Description})
	}
	return g
}

// Metrics gives each metric a row, which ends with its description.
func Metrics(metrics []*semantic.Metric) Grid {
	g := Grid{Header: []string{"Metric", "Entity", "Value", "Time", "Description"}}
	for _, m := range metrics {
		value := join(", ", join(" where ", cmp.Or(m.Formula, measure(m)), conditions(m.Filters, m.Where)),
			labelled("split by ", strings.Join(semantic.Spell(m.SplitBy), ", ")), labelled("in ", m.Unit))
		g.Rows = append(g.Rows, []string{m.Name, m.Entity, value, timeOf(m), about(m.Description, m.Synonyms)})
	}
	return g
}

func measure(m *semantic.Metric) string {
	operand := cmp.Or(m.Measure.Expression, catalog.Spell(m.Measure.Column))
	if m.Measure.Agg == semantic.Percentile {
		operand += ", " + strconv.FormatFloat(m.Measure.Percentile, 'f', -1, 64)
	}
	value := string(m.Measure.Agg) + "(" + operand + ")"
	if s := m.Snapshot; s != nil {
		row := " of the last row"
		if s.First {
			row = " of the first row"
		}
		value += join(" per ", row, names(s.Per))
	}
	return value
}

func timeOf(m *semantic.Metric) string {
	var column, grain string
	switch {
	case m.Active != nil:
		column = "active from " + catalog.Spell(m.Active.From) + " to " + catalog.Spell(m.Active.To)
	case m.TimeDimension != semantic.Ref{}:
		column = m.TimeDimension.String()
	}
	if len(m.TimeGrains) > 0 {
		grain = "by " + string(m.TimeGrains[0]) + " or longer"
	}
	return join(", ", column, grain)
}

// Examples gives each example a row. It says whether there is SQL, which is too long to show.
func Examples(lists []*semantic.Examples) Grid {
	g := Grid{Header: []string{"Examples", "Question", "Call", "SQL"}}
	for _, list := range lists {
		for _, e := range list.Items {
			hasSQL := ""
			if e.SQL != "" {
				hasSQL = "yes"
			}
			g.Rows = append(g.Rows, []string{list.Name, e.Question, string(e.Call), hasSQL})
		}
	}
	return g
}

// Calendar gives the calendar one row, with the defaults for what it leaves out. It gives nil none.
func Calendar(c *semantic.Calendar) Grid {
	g := Grid{Header: []string{"Time zone", "Week starts", "Fiscal year starts", "Stored time zone"}}
	if c != nil {
		weekStart, _ := semantic.Weekday(c.WeekStart)
		g.Rows = [][]string{{cmp.Or(c.TimeZone, "UTC"), weekStart.String(), cmp.Or(c.FiscalYearStart, time.January).String(), c.StoredTimeZone}}
	}
	return g
}

func conditions(filters []semantic.Filter, where string) string {
	var tests []string
	for _, f := range filters {
		values := strings.Join(f.Values, ", ")
		if f.Op.TakesList() {
			values = "(" + values + ")"
		}
		tests = append(tests, join(" ", f.Column.String(), string(f.Op), values))
	}
	if tests != nil && where != "" { // it may hold an or
		where = "(" + where + ")"
	}
	return join(" and ", append(tests, where)...)
}

func about(description string, synonyms []string) string {
	if len(synonyms) == 0 {
		return description
	}
	return join(" ", description, "Also called "+strings.Join(synonyms, ", ")+".")
}

// labelled puts a label before a text, unless that is empty.
func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}
