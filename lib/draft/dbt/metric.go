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
	// definition is set if the value has aggregates of its own. It then has no text yet.
	definition *semantic.Metric
	// grains are those that its time allows, if it is one aggregate.
	grains []semantic.Grain
	// isTimed and isWindowed are set if it tests its own time, or reads rows of other times.
	isTimed, isWindowed bool
	renaming            renaming
}

// A renaming says why some calls give another number than dbt's, so that a metric must not have its name.
type renaming struct{ suffix, why string }

type outcome struct {
	reading
	err error
}

// A job is one metric of dbt's on its way to a definition.
type job struct {
	*translator
	name  string
	reads int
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
	for _, s := range im.semanticModels {
		for _, j := range s.json.Get("measures").Array() {
			t.measures[j.Get("name").Str] = measure{json: j, sql: sqlOf(j), model: s}
		}
	}
	for _, j := range metrics {
		name := j.Get("name").Str
		t.metrics[name], t.names[strings.ToLower(name)] = j, true
		if m, input := t.measureOf(j), j.Get("type_params.measure.name").Str; j.Get("type").Str == "simple" && m.filters == nil && !given(m.fill) {
			t.plain[input] = cmp.Or(t.plain[input], name)
		}
	}
	t.addMeasures()
	for _, name := range slices.Sorted(maps.Keys(t.metrics)) {
		t.noteNeeds(t.metrics[name])
	}
	return t
}

// addMeasures makes a metric of each measure that no metric shows as it is. Fusion writes a
// measure for each metric of a model, even a disabled one or a ratio. Those are no measures of
// the project's, and lack the metrics' filters.
func (t *translator) addMeasures() {
	for _, name := range slices.Sorted(maps.Keys(t.measures)) {
		m := t.measures[name].json
		if t.plain[name] != "" || m.Get("create_metric").Bool() && !given(t.metrics[name].Get("type_params.measure")) {
			continue
		}
		t.plain[name] = name
		if t.metrics[name].Exists() {
			t.plain[name] = claim(t.names, name+"_measure")
		}
		t.names[strings.ToLower(t.plain[name])] = true
		t.metrics[t.plain[name]] = gjson.Parse(`{"type":"simple","type_params":{"measure":` + m.Raw + `}}`)
	}
}

// noteNeeds tells a metric's semantic model what its entity and joins must allow for.
func (t *translator) noteNeeds(metric gjson.Result) {
	switch metric.Get("type").Str {
	case "simple":
		if m := t.measureOf(metric); m.check() == nil && m.time() != "" && !slices.Contains(m.model.times, m.time()) {
			m.model.times = append(m.model.times, m.time())
		}
	case "conversion":
		if base := t.side(metric.Get("type_params.conversion_type_params"), "base"); base.check() == nil {
			base.model.hasConversions = true
		}
	}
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
		r.text, r.level, r.definition = spell(j.define(r)), atom, nil
	}
	t.done[name] = outcome{r, err}
	return t.done[name]
}

func (j *job) define(r reading) string {
	m, comment := cmp.Or(r.definition, &semantic.Metric{Formula: r.text}), []string{"From dbt's " + j.name + "."}
	if r.nulls != alike {
		comment = append(comment, "A count or sum of no rows is 0 here, where dbt may give NULL.")
	}
	if strings.Contains(m.Formula+m.Measure.Expression, "div(") {
		comment = append(comment, "Postgres drops the fraction when dbt divides two integers, and so does div.")
	}
	name, why := j.name+r.renaming.suffix, r.renaming.why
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
	m.Header = j.header(defs.Metric, name, j.description(j.metrics[j.name]), comment...)
	j.proposed.Metrics = append(j.proposed.Metrics, m)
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

// read translates a metric. If it is made of others, more filters may be given, which reach them all.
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
		return j.aggregate(j.measureOf(m))
	case "ratio":
		return j.ratio(params, filters)
	case "derived":
		return j.derived(params, filters)
	case "cumulative":
		return j.cumulative(params, filters)
	case "conversion":
		return j.conversion(params.Get("conversion_type_params"), filters)
	case "":
		return reading{}, errors.New("it is not in the manifest, or is in the form that dbt gave up in 1.6")
	default:
		return reading{}, fmt.Errorf("there are no %.40s metrics here", kind)
	}
}

// input returns a metric as a part of a formula.
func (j *job) input(name string, input gjson.Result, filters []string) (reading, error) {
	o, filters := j.translate(name), slices.Concat(filters, templates(input))
	r, err := o.reading, error(nil)
	switch {
	case o.err != nil:
		err = fmt.Errorf("it needs %s, which was skipped", name)
	case filters == nil:
	case j.metrics[name].Get("type").Str != "simple":
		r, err = j.read(name, filters)
	case r.isWindowed:
		err = errSnapshotFilter
	default:
		f := &filterReader{dialect: j.dialect(), measure: j.measureOf(j.metrics[name])}
		r.term = filtered(r.term, f.condition(filters))
		r.isTimed, err = r.isTimed || f.isTimed, f.err
	}
	if err != nil {
		return r, err
	}
	return r.offset(input)
}
