package defs

import (
	"slices"
	"strconv"

	"sb/lib/cli/text"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

func readMetric(o object) *semantic.Metric {
	m := &semantic.Metric{
		Header:     readHeader(o),
		Where:      readExpression(o.get("where")),
		TimeGrains: readGrains(o.get("time_grains")),
		Unit:       readLabel(o.get("unit")),
		Synonyms:   readSynonyms(o.get("synonyms")),
	}
	if formula := o.get("formula"); formula.given() {
		m.Formula, m.Entity = readExpression(formula), readName(o.get("entity"))
		checkFormulaKeys(o, m)
	} else {
		m.Entity = readName(o.need("entity"))
		m.Measure = readMeasure(o.need("measure").object("agg", "column", "expression", "percentile"))
		m.Filters = readFilters(o.get("filters"), m.Entity)
		m.Snapshot = readSnapshot(o.get("snapshot"))
	}
	m.SplitBy = readRefs(o.get("split_by"), m.Entity)
	if v := o.get("time_dimension"); v.given() {
		m.TimeDimension = readRef(v, m.Entity)
	}
	m.Active = readActive(o.get("active"), m.Entity)
	if m.Active != nil && m.Snapshot != nil {
		o.get("active").failf("active and snapshot each choose the rows of a period: remove one of the two keys")
	}
	return m
}

// checkFormulaKeys refuses the keys that would have no effect beside the formula.
func checkFormulaKeys(o object, m *semantic.Metric) {
	refuse := func(why string, keys ...string) {
		for _, key := range keys {
			if v := o.get(key); v.given() {
				v.failf("%s", why)
			}
		}
	}
	refuse("a metric has a measure or a formula: remove one of the two keys", "measure")
	refuse("a formula's rows are narrowed with where", "filters")
	refuse("only a measure can be a snapshot: define that as a metric, and name it in the formula", "snapshot")
	tree, err := syntax.Parse(m.Formula)
	if err != nil || slices.ContainsFunc(slices.Collect(semantic.Outside(tree)), expr.IsAggregate) {
		return
	}
	const inherited = "a formula takes this from the metrics that it names, unless it has an aggregate of its own: remove one of the two keys"
	refuse(inherited, "split_by", "time_dimension", "time_grains", "active")
	if m.Where == "" {
		refuse(inherited, "entity")
	}
}

func readMeasure(o object) semantic.Measure {
	column, expression, percentile := o.get("column"), o.get("expression"), o.get("percentile")
	m := semantic.Measure{
		Agg:        oneOf(o.need("agg"), semantic.Aggs...),
		Column:     readColumn(column),
		Expression: readExpression(expression),
	}
	if o.lacks("column", "expression") || column.given() && expression.given() {
		o.failf("give either a column or an expression")
	}
	if column.given() && column.node.Value == "*" {
		column.failf("to count rows, name a column that is never NULL, such as the key")
	}
	if m.Agg == semantic.Percentile {
		m.Percentile = readFraction(o.need("percentile"))
	} else if m.Agg != "" && percentile.given() {
		percentile.failf("only agg: percentile takes this key")
	}
	return m
}

func readFraction(v value) float64 {
	s, ok := v.word()
	f, err := strconv.ParseFloat(s, 64)
	if inRange := f >= 0 && f <= 1; ok && (err != nil || !inRange) {
		v.failf("%q is not a number from 0 to 1: the 90th percentile is 0.9", text.Clip(s, 20))
	}
	return f
}

func readSnapshot(v value) *semantic.Snapshot {
	if !v.given() {
		return nil
	}
	o := v.object("take", "per")
	return &semantic.Snapshot{
		First: oneOf(o.need("take"), "last", "first") == "first",
		Per:   readColumns(o.need("per").items()),
	}
}

func readActive(v value, entity string) *semantic.Active {
	if !v.given() {
		return nil
	}
	o := v.object("from", "to")
	return &semantic.Active{From: readOwnColumn(o.need("from"), entity), To: readOwnColumn(o.need("to"), entity)}
}

// readGrains returns the grains from the finest, each once.
func readGrains(v value) (ascending []semantic.Grain) {
	var written []semantic.Grain
	for _, item := range v.items() {
		written = append(written, oneOf(item, semantic.AllGrains...))
	}
	for _, length := range semantic.Grains {
		for _, g := range semantic.AllGrains {
			if g.Plain() == length && slices.Contains(written, g) {
				ascending = append(ascending, g)
			}
		}
	}
	return ascending
}
