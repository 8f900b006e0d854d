package oracle

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	getmetric "sb/lib/query/request"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/query"
	"sb/lib/serve/envelope"
	"sb/lib/test/sbtest"
)

// replay does what an agent would with a refusal, knowing only its JSON. It
// returns the plan of the suggested call, if that is one of get_metric.
func replay(c *query.Compiler, refusal *envelope.Error) (*query.Compiled, error) {
	raw := envelope.FromError(refusal).JSON()
	if !json.Valid(raw) || len(raw) > envelope.MaxBytes {
		return nil, fmt.Errorf("the refusal is not JSON, or has too many bytes: %d", len(raw))
	}
	faults := slices.Sorted(strings.SplitSeq(refusal.Message, " Also: "))
	if n := len(faults); len(slices.Compact(faults)) < n {
		return nil, errors.New("a fault is told twice")
	}
	recovery := gjson.GetBytes(raw, "error.recovery")
	switch tool, args := recovery.Get("suggested_tool").Str, recovery.Get("suggested_args"); tool {
	case "get_metric", "query":
		plan, again := compileJSON(c, []byte(args.Raw))
		if again != nil {
			return nil, fmt.Errorf("the suggested call %s fails: %w", args.Raw, again)
		}
		return plan, nil
	case "describe_entity":
		if len(args.Map()) == 1 && slices.Contains(c.Model.Entities.Names, args.Get("name").Str) {
			return nil, nil
		}
	case "list_metrics", "list_entities", "list_joins":
		if args.Raw == "{}" {
			return nil, nil
		}
	}
	return nil, fmt.Errorf("not a valid call: %s", recovery.Raw)
}

// A vandal breaks requests that were valid.
type vandal struct {
	*stage
	req    *getmetric.GetMetric
	anchor *model.Entity
	number string // a metric of the request that a formula can use
	extra  string // more keys for the JSON object
}

// A damage is one kind of fault. Alone, it must be refused as kind, with a
// corrected call if the intent is plain, and with near names if it is a slip.
type damage struct {
	kind          envelope.Kind
	plain, isSlip bool
	do            func(*vandal)
}

var damages = map[string]damage{
	"misspelt metric": {kind: envelope.UnknownMetric, isSlip: true, do: func(v *vandal) { v.req.Metrics = append(v.req.Metrics, "fromula1") }},
	"misspelt metric in a formula": {kind: envelope.UnknownMetric, isSlip: true, do: func(v *vandal) {
		v.req.Formulas = append(v.req.Formulas, getmetric.Formula{Name: "extra", Formula: "2 * formla1"})
	}},
	"no metric": {kind: envelope.InvalidArgument, do: func(v *vandal) { v.req.Name, v.req.Metrics, v.req.Formulas = "", nil, nil }},
	"bad formula": {kind: envelope.InvalidArgument, do: func(v *vandal) {
		bad := pick(v.dice, "", "1 + 2", "(a", "a +", "a.b", "prior(a, 0, day)", "trailing(a)", strings.Repeat("(", 99), strings.Repeat("a+", 9999))
		v.req.Formulas = append(v.req.Formulas, getmetric.Formula{Name: "extra", Formula: bad})
	}},
	"bad name of a formula": {kind: envelope.InvalidArgument, do: func(v *vandal) {
		name := pick(v.dice, "", "gross margin %", "time_bucket", "group_col_7", "formula0", strings.Repeat("n", 64))
		v.req.Formulas = append(v.req.Formulas, getmetric.Formula{Name: name, Formula: catalog.Spell(v.number)})
	}},
	"unknown entity": {kind: envelope.UnknownName, do: func(v *vandal) { v.group("nowhere.id") }},
	"malformed name": {kind: envelope.MalformedName, do: func(v *vandal) {
		v.group(pick(v.dice, "", "id", "x.y.z", `"open.id`, "1; --", strings.Repeat("x", 99999)))
	}},
	"misspelt group":  {kind: envelope.UnknownGroupByColumn, isSlip: true, do: func(v *vandal) { v.group(v.own("spare_nunber")) }},
	"misspelt filter": {kind: envelope.UnknownFilterColumn, isSlip: true, do: func(v *vandal) { v.filter("spare_txt", "eq", `"a"`) }},
	"time as a group": {kind: envelope.InvalidArgument, do: func(v *vandal) { v.group("time_bucket") }},
	"unknown op":      {kind: envelope.InvalidArgument, do: func(v *vandal) { v.filter("spare_text", pick(v.dice, "", "like", "between"), `"a"`) }},
	"op from SQL":     {kind: envelope.InvalidArgument, plain: true, do: func(v *vandal) { v.filter("spare_number", pick(v.dice, "=", "<>", ">="), `1`) }},
	"bad value": {kind: envelope.InvalidArgument, do: func(v *vandal) {
		v.filter("spare_number", pick(v.dice, "eq", "lt", "in", "contains", "is_null"), pick(v.dice, `"many"`, `true`, `{"a":1}`, `[null]`, `[[1]]`, `"1\u0000"`))
	}},
	"value of the wrong shape": {kind: envelope.InvalidArgument, plain: true, do: func(v *vandal) {
		op, value, _ := strings.Cut(pick(v.dice, `eq ["a","b"]`, `ne ["a"]`, `in "a"`, `eq null`, `ne null`, `eq 7`, `not_in [true]`), " ")
		v.filter("spare_text", op, value)
	}},
	"long values of the wrong shape": {kind: envelope.InvalidArgument, do: func(v *vandal) {
		v.filter("spare_text", "eq", string(envelope.Marshal(slices.Repeat([]string{strings.Repeat("v", 60)}, 900))))
	}},
	"blocked column": {kind: envelope.PIIBlocked, do: func(v *vandal) { v.filter("spare_secret", pick(v.dice, "eq", "ne", "contains"), `"a"`) }},
	"pii as a group": {kind: envelope.PIIBlocked, do: func(v *vandal) { v.group(v.own("spare_email")) }},
	"range of pii":   {kind: envelope.PIIBlocked, do: func(v *vandal) { v.filter("spare_email", pick(v.dice, "gte", "starts_with", "ne"), `"a"`) }},
	"unknown grain":  {kind: envelope.InvalidTimeGrain, do: func(v *vandal) { v.req.TimeGrain = pick(v.dice, "daily", "months", "minute", "decade", "?") }},
	"unknown zone": {kind: envelope.InvalidArgument, plain: true, do: func(v *vandal) {
		v.req.TimeZone = pick(v.dice, "CET", "+05:30", "Mars/Olympus", "europe/paris", "Local", "../etc")
	}},
	"unknown week start": {kind: envelope.InvalidArgument, plain: true, do: func(v *vandal) { v.req.WeekStart = pick(v.dice, "sun", "1", "lundi") }},
	"bad range": {kind: envelope.InvalidArgument, do: func(v *vandal) {
		v.req.TimeRange = &getmetric.TimeRange{Start: pick(v.dice, "2024", "2024-02", "2024-02-30", "2024-03-01T10:00:00Z", "today", "0000-01-01", "2031-01-01"), End: pick(v.dice, "2024-12-31", "2025")}
	}},
	"time_dimension that is no time": {kind: envelope.InvalidArgument, do: func(v *vandal) { v.req.TimeDimension = v.own("spare_number") }},
	"unknown via":                    {kind: envelope.UnknownViaJoin, do: func(v *vandal) { v.req.Via = append(v.req.Via, "no_such_join") }},
	"unknown order": {kind: envelope.UnknownOrderByColumn, plain: true, do: func(v *vandal) {
		v.req.OrderBy = append(v.req.OrderBy, getmetric.Order{Column: pick(v.dice, "", "time_buckets", "group_col_9", v.own("spare_number"))})
	}},
	"unknown direction": {kind: envelope.InvalidArgument, plain: true, do: func(v *vandal) {
		v.req.OrderBy = append(v.req.OrderBy, getmetric.Order{Column: v.number, Direction: pick(v.dice, "descending", "up", "-")})
	}},
	"bad limit":       {kind: envelope.InvalidArgument, plain: true, do: func(v *vandal) { v.req.Limit = new(pick(v.dice, 0, -1, getmetric.MaxLimit+1)) }},
	"negative offset": {kind: envelope.InvalidArgument, plain: true, do: func(v *vandal) { v.req.Offset = -1 }},
	"too many groups": {kind: envelope.InvalidArgument, do: func(v *vandal) { v.req.GroupBy = slices.Repeat([]string{v.own("spare_text")}, getmetric.MaxGroups+1) }},
	"too many values": {kind: envelope.InvalidArgument, do: func(v *vandal) {
		v.filter("spare_number", "in", "["+strings.Repeat("1,", getmetric.MaxFilterValues)+"1]")
	}},
	"bad argument": {kind: envelope.InvalidArgument, do: func(v *vandal) {
		v.extra = pick(v.dice, `"groupby":[],`, `"fill":"perhaps",`, `"via":[1],`, `"time_range":"2024",`, `"offset":1.5,`, `"name":"a","name":"b",`, `,`)
	}},
}

// risks are changes that only some requests cannot bear.
var risks = []func(*vandal){
	func(v *vandal) { v.req.TimeGrain = pick(v.dice, append(grains, "")...) },
	func(v *vandal) { v.req.TimeRange, v.req.TimeDimension = nil, "" },
	func(v *vandal) { v.req.Via = some(v.dice, v.IntN(4), v.compiler.Model.Joins.Names) },
	func(v *vandal) {
		v.req.Metrics = append(v.req.Metrics, pick(v.dice, v.compiler.Model.Metrics.Names...))
	},
	func(v *vandal) {
		v.req.Fill, v.req.TimeRange = true, &getmetric.TimeRange{Start: "0001-01-01", End: "9999-12-31"}
	},
}

func (v *vandal) own(column string) string { return catalog.Spell(v.anchor.Name) + "." + column }
func (v *vandal) group(ref string)         { v.req.GroupBy = append(v.req.GroupBy, ref) }

func (v *vandal) filter(column, op, value string) {
	v.req.Filters = append(v.req.Filters, getmetric.Filter{Column: v.own(column), Op: op, Value: json.RawMessage(value)})
}

// hasOneAnchor is false where several may want things of via that conflict.
func (v *vandal) hasOneAnchor() bool {
	m := v.compiler.Model.Metrics.Get(v.req.Name)
	named := func(name string) bool { return v.compiler.Model.Metrics.Get(name) != nil && name != v.req.Name }
	return m != nil && m.Formula == nil && v.req.Metrics == nil && v.req.Formulas == nil &&
		!slices.ContainsFunc(v.req.Filters, func(f getmetric.Filter) bool { return named(f.Column) }) &&
		!slices.ContainsFunc(v.req.OrderBy, func(o getmetric.Order) bool { return named(o.Column) })
}

func (v *vandal) arguments() []byte {
	return append([]byte("{"+v.extra), envelope.Marshal(v.req)[1:]...)
}

// spareColumns are added to every table of the catalog, and are never read.
var spareColumns = []catalog.Column{
	{Name: "spare_number", BaseType: "int4", Tag: catalog.Tag{Sensitivity: catalog.Public}},
	{Name: "spare_text", BaseType: "text", Tag: catalog.Tag{Sensitivity: catalog.Public}},
	{Name: "spare_email", BaseType: "text", Tag: catalog.Tag{Sensitivity: catalog.PII, Categories: catalog.Contact}},
	{Name: "spare_secret", BaseType: "text", Tag: catalog.Tag{Sensitivity: catalog.PII, Categories: catalog.Credential}},
}

func TestEveryRecoveryReplays(t *testing.T) {
	const requestsPerWorld = 400
	seen := newTally()
	eachWorld(t, *cases/4, newWorld, func(s *stage) bool {
		for _, table := range s.compiler.Model.Catalog.Tables {
			table.Columns = append(table.Columns, each(spareColumns, func(c catalog.Column) *catalog.Column { return &c })...)
		}
		for range requestsPerWorld {
			if err := s.vandalize(seen); err != nil {
				t.Errorf("-seed %d: %.3000v", s.seed, err)
				return false
			}
		}
		return true
	})
	t.Log(seen)
	kinds := append([]envelope.Kind{envelope.AmbiguousTimeDimension, envelope.SchemaDrift}, unroutable...)
	for _, name := range slices.Concat(slices.Collect(maps.Keys(damages)), each(kinds, func(k envelope.Kind) string { return string(k) }), []string{"several faults mended"}) {
		if seen.counts[name] == 0 && *cases >= defaultCases && !t.Failed() {
			t.Errorf("never met: %s", name)
		}
	}
}

// vandalize damages a random request, and replays the recovery.
func (s *stage) vandalize(seen *tally) error {
	req := s.newRequest(s.dice, s.usable)
	_, faulty := compileJSON(s.compiler, req.arguments())
	first := req.readings()[0].metric
	if first.kind() != numberKind {
		return nil
	}
	v := &vandal{stage: s, req: new(sbtest.Must(getmetric.Parse[getmetric.GetMetric](req.arguments()))), anchor: s.compiler.Model.Entities.Get(first.anchor.name), number: first.name}
	names := some(s.dice, pick(s.dice, 0, 0, 1, 1, 1, 2, 4), slices.Sorted(maps.Keys(damages)))
	if len(names) != 1 {
		pick(s.dice, risks...)(v)
	}
	for _, name := range names {
		damages[name].do(v)
	}
	_, refusal := compileJSON(s.compiler, v.arguments())
	var plan *query.Compiled
	var err error
	if refusal != nil {
		plan, err = replay(s.compiler, refusal)
		seen.add("refusals", string(refusal.Kind))
	}
	if plan != nil {
		seen.add("corrected calls")
		if strings.Contains(refusal.Message, " Also: ") {
			seen.add("several faults mended")
		}
	}
	if err == nil && plan == nil && refusal != nil && v.hasOneAnchor() && onlyAsksForPaths(refusal) {
		err = errors.New("no choice of path is suggested")
	}
	if err == nil && faulty == nil && len(names) == 1 {
		seen.add(names[0])
		err = damages[names[0]].judge(refusal, plan)
	}
	if err != nil {
		return fmt.Errorf("%q: %w\nrefusal: %.900v\nrequest: %s", names, err, fmt.Sprint(refusal), v.arguments())
	}
	return nil
}

// onlyAsksForPaths reports whether via alone should mend every fault told.
func onlyAsksForPaths(refusal *envelope.Error) bool {
	return strings.Count(refusal.Message, "Choose with via") > strings.Count(refusal.Message, " Also: ")
}

var unroutable = []envelope.Kind{envelope.AmbiguousJoin, envelope.AmbiguousPath, envelope.UnreachableEntity}

func (d damage) judge(refusal *envelope.Error, corrected *query.Compiled) error {
	switch {
	case refusal != nil && slices.Contains(unroutable, refusal.Kind): // another anchor has no one way to the damage
	case refusal == nil || refusal.Kind != d.kind:
		return fmt.Errorf("want %s", d.kind)
	case d.plain && corrected == nil:
		return errors.New("no corrected call is suggested")
	case d.isSlip && len(refusal.Recovery.FuzzyMatches) == 0:
		return errors.New("no near name is offered")
	}
	return nil
}
