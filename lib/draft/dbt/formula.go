package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/model/semantic"
	"sb/lib/query/expr"
)

// absorb gives a formula the traits of one of its inputs.
func (r *reading) absorb(input reading) {
	r.isTimed, r.isWindowed, r.renaming = r.isTimed || input.isTimed, r.isWindowed || input.isWindowed, cmp.Or(r.renaming, input.renaming)
}

// quotient returns the type and nulls of a ratio, which dbt takes in floating point.
func quotient() term { return term{level: product, value: typed(expr.Double), nulls: zeroOrFalse} }

func (j *job) ratio(params gjson.Result, filters []string) (r reading, err error) {
	var operands []term
	r.term = quotient()
	for _, input := range []gjson.Result{params.Get("numerator"), params.Get("denominator")} {
		part, err := j.input(input.Get("name").Str, input, filters)
		if err != nil {
			return r, err
		}
		r.absorb(part)
		operands, r.nulls = append(operands, part.term), max(r.nulls, part.nulls)
	}
	r.text = writeCall("/", operands).text
	return r, nil
}

func (j *job) derived(params gjson.Result, filters []string) (r reading, err error) {
	inputs := map[string]term{}
	for _, input := range params.Get("metrics").Array() {
		part, err := j.input(input.Get("name").Str, input, filters)
		if err != nil {
			return r, err
		}
		r.absorb(part)
		inputs[strings.ToLower(cmp.Or(input.Get("alias").Str, input.Get("name").Str))] = part.term
	}
	d := j.dialect()
	r.term = d.read(params.Get("expr").String(), func(name string) term {
		if input, ok := inputs[name]; ok {
			return input
		}
		return d.fail(fmt.Errorf("its expr names %s, which is not among its metrics", name))
	})
	return r, d.err
}

var errTimed = errors.New("it both filters its own time and looks back in time, which dbt does in another order")

// offset moves an input into the past, if it asks for that.
func (r reading) offset(input gjson.Result) (reading, error) {
	window := input.Get("offset_window")
	switch {
	case given(input.Get("offset_to_grain")):
		return r, errors.New("no function here stands for offset_to_grain")
	case !given(window):
		return r, nil
	case r.isTimed:
		return r, errTimed
	}
	unit, err := grainOf(window.Get("granularity"))
	r.text, r.level, r.isWindowed = fmt.Sprintf("prior(%s, %d, %s)", r.text, window.Get("count").Int(), unit), atom, true
	return r, err
}

func grainOf(name gjson.Result) (semantic.Grain, error) {
	grain := semantic.Grain(strings.TrimSuffix(strings.ToLower(name.Str), "s"))
	if !slices.Contains(semantic.Grains, grain) {
		return "", fmt.Errorf("there is no grain %.40q here", name.Str)
	}
	return grain, nil
}

var atPeriodEnd = renaming{"_at_period_end", "the two agree by day, but dbt takes the first day of a longer period; period_agg: last would keep the name"}

func (j *job) cumulative(params gjson.Result, filters []string) (reading, error) {
	own := params.Get("cumulative_type_params")
	input, name := own.Get("metric"), own.Get("metric.name").Str
	if measure := params.Get("measure"); given(measure) {
		input, name = measure, j.plain[measure.Get("name").Str]
	}
	r, err := j.input(name, input, filters)
	if err != nil {
		return r, err
	}
	period, fill := cmp.Or(own.Get("period_agg").Str, "first"), input.Get("fill_nulls_with")
	switch {
	case r.isTimed:
		return r, errTimed
	case r.isWindowed:
		return r, errors.New("it accumulates a balance, or a metric that has a window or an offset already")
	case given(fill) && (fill.Num != 0 || r.nulls != zeroOrFalse):
		return r, errors.New("it has a fill_nulls_with, and here only a cumulative count or sum is filled, with 0")
	case period != "first" && period != "last":
		return r, fmt.Errorf("its period_agg is %.40s, and a window here is taken at the end of each period", period)
	}
	// Before 1.9 these two were among the type_params themselves.
	either := func(key string) gjson.Result {
		if given(own.Get(key)) {
			return own.Get(key)
		}
		return params.Get(key)
	}
	r.isWindowed, r.level = true, atom
	if period == "first" {
		r.renaming = atPeriodEnd
	}
	r.text, err = r.window(either("window"), either("grain_to_date"))
	return r, err
}

func (r reading) window(length, since gjson.Result) (string, error) {
	switch {
	case given(length):
		unit, err := grainOf(length.Get("granularity"))
		if semantic.Week.Finer(unit) {
			err = errors.New("at a month's end, dbt begins a window of months or years on another day than sb; give it in days")
		} else if err == nil && r.grains != nil && !slices.Contains(r.grains, unit) {
			err = errors.New("its window is of a finer unit than its time dimension")
		}
		return fmt.Sprintf("trailing(%s, %d, %s)", r.text, length.Get("count").Int(), unit), err
	case given(since):
		unit, err := grainOf(since)
		return fmt.Sprintf("running(%s, %s)", r.text, unit), err
	}
	return fmt.Sprintf("running(%s)", r.text), nil
}
