package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

// A translator turns dbt's metrics and measures into metrics.
type translator struct {
	*importer
	metrics  map[string]gjson.Result
	measures map[string]measure
	// plain has the metric that is each measure with no filter, where one is.
	plain map[string]string
	// done has the outcome of each metric that is translated, or is being.
	done map[string]outcome
	// names has the lower-case names in use, and dbt's own, which are reserved.
	names   map[string]bool
	present map[string]*semantic.Metric
}

// A reading is the value of a metric under some filters.
type reading struct {
	term
	// aggregate is set if the value is that alone. It then has no text yet.
	aggregate *aggregate
	// timed and windowed are set if it tests its own time, or looks back in time.
	timed, windowed bool
	// atEnd is set if dbt would report another day of a period than its last.
	atEnd bool
}

type outcome struct {
	reading
	err error
}

// A job is one metric of dbt's on its way to a definition.
type job struct {
	*translator
	name string
	// helpers are the metrics that stand for its filtered inputs.
	helpers []*semantic.Metric
	reads   int
}

// maxReads bounds the inputs of one metric, with those of its inputs.
const maxReads = 100

func newTranslator(im *importer, metrics []gjson.Result) *translator {
	t := &translator{
		importer: im, metrics: map[string]gjson.Result{}, measures: map[string]measure{}, plain: map[string]string{},
		done: map[string]outcome{}, names: map[string]bool{}, present: map[string]*semantic.Metric{},
	}
	for _, m := range im.existing.Metrics {
		t.present[strings.ToLower(m.Name)], t.names[strings.ToLower(m.Name)] = m, true
	}
	for _, j := range metrics {
		name, input := j.Get("name").Str, j.Get("type_params.measure")
		t.metrics[name], t.names[strings.ToLower(name)] = j, true
		if j.Get("type").Str == "simple" && templates(j, input) == nil {
			t.plain[input.Get("name").Str] = cmp.Or(t.plain[input.Get("name").Str], name)
		}
	}
	for _, s := range im.semanticModels {
		for _, j := range s.json.Get("measures").Array() {
			t.measures[j.Get("name").Str] = measure{j, expr(j), s}
		}
	}
	// A measure that no metric shows as it is becomes a metric itself.
	for _, name := range slices.Sorted(maps.Keys(t.measures)) {
		if t.plain[name] == "" {
			t.plain[name] = name
			if t.metrics[name].Exists() {
				t.plain[name] = claim(t.names, name+"_measure")
			}
			t.names[strings.ToLower(t.plain[name])] = true
			t.metrics[t.plain[name]] = gjson.Parse(`{"type":"simple","type_params":{"measure":` + t.measures[name].json.Raw + `}}`)
		}
	}
	return t
}

// templates returns the filters of metrics or of their inputs.
func templates(owners ...gjson.Result) (all []string) {
	for _, owner := range owners {
		all = append(all, stringsOf(owner.Get("filter.where_filters.#.where_sql_template"))...)
	}
	return all
}

func (t *translator) translateAll() {
	for _, name := range slices.Sorted(maps.Keys(t.metrics)) {
		if err := t.translate(name).err; err != nil {
			t.skip("metric "+name, err)
		}
	}
}

// translate defines a metric, once. The outcome's text is the name that it got.
func (t *translator) translate(name string) outcome {
	if o, ok := t.done[name]; ok {
		return o
	}
	t.done[name] = outcome{err: errors.New("it depends on itself")}
	j := &job{translator: t, name: name}
	r, err := j.read(name, nil)
	if err == nil {
		r.text, r.compound, r.aggregate = j.define(r), false, nil
	}
	t.done[name] = outcome{r, err}
	return t.done[name]
}

func (j *job) define(r reading) string {
	m, source := &semantic.Metric{Formula: r.text}, j.metrics[j.name]
	if r.aggregate != nil {
		m = &r.aggregate.Metric
	}
	comment := []string{"From dbt's " + j.name + "."}
	if r.zero || r.aggregate == nil {
		comment = append(comment, "A count or sum of no rows is 0 here, where dbt may give NULL.")
	}
	name, why := j.name, ""
	if r.atEnd { // dbt's name must not give another number than dbt does
		name += "_at_period_end"
		why = "the two agree by day, but dbt takes the first day of a longer period; period_agg: last would keep the name"
	}
	// Someone else's metric of that name must not stand in for this one in a formula.
	for other := j.present[strings.ToLower(name)]; other != nil; other = j.present[strings.ToLower(name)] {
		m.Header = other.Header
		if other.Origin == semantic.DBTImport || reflect.DeepEqual(m, other) {
			return other.Name
		}
		name, why = name+"_dbt", cmp.Or(why, "another metric has its name")
	}
	if name != j.name && j.metrics[name].Exists() {
		name = claim(j.names, name)
	}
	if name != j.name {
		j.notes[defs.ID{Kind: defs.Metric, Name: name}] = fmt.Sprintf("imported metric %s as %s: %s", j.name, name, why)
	}
	m.Header = j.header(defs.Metric, name, j.description(source), comment...)
	j.proposed.Metrics = append(append(j.proposed.Metrics, j.helpers...), m)
	return name
}

func (t *translator) description(metric gjson.Result) string {
	own := metric.Get("description").Str
	if strings.HasPrefix(own, "Metric created from measure ") { // which dbt writes for create_metric
		own = ""
	}
	if input := metric.Get("type_params.measure"); own == "" && metric.Get("type").Str == "simple" && templates(metric, input) == nil {
		own = t.measures[input.Get("name").Str].json.Get("description").Str
	}
	if label := metric.Get("label").Str; own == "" && label != metric.Get("name").Str {
		return label
	}
	return own
}

// read translates a metric under more filters, which reach all of its inputs.
func (j *job) read(name string, filters []string) (reading, error) {
	m := j.metrics[name]
	j.reads++
	if j.reads > maxReads {
		return reading{}, errors.New("it depends on itself, or on too many metrics")
	}
	params := m.Get("type_params")
	filters = slices.Concat(filters, templates(m))
	switch kind := m.Get("type").Str; kind {
	case "simple":
		return j.simple(name, params, filters)
	case "ratio":
		return j.ratio(params, filters)
	case "derived":
		return j.derived(params, filters)
	case "cumulative":
		return j.cumulative(params, filters)
	case "":
		return reading{}, errors.New("it is not in the manifest, or is in the form that dbt gave up in 1.6")
	default:
		return reading{}, fmt.Errorf("there are no %.40s metrics here", kind)
	}
}

func (j *job) simple(name string, params gjson.Result, filters []string) (reading, error) {
	input := params.Get("measure")
	m := j.measures[input.Get("name").Str]
	if inline := params.Get("metric_aggregation_params"); !given(input) {
		m, input = measure{inline, cmp.Or(params.Get("expr").String(), name), j.semanticModels[inline.Get("semantic_model").Str]}, params
	}
	a, err := j.aggregate(m, slices.Concat(filters, templates(input)))
	if err != nil {
		return reading{}, err
	}
	r := reading{term: term{integer: a.integer, zero: a.zero()}, aggregate: a, timed: a.timed, windowed: a.Snapshot != nil}
	return r, r.fills(input)
}

// fills checks the fill_nulls_with of an input.
func (r reading) fills(input gjson.Result) error {
	if fill := input.Get("fill_nulls_with"); given(fill) && (fill.Num != 0 || !r.zero) {
		return errors.New("it has a fill_nulls_with, and here only a count or a sum is filled, with 0")
	}
	return nil
}

// input returns a metric as a part of a formula.
func (j *job) input(name string, input gjson.Result, filters []string) (r reading, err error) {
	filters = slices.Concat(filters, templates(input))
	if filters == nil {
		o := j.translate(name)
		r = o.reading
		if o.err != nil {
			err = fmt.Errorf("it needs %s, which was skipped", name)
		}
	} else {
		r, err = j.read(name, filters)
		if err == nil && r.aggregate != nil {
			r.text, r.aggregate = j.helper(cmp.Or(input.Get("alias").Str, name), &r.aggregate.Metric), nil
		}
	}
	if err != nil {
		return r, err
	}
	return r.offset(input)
}

// helper defines a filtered input, since a formula has no filters of its own.
func (j *job) helper(input string, m *semantic.Metric) string {
	// An earlier import's helper is reused only if it is still the same.
	for _, other := range j.existing.Metrics {
		m.Header = other.Header
		if reflect.DeepEqual(m, other) {
			return other.Name
		}
	}
	name := claim(j.names, j.name+"_"+input)
	m.Header = j.header(defs.Metric, name, fmt.Sprintf("%s, filtered as %s needs it.", input, j.name), "An input of dbt's "+j.name+".")
	j.helpers = append(j.helpers, m)
	return name
}
