package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/query/syntax"
)

// templates returns the filters of metrics or of their inputs.
func templates(owners ...gjson.Result) (all []string) {
	for _, owner := range owners {
		all = append(all, stringsOf(owner.Get("filter.where_filters.#.where_sql_template"))...)
	}
	return all
}

// A filterReader translates the filters of one measure.
type filterReader struct {
	*dialect
	measure
	// isTimed is set once a filter has tested the measure's own time.
	isTimed bool
}

var (
	jinja      = regexp.MustCompile(`(?s)\{\{-?\s*(.*?)\s*-?\}\}`)
	jinjaCall  = regexp.MustCompile(`(?s)^(?:Dimension|TimeDimension|Entity)\s*\(([^()]*)\)(?:\.grain\(\s*['"](\w+)['"]\s*\))?$`)
	entityPath = regexp.MustCompile(`(?:entity_path\s*=\s*)?\[[^\]]*\]`)
)

// condition returns what passes all the filters. Of none it gives the zero term.
func (f *filterReader) condition(templates []string) term {
	var conditions []term
	for _, template := range templates {
		calls := map[string]term{}
		sql := jinja.ReplaceAllStringFunc(template, func(tag string) string {
			name := "#" + strconv.Itoa(len(calls))
			calls[name] = f.jinjaCall(jinja.FindStringSubmatch(tag)[1])
			return catalog.Quote(name)
		})
		conditions = append(conditions, f.read(sql, func(name string) term {
			if t, ok := calls[name]; ok {
				return t
			}
			return f.fail(errors.New("its filter names a column outside Dimension(), TimeDimension() or Entity()"))
		}))
	}
	return f.all(conditions...)
}

func (f *filterReader) jinjaCall(text string) term {
	call := jinjaCall.FindStringSubmatch(text)
	if call == nil || strings.Contains(text, "date_part") {
		return f.fail(errors.New("its filter has Jinja other than Dimension(), TimeDimension() and Entity()"))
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
	if len(path) == 0 || !slices.Contains(grains, grain) {
		return f.fail(errors.New("its filter names no dimension, or a grain of the project's own"))
	}
	if len(path) == 1 && path[0] == "metric_time" {
		path, grain = []string{f.time()}, cmp.Or(grain, f.defaultGrain, "day")
	}
	s, joins := f.follow(path)
	e := s.element(f.dialect, path[len(path)-1])
	f.isTimed = f.isTimed || s == f.model && e.name == f.time()
	return e.at(f.dialect, grain, joins...)
}

// follow goes along dbt's entities to the model that has the last name of a path. It also
// returns the joins that lead there.
func (f *filterReader) follow(path []string) (s *semanticModel, joins []string) {
	s = f.model
	for i, step := range path[:len(path)-1] {
		next, own := path[i+1], s.elements[step]
		if i == 0 && s.elements[next] != nil && (strings.EqualFold(s.primary, step) || own != nil && own.kind != "foreign") {
			continue
		}
		links := slices.DeleteFunc(slices.Clone(s.links[step]), func(l *link) bool {
			return l.target.elements[next] == nil || l.time != "" && (s != f.model || l.time != f.time())
		})
		if len(links) != 1 {
			f.fail(fmt.Errorf("its filter needs %s__%s, and no one join that was imported leads to that", step, next))
			break
		}
		// MetricFlow would compare the partitions of the first and the last model.
		if slices.ContainsFunc(links[0].target.partitions(), func(e *element) bool { return f.model.isPartitionedBy(e.name) && !s.isPartitionedBy(e.name) }) {
			f.fail(fmt.Errorf("its filter reaches a partition through %s, which lacks it", s.name))
		}
		s, joins = links[0].target, append(joins, links[0].join)
	}
	return s, joins
}

func (s *semanticModel) isPartitionedBy(name string) bool {
	return s.elements[name] != nil && s.elements[name].isPartition()
}

// element finds a dimension or an entity. If there is none it fails, and returns a stand-in.
func (s *semanticModel) element(d *dialect, name string) *element {
	if e := s.elements[strings.ToLower(name)]; e != nil {
		return e
	}
	err := fmt.Errorf("semantic model %s has no dimension or entity %.60q", s.name, name)
	d.fail(err)
	return &element{model: s, err: err}
}

// filtered returns a metric that counts only the rows which pass a condition, if there is one.
func filtered(metric, condition term) term {
	if condition.text != "" {
		metric.text = metric.within(atom) + " filter (where " + condition.text + ")"
		metric.level = negative
	}
	return metric
}

func (d *dialect) notNull(t term) term { return d.call(syntax.Not, d.call(syntax.IsNull, t)) }
