package defs

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model/semantic"
)

// EntityFile writes an entity, under a comment if there is one.
func EntityFile(e *semantic.Entity, comment string) File {
	w := begin(e.Header, comment)
	w.key("binding", flow("single_table", scalar(e.Table.String())))
	if len(e.Identity) == 1 {
		w.key("identity", column(e.Identity[0]))
	} else {
		w.key("identity", list(e.Identity, column))
	}
	w.key("group", e.Group)
	w.key("synonyms", listOfAny(e.Synonyms))
	w.filters(e.Filters)
	w.key("where", optional(e.Where, prose))
	w.key("time", optional(e.Time, ownColumn))
	if len(e.Columns) > 0 {
		w.WriteString("columns:\n")
	}
	for _, c := range e.Columns {
		w.key("  "+column(c.Name), columnDefinition(c))
	}
	return w.file(Entity, e.Name)
}

func columnDefinition(c semantic.Column) string {
	var splits, additive string
	if c.SplitBy != nil {
		splits = list(semantic.Spell(c.SplitBy), scalar)
	}
	if c.Additive != nil {
		additive = strconv.FormatBool(*c.Additive)
	}
	return flow("expr", optional(c.Expr, scalar), "description", optional(c.Description, scalar), "unit", optional(c.Unit, scalar),
		"synonyms", listOfAny(c.Synonyms), "split_by", splits, "additive", additive)
}

// JoinFile writes a join, under a comment if there is one.
func JoinFile(j *semantic.Join, comment string) File {
	w := begin(j.Header, comment)
	w.key("source_entity", scalar(j.Source))
	w.key("target_entity", scalar(j.Target))
	w.WriteString("on:\n")
	for _, k := range j.On {
		w.item(flow("source", column(k.Source), "target", column(k.Target)))
	}
	w.key("where", optional(j.Where, prose))
	w.key("cardinality", string(j.Cardinality))
	if j.Default {
		w.key("default", "true")
	}
	w.key("reverse", optional(j.Reverse, scalar))
	return w.file(Join, j.Name)
}

// MetricFile writes a metric, under a comment if there is one.
func MetricFile(m *semantic.Metric, comment string) File {
	w := begin(m.Header, comment)
	w.key("synonyms", listOfAny(m.Synonyms))
	w.key("entity", optional(m.Entity, scalar))
	if m.Formula != "" {
		w.key("formula", prose(m.Formula))
	} else {
		w.key("measure", measure(m.Measure))
	}
	w.key("unit", optional(m.Unit, scalar))
	w.filters(m.Filters)
	w.key("where", optional(m.Where, prose))
	if a := m.Active; a != nil {
		w.key("active", flow("from", ownColumn(a.From), "to", ownColumn(a.To)))
	}
	if s := m.Snapshot; s != nil {
		take := "last"
		if s.First {
			take = "first"
		}
		w.key("snapshot", flow("take", take, "per", list(s.Per, column)))
	}
	w.key("split_by", listOfAny(semantic.Spell(m.SplitBy)))
	if m.TimeDimension != (semantic.Ref{}) {
		w.key("time_dimension", scalar(m.TimeDimension.String()))
	}
	w.key("time_grains", listOfAny(toStrings(m.TimeGrains)))
	return w.file(Metric, m.Name)
}

// CalendarFileOf writes a calendar, under a comment if there is one.
func CalendarFileOf(c *semantic.Calendar, comment string) File {
	w := begin(semantic.Header{Name: string(Calendar)}, comment)
	w.key("time_zone", optional(c.TimeZone, scalar))
	w.key("week_start", c.WeekStart)
	if c.FiscalYearStart != 0 {
		w.key("fiscal_year_start", strings.ToLower(c.FiscalYearStart.String()))
	}
	w.key("stored_time_zone", optional(c.StoredTimeZone, scalar))
	return w.file(Calendar, "")
}

// PolicyFileOf returns the file of a policy, headed by a comment.
func PolicyFileOf(p *semantic.Policy, comment string) File {
	w := begin(semantic.Header{}, comment)
	w.key("block", list(p.Block.Names(), scalar))
	if names := p.Lookup.Names(); len(names) > 0 {
		w.key("lookup", list(names, scalar))
	}
	if names := p.Allow.Names(); len(names) > 0 {
		w.key("allow", list(names, scalar))
	}
	if p.DeclaredOnly {
		w.key("ad_hoc", "false")
	}
	if p.MaxAge > 0 {
		w.key("max_age", p.MaxAge.String())
	}
	if len(p.Breakdowns) > 0 {
		w.WriteString("breakdowns:\n")
	}
	for _, b := range p.Breakdowns {
		w.WriteString("  " + BreakdownLine(b) + "\n")
	}
	if len(p.Roles) > 0 {
		w.WriteString("roles:\n")
	}
	for _, r := range p.Roles {
		w.key("  "+scalar(r.Name), roleDefinition(r))
	}
	if len(p.Overrides) > 0 {
		w.WriteString("column_overrides:\n")
	}
	for _, o := range p.Overrides {
		w.WriteString("  " + overrideLine(o) + "\n")
	}
	return w.file(Policy, "")
}

func overrideLine(o semantic.Override) string {
	return scalar(o.Column.String()) + ": " +
		flow("sensitivity", string(o.Sensitivity), "categories", listOfAny(o.Categories.Names()), "force", listOfAny(o.Force.Names()))
}

// BreakdownLine returns the line under breakdowns, in the policy file, that gives one.
func BreakdownLine(b semantic.Breakdown) string {
	return scalar(b.Entity) + ": " + list(b.Parts, scalar)
}

func measure(m semantic.Measure) string {
	pairs := []string{"agg", string(m.Agg), "column", column(m.Column)}
	if m.Expression != "" {
		pairs[2], pairs[3] = "expression", scalar(m.Expression)
	}
	if m.Agg == semantic.Percentile {
		pairs = append(pairs, "percentile", strconv.FormatFloat(m.Percentile, 'f', -1, 64))
	}
	return flow(pairs...)
}

// A writer gives each key, filter, column, join key and override one line that can be
// read alone, so that the lines which differ say what changed.
type writer struct{ strings.Builder }

func begin(h semantic.Header, comment string) *writer {
	w := new(writer)
	for line := range strings.Lines(comment) {
		fmt.Fprintln(w, strings.TrimSpace("# "+text.Printable(strings.TrimRight(line, "\r\n"))))
	}
	w.key("version", version)
	if h.Name != "" {
		w.key("name", scalar(h.Name))
	}
	if description := strings.TrimSpace(h.Description); description != "" {
		w.key("description", prose(description))
	}
	if h.Origin != semantic.Manual {
		w.key("origin", string(h.Origin))
	}
	if h.Inference != defaultInference(h.Origin) {
		w.key("inference_method", string(h.Inference))
	}
	return w
}

// key writes nothing when there is no value.
func (w *writer) key(key, yaml string) {
	if yaml != "" {
		w.WriteString(key + ": " + yaml + "\n")
	}
}

func (w *writer) item(yaml string) { w.WriteString("  - " + yaml + "\n") }

func (w *writer) filters(filters []semantic.Filter) {
	if len(filters) > 0 {
		w.WriteString("filters:\n")
	}
	for _, f := range filters {
		pairs := []string{"column", scalar(f.Column.String()), "op", string(f.Op)}
		if f.Op.TakesList() {
			pairs = append(pairs, "values", list(f.Values, literal))
		} else if len(f.Values) > 0 {
			pairs = append(pairs, "value", literal(f.Values[0]))
		}
		w.item(flow(pairs...))
	}
}

func (w *writer) file(kind Kind, name string) File {
	id := ID{kind, name}
	return File{ID: id, Path: id.Path(), YAML: w.String()}
}

// flow writes keys and their values, which alternate, on one line. It leaves out a key that has no value.
func flow(pairs ...string) string {
	var parts []string
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			parts = append(parts, pairs[i]+": "+pairs[i+1])
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func list(items []string, format func(string) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = format(item)
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// listOfAny writes nothing for an empty list.
func listOfAny(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return list(items, scalar)
}

// optional writes nothing for an empty text.
func optional(s string, format func(string) string) string {
	if s == "" {
		return ""
	}
	return format(s)
}

// ownColumn writes a name where a dot would set it apart from its entity's.
func ownColumn(name string) string { return scalar(catalog.Spell(name)) }

// column quotes a name only if reading it back would take its own quotes off.
func column(name string) string {
	if unquote(name) != name || name == "*" {
		name = catalog.Quote(name)
	}
	return scalar(name)
}

var (
	// These two are large, and a server never needs them.
	plainScalar = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL_]([\pL\pM\pN_$.*/+()" -]*[\pL\pM\pN_$.)"])?$`) })
	plainProse  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\pL_(][\pL\pM\pN\p{Sc}_.*/+()"'’,;%?! -]*[\pL\pM\pN_$.)"?!]$`)
	})
	plainLiteral = regexp.MustCompile(`^(-?(0|[1-9]\d*)(\.\d+)?|\d{4}-\d\d-\d\d|true|false)$`)
	// yamlKeyword matches the words that YAML 1.1 or 1.2 reads as something else.
	yamlKeyword = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|y|n)$`)
)

// scalar writes text that may stand anywhere, in quotes only if it needs them.
func scalar(s string) string { return plainIf(plainScalar(), s) }

// prose writes text that has the rest of its line to itself.
func prose(s string) string { return plainIf(plainProse(), s) }

// literal writes a filter's value, leaving numbers and dates bare.
func literal(s string) string {
	if plainLiteral.MatchString(s) {
		return s
	}
	return scalar(s)
}

func plainIf(plain *regexp.Regexp, s string) string {
	if plain.MatchString(s) && !yamlKeyword.MatchString(s) {
		return s
	}
	return strconv.Quote(s) // every escape that Go writes means the same in YAML
}
