package defs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model/semantic"
	"sb/lib/query/syntax"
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

func readEntity(o object) *semantic.Entity {
	e := &semantic.Entity{
		Header:   readHeader(o),
		Identity: readColumns(o.need("identity").nonEmptyItems()),
		Group:    oneOf(o.get("group"), "identity", "billing", "activity", "other"),
	}
	binding := o.need("binding").object("single_table", "multi_table")
	if multi := binding.get("multi_table"); multi.given() {
		multi.failf("an entity stands on one table: make a view of these, and give it as single_table")
	} else if s, ok := binding.need("single_table").word(); ok {
		var err error
		if e.Table, err = catalog.ParseRelation(s); err != nil {
			binding.get("single_table").failf("%v", err)
		}
	}
	for _, item := range o.get("filters").items() {
		e.Filters = append(e.Filters, readFilter(item, e.Name))
	}
	return e
}

func readJoin(o object) *semantic.Join {
	j := &semantic.Join{
		Header: readHeader(o),
		Source: readName(o.need("source_entity")),
		Target: readName(o.need("target_entity")),
		Cardinality: oneOf(o.get("cardinality"),
			semantic.OneToOne, semantic.OneToMany, semantic.ManyToOne, semantic.ManyToMany),
	}
	switch oneOf(o.get("default"), "true", "false", "yes", "no") {
	case "true", "yes":
		j.Default = true
	}
	for _, item := range o.need("on").nonEmptyItems() {
		key := item.object("source", "target")
		j.On = append(j.On, semantic.JoinKey{Source: readColumn(key.need("source")), Target: readColumn(key.need("target"))})
	}
	return j
}

func readMetric(o object) *semantic.Metric {
	m := &semantic.Metric{Header: readHeader(o)}
	if formula := o.get("formula"); formula.given() {
		m.Formula = readArithmetic(formula, syntax.Parse)
		for _, key := range []string{"entity", "measure", "filters", "snapshot", "split_by", "time_dimension", "time_grains"} {
			if v := o.get(key); v.given() {
				v.failf("a formula takes this from the metrics that it names: remove one of the two keys")
			}
		}
		return m
	}
	m.Entity = readName(o.need("entity"))
	m.Measure = readMeasure(o.need("measure").object("agg", "column", "expression", "percentile"))
	for _, item := range o.get("filters").items() {
		m.Filters = append(m.Filters, readFilter(item, m.Entity))
	}
	if v := o.get("snapshot"); v.given() {
		s := v.object("take", "per")
		m.Snapshot = &semantic.Snapshot{
			First: oneOf(s.need("take"), "last", "first") == "first",
			Per:   readColumns(s.need("per").items()),
		}
	}
	for _, item := range o.get("split_by").items() {
		m.SplitBy = append(m.SplitBy, readRef(item, m.Entity))
	}
	if v := o.get("time_dimension"); v.given() {
		m.TimeDimension = readRef(v, m.Entity)
	}
	m.TimeGrains = readGrains(o.get("time_grains"))
	if m.TimeGrains != nil && o.lacks("time_dimension") {
		o.get("time_grains").failf("grains need a time_dimension")
	}
	return m
}

func readArithmetic(v value, parse func(string) (syntax.Node, error)) string {
	s, ok := v.word()
	if ok {
		if _, err := parse(s); err != nil {
			v.failf("%v", err)
		}
	}
	return strings.TrimSpace(s)
}

func readMeasure(o object) semantic.Measure {
	column, expression, percentile := o.get("column"), o.get("expression"), o.get("percentile")
	m := semantic.Measure{
		Agg:        oneOf(o.need("agg"), semantic.Aggs...),
		Column:     readColumn(column),
		Expression: readArithmetic(expression, syntax.Parse),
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

func readGrains(v value) []semantic.Grain {
	var written, ascending []semantic.Grain
	for _, item := range v.items() {
		written = append(written, oneOf(item, semantic.Grains...))
	}
	for _, g := range semantic.Grains {
		if slices.Contains(written, g) {
			ascending = append(ascending, g)
		}
	}
	return ascending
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
	case f.Op.TakesList() && values.given() && strings.Contains(values.node.Value, ","):
		values.failf("write a list in brackets: [a, b]")
	case len(f.Values) > 1 && !f.Op.TakesList():
		values.failf("%s takes one value; for a list use in or not_in", f.Op)
	}
	return f
}
