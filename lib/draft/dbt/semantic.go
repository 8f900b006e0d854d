package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// A semanticModel gives dbt's names to the keys, dimensions and measures of a node.
type semanticModel struct {
	json gjson.Result
	name string
	// node is nil if the model cannot be used.
	node *node
	// primary is the name of its primary entity, if that names its rows.
	primary  string
	elements map[string]*element
	// validFrom and validTo are set if each row is a version that holds for a span of time.
	validFrom, validTo *element
	// times holds the names of the dimensions by which its measures are dated.
	times []string
	// hasConversions is set if it has the base events of a conversion metric.
	hasConversions bool
	// links has those that leave by each entity.
	links map[string][]*link
}

// An element is a dimension or an entity. To dbt, an entity is a key that semantic models
// share by its name.
type element struct {
	json  gjson.Result
	model *semanticModel
	// kind is categorical or time, or else primary, unique, foreign or natural.
	name, kind string
	// value is over the columns of the model's table. A time is yet to be cut to its grain.
	value term
	sql   syntax.Node
	grain string
	// column is that of our entity which has the value. If it is "", err says why.
	column string
	err    error
}

func (e *element) String() string {
	if e.isEntity() {
		return fmt.Sprintf("entity %s of semantic model %s", e.name, e.model.name)
	}
	return fmt.Sprintf("dimension %s of semantic model %s", e.name, e.model.name)
}

func (e *element) isEntity() bool    { return e.kind != "categorical" && e.kind != "time" }
func (e *element) isUnique() bool    { return e.kind == "primary" || e.kind == "unique" }
func (e *element) isPartition() bool { return e.json.Get("is_partition").Bool() }

// isComputed reports whether it is a sound expression, and more than a column.
func (e *element) isComputed() bool { return e.sql != nil && e.column == "" && e.err == nil }

// sqlOf returns the SQL of an entity, dimension or measure.
func sqlOf(element gjson.Result) string {
	return cmp.Or(element.Get("expr").String(), element.Get("name").Str)
}

// isOSI reports whether dbt made the model of an Open Semantic Interchange document.
func (s *semanticModel) isOSI() bool {
	return strings.HasSuffix(s.json.Get("original_file_path").Str, ".json")
}

func (s *semanticModel) sorted() []*element {
	return slices.SortedFunc(maps.Values(s.elements), func(a, b *element) int { return cmp.Compare(a.name, b.name) })
}

func (s *semanticModel) partitions() []*element {
	return slices.DeleteFunc(s.sorted(), func(e *element) bool { return !e.isPartition() })
}

// timeOf returns the name of the dimension that dates a measure, or "".
func (s *semanticModel) timeOf(measure gjson.Result) string {
	return strings.ToLower(cmp.Or(measure.Get("agg_time_dimension").Str, s.json.Get("defaults.agg_time_dimension").Str))
}

func (im *importer) readSemanticModels(list []gjson.Result) {
	for _, j := range list {
		s := &semanticModel{json: j, name: j.Get("name").Str, elements: map[string]*element{}, links: map[string][]*link{}}
		im.semanticModels[s.name] = s
		switch n := cmp.Or(im.nodes[j.Get("depends_on.nodes.0").Str], im.called(j.Get("model").Str, j)); {
		case n == nil:
			im.skip("semantic model "+s.name, errors.New("its model is not in the manifest"))
		case n.table == nil:
			im.skip("semantic model "+s.name, fmt.Errorf("it is on %s, but %w", n, n.absent))
		default:
			s.node, n.wanted, n.semantic = n, true, append(n.semantic, s)
			im.readElements(s)
			s.declareKeys()
		}
	}
}

func (im *importer) readElements(s *semanticModel) {
	for _, j := range slices.Concat(s.json.Get("dimensions").Array(), s.json.Get("entities").Array()) {
		e := &element{json: j, model: s, name: strings.ToLower(j.Get("name").Str), kind: strings.ToLower(j.Get("type").Str)}
		s.elements[e.name] = e
		switch validity := j.Get("type_params.validity_params"); {
		case validity.Get("is_start").Bool():
			s.validFrom = e
		case validity.Get("is_end").Bool():
			s.validTo = e
		}
		if e.kind == "time" {
			e.grain = strings.ToLower(cmp.Or(j.Get("type_params.time_granularity").Str, "day"))
		}
		e.err = e.read(im.dialect())
	}
}

func (e *element) isValidity() bool { return e == e.model.validFrom || e == e.model.validTo }

func (e *element) read(d *dialect) error {
	sql, err := e.model.node.parse(sqlOf(e.json))
	if err != nil {
		return err
	}
	value := e.model.node.row(d, sql)
	if e.kind == "time" && !e.isValidity() {
		// dbt cuts the value to its grain, so a cut within that is idle. Without it, an index can serve.
		for inner := uncut(sql, e.grain); inner != nil && e.model.node.row(d, inner).class().IsTime(); inner = uncut(sql, e.grain) {
			sql, value = inner, e.model.node.row(d, inner)
		}
	}
	switch {
	case d.err != nil:
		return d.err
	case e.kind == "time" && !value.class().IsTime():
		return fmt.Errorf("it is %s, and not a date or a timestamp", value.value.Type())
	case syntax.Keyword(sql) == "":
		e.column = syntax.Word(sql)
	}
	e.sql, e.value = sql, value
	return nil
}

// uncut returns x if n is x cut to a period that lies within one of the grain, and otherwise nil.
func uncut(n syntax.Node, grain string) (x syntax.Node) {
	var unit string
	if cast, ok := n.(*syntax.Cast); ok && (cast.Type == "date" || cast.Type == "timestamp") {
		x, unit = cast.X, map[string]string{"date": "day"}[cast.Type]
	} else if args := syntax.ArgsOf(n, "date"); len(args) == 1 {
		x, unit = args[0], "day"
	} else if args := syntax.ArgsOf(n, "date_trunc"); len(args) == 2 {
		if l, ok := args[0].(*syntax.Literal); ok {
			x, unit = args[1], strings.ToLower(l.Text)
		}
	}
	if !slices.Contains(grains, unit) || isCoarser(unit, grain) || isCoarser(unit, "day") {
		return nil
	}
	return x
}

// parse reads SQL over the node's rows. A column's bare name stands for that column, whatever
// its letter case and signs.
func (n *node) parse(sql string) (syntax.Node, error) {
	if c := cmp.Or(n.table.Column(strings.ToLower(sql)), n.table.Column(sql)); c != nil {
		return syntax.NewName(c.Name), nil
	}
	return parseSQL(sql)
}

// row translates SQL over the node's columns, which it names through the owners.
func (n *node) row(d *dialect, sql syntax.Node, owners ...string) term {
	return d.translate(sql, func(name string) term {
		c := n.table.Column(name)
		if c == nil {
			return d.fail(fmt.Errorf("%s has no column %s", n.table, catalog.Spell(name)))
		}
		return named(expr.TypeOf(c), append(slices.Clip(owners), name)...)
	})
}

// columnsIn returns the names that a tree, which may be nil, reads.
func columnsIn(sql syntax.Node) (columns []string) {
	if sql == nil {
		return nil
	}
	for part := range syntax.Walk(sql) {
		if name := syntax.Word(part); name != "" && syntax.Keyword(part) == "" && !slices.Contains(columns, name) {
			columns = append(columns, name)
		}
	}
	return columns
}

// declareKeys records what the entities say of the node's rows. One that is unique is so
// within each partition, and a natural one within each version.
func (s *semanticModel) declareKeys() {
	var primaries []*element
	s.primary = s.json.Get("primary_entity").Str
	for _, e := range s.sorted() {
		switch {
		case e.kind == "primary":
			primaries = append(primaries, e)
		case e.kind == "unique":
			s.declareKey("unique", slices.Insert(s.partitions(), 0, e))
		case e.kind == "natural" && s.validFrom != nil:
			s.declareKey("unique", slices.Insert(s.partitions(), 0, e, s.validFrom))
		}
	}
	if primaries == nil {
		return
	}
	s.declareKey("primary_key", slices.Concat(primaries, s.partitions()))
	if !s.isOSI() { // where an entity has its column's name
		s.primary = primaries[0].json.Get("name").Str
	}
	for _, e := range primaries {
		if len(primaries) > 1 { // each is a part of one key
			e.kind = "foreign"
		}
	}
}

func (s *semanticModel) declareKey(kind string, parts []*element) {
	var key []string
	for _, e := range parts {
		if e.sql == nil {
			return
		}
		if s.node.uniqueOn(key) { // a test says that it needs no partition
			break
		}
		key = append(key, slices.DeleteFunc(columnsIn(e.sql), func(c string) bool { return slices.Contains(key, c) })...)
	}
	if key != nil {
		s.node.addKey(kind, key)
	}
}

// at returns the element's value as dbt's SQL has it at a grain, or else at its own. The owners
// name the rows that it is read from.
func (e *element) at(d *dialect, grain string, owners ...string) term {
	var t term
	switch {
	case e.column != "":
		t = named(e.value.value.Type(), append(slices.Clip(owners), e.column)...)
		t.isMidnight = e.value.isMidnight
	case e.sql != nil && len(owners) == 0:
		t = e.value
	default:
		return d.fail(fmt.Errorf("it needs the %s, but %w", e, e.err))
	}
	switch {
	case isCoarser(grain, e.grain):
		return d.truncated(t, grain)
	case e.isValidity():
		return t
	}
	return d.truncated(t, e.grain)
}
