package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/syntax"
)

// A scope gives meaning to the names in a piece of SQL.
type scope struct {
	// owner is the entity or join through which the table's columns are named.
	owner string
	table *catalog.Table
	// holes stand for the Jinja calls of a filter.
	holes map[string]value
	// check, if set, must pass each column that is used.
	check func(semantic.Ref) error
}

// A value is SQL in its scope. A time is cut to a grain, if it has one.
type value struct {
	sql   syntax.Node
	in    *scope
	grain string
}

// grains lists dbt's own, from the finest.
var grains = []string{"", "nanosecond", "microsecond", "millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year"}

func coarser(a, b string) string {
	if slices.Contains(grains, a) && (!slices.Contains(grains, b) || slices.Index(grains, b) > slices.Index(grains, a)) {
		return b
	}
	return a
}

// plain looks through holes, and through the ways to cut a time to a grain.
func (v value) plain() value {
	if hole, ok := v.in.holes[identifier(v.sql)]; ok {
		return value{hole.sql, hole.in, coarser(v.grain, hole.grain)}.plain()
	}
	if x := castOf(v.sql, "date"); x != nil {
		return value{x, v.in, coarser(v.grain, "day")}.plain()
	}
	if args := syntax.ArgsOf(v.sql, "date_trunc"); len(args) == 2 {
		if unit, ok := literal(args[0]); ok {
			return value{args[1], v.in, coarser(v.grain, strings.ToLower(unit))}.plain()
		}
	}
	return v
}

// A field is a column that SQL names.
type field struct {
	ref    semantic.Ref
	column *catalog.Column
	grain  string
}

func (v value) field() (field, error) {
	v = v.plain()
	name := identifier(v.sql)
	if name == "" {
		return field{}, errors.New("it uses an expression where sb needs a column")
	}
	if v.in.table == nil {
		return field{}, errors.New("its filter names a column outside Dimension(), TimeDimension() or Entity()")
	}
	c := v.in.table.Column(name)
	if c == nil {
		return field{}, fmt.Errorf("%s has no column %s", v.in.table, catalog.Spell(name))
	}
	if v.grain != "" && !c.Class().IsTime() {
		return field{}, fmt.Errorf("it reads %s as a time, and that is %s", catalog.Spell(name), c.DataType)
	}
	f := field{semantic.Ref{Owner: v.in.owner, Column: name}, c, v.grain}
	if v.in.check != nil {
		return f, v.in.check(f.ref)
	}
	return f, nil
}

func (s *semanticModel) scope(owner string) *scope { return &scope{owner: owner, table: s.node.table} }

// element returns a dimension of the model, or the key of one of its entities.
func (s *semanticModel) element(name, owner string) (value, error) {
	var sql, grain string
	if d, ok := s.dimensions[name]; ok {
		sql = expr(d)
		if d.Get("type").Str == "time" {
			grain = cmp.Or(d.Get("type_params.time_granularity").Str, "day")
		}
	} else if e, ok := s.entities[name]; ok {
		sql = catalog.Quote(e.column)
	} else {
		return value{}, fmt.Errorf("semantic model %s has no dimension or entity %s", s.name, name)
	}
	n, err := parseSQL(sql)
	return value{n, s.scope(owner), grain}, err
}

func (s *semanticModel) has(name string) bool {
	return s.dimensions[name].Exists() || s.entities[name].column != ""
}

var (
	jinja      = regexp.MustCompile(`(?s)\{\{-?\s*(.*?)\s*-?\}\}`)
	jinjaCall  = regexp.MustCompile(`(?s)^(?:Dimension|TimeDimension|Entity)\s*\(([^()]*)\)(?:\.grain\(\s*['"](\w+)['"]\s*\))?$`)
	entityPath = regexp.MustCompile(`(?:entity_path\s*=\s*)?\[[^\]]*\]`)
)

// template reads a filter of a metric on s, whose own time dimension is named.
func (im *importer) template(template string, s *semanticModel, time string) (value, error) {
	in := &scope{holes: map[string]value{}}
	var fault error
	sql := jinja.ReplaceAllStringFunc(template, func(tag string) string {
		hole, err := im.call(jinja.FindStringSubmatch(tag)[1], s, time)
		name := "#" + strconv.Itoa(len(in.holes))
		in.holes[name], fault = hole, cmp.Or(fault, err)
		return catalog.Quote(name)
	})
	if fault != nil {
		return value{}, fault
	}
	n, err := parseSQL(sql)
	return value{sql: n, in: in}, err
}

func (im *importer) call(text string, s *semanticModel, time string) (value, error) {
	call := jinjaCall.FindStringSubmatch(text)
	if call == nil || strings.Contains(text, "date_part") {
		return value{}, errors.New("its filter has Jinja other than Dimension(), TimeDimension() and Entity()")
	}
	words := func(s string) (list []string) {
		for _, match := range quoted.FindAllStringSubmatch(s, -1) {
			list = append(list, strings.Split(strings.ToLower(match[1]), "__")...)
		}
		return list
	}
	path := append(words(entityPath.FindString(call[1])), words(entityPath.ReplaceAllString(call[1], ""))...)
	grain := strings.ToLower(call[2])
	if n := len(path); n > 1 && slices.Contains(grains, path[n-1]) && (n > 2 || path[0] == "metric_time") {
		path, grain = path[:n-1], path[n-1]
	}
	if len(path) == 0 {
		return value{}, errors.New("its filter names no dimension")
	}
	if len(path) == 1 && path[0] == "metric_time" {
		path, grain = []string{time}, cmp.Or(grain, "day")
	}
	v, err := im.follow(s, path[:len(path)-1], path[len(path)-1])
	v.grain = coarser(v.grain, grain)
	return v, err
}

// follow goes from a model along dbt's entities to an element.
func (im *importer) follow(from *semanticModel, path []string, name string) (value, error) {
	s := from
	var joins []string
	for i, step := range path {
		next := name
		if i+1 < len(path) {
			next = path[i+1]
		}
		if i == 0 && s.has(next) && (s.primary == step || s.entities[step].unique) {
			continue
		}
		targets := slices.DeleteFunc(slices.Clone(s.entities[step].targets), func(t *semanticModel) bool { return !t.has(next) })
		if len(targets) != 1 {
			return value{}, fmt.Errorf("its filter needs %s__%s, and no one semantic model that was imported has that", step, next)
		}
		joins, s = append(joins, im.joins[signature(s.link(step, targets[0]).join())]), targets[0]
	}
	if joins == nil {
		return s.element(name, s.node.entity)
	}
	v, err := s.element(name, joins[len(joins)-1])
	if err == nil {
		v.in.check = func(ref semantic.Ref) error { return im.sameRoute(from.node.entity, ref, joins) }
	}
	return v, err
}

// sameRoute checks that a column is reached by dbt's joins, since a filter here
// names only the last of them.
func (im *importer) sameRoute(anchor string, ref semantic.Ref, joins []string) error {
	target, err := im.model.Target(ref)
	if from := im.model.Entities.Get(anchor); err == nil && from != nil {
		if f, err := im.model.Router(from, nil, nil).Field(target); err == nil && slices.Equal(f.Path.Joins(), joins) {
			return nil
		}
	}
	return fmt.Errorf("its filter on %s cannot be made to take the joins that dbt takes", catalog.Spell(ref.Column))
}
