package oracle

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/index/introspect"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/query"
	"sb/lib/query/rewrite"
	"sb/lib/serve/envelope"
	"sb/lib/serve/tools"
	"sb/lib/source"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

const (
	defaultCases  = 4000
	casesPerWorld = 40
	maxFailures   = 12
)

var (
	cases = flag.Int("cases", defaultCases, "how many random requests to make")
	seed  = flag.Uint64("seed", 1, "the seed of the first random schema; each further one takes the next")
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestMetricOracle(t *testing.T) {
	seen := newTally()
	var failures atomic.Int32
	eachWorld(t, *cases, newWorld, func(s *stage) bool {
		for range casesPerWorld {
			req := s.newRequest(s.dice, s.usable)
			if err := s.try(req, seen); err != nil {
				t.Errorf("-seed %d: %v\nrequest: %s\n%s", s.seed, err, req.arguments(), s.evidence(req))
				return failures.Add(1) < maxFailures
			}
		}
		return true
	})
	t.Log(seen)
	if *cases >= defaultCases && !t.Failed() {
		seen.judge(t)
	}
}

// A stage is a world that is loaded into Postgres and known to the compiler.
type stage struct {
	*world
	dice
	t        *testing.T
	seed     uint64
	db       *pgtest.DB
	source   *source.DB
	compiler *query.Compiler
	usable   []*metric // those that the model accepts
}

// eachWorld stages enough worlds for n cases, until play returns false.
func eachWorld(t *testing.T, n int, newWorld func(dice, string) *world, play func(*stage) bool) {
	var workers sync.WaitGroup
	var next atomic.Int64
	var stop atomic.Bool
	for range 2 {
		db := newDatabase(t)
		db.Exec(t, textTypesSQL)
		workers.Go(func() {
			for i := next.Add(1) - 1; int(i)*casesPerWorld < n && !stop.Load(); i = next.Add(1) - 1 {
				s := &stage{t: t, seed: *seed + uint64(i), db: db}
				if err := s.run(newWorld, play); err != nil {
					t.Errorf("-seed %d: %v", s.seed, err)
					stop.Store(true)
				}
			}
		})
	}
	workers.Wait()
}

func open(t *testing.T, db *pgtest.DB) *source.DB {
	src, err := source.Open(db.URL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(src.Close)
	return src
}

// No answer may depend on the database's defaults, so each world has others.
var (
	oddZones   = []string{"Pacific/Chatham", "America/St_Johns", "Australia/Lord_Howe", "America/Havana", "Pacific/Kiritimati"}
	dateOrders = []string{"DMY", "MDY", "YMD"}
)

// openUnder gives the database these defaults, and opens it.
func openUnder(ctx context.Context, db *pgtest.DB, zone, dateOrder string) (*source.DB, error) {
	alter := "ALTER DATABASE " + db.Name
	if err := db.Server.Exec(ctx, db.Name, fmt.Sprintf("%s SET timezone = '%s'; %[1]s SET datestyle = 'ISO, %[3]s'", alter, zone, dateOrder)); err != nil {
		return nil, err
	}
	return source.Open(db.URL)
}

// describe introspects the database, and tags every column as public.
func describe(ctx context.Context, src *source.DB) (*catalog.Catalog, error) {
	cat, err := introspect.Run(ctx, src, introspect.Options{NoSample: true, NoQueries: true})
	if err != nil {
		return nil, err
	}
	for _, t := range cat.Tables {
		for _, c := range t.Columns {
			c.Sensitivity = catalog.Public
		}
	}
	return cat, nil
}

func (s *stage) run(newWorld func(dice, string) *world, play func(*stage) bool) error {
	ctx := s.t.Context()
	s.dice = dice{rand.New(rand.NewPCG(s.seed, 0))}
	s.world = newWorld(s.dice, fmt.Sprint("world", s.seed))
	if err := s.db.Server.Exec(ctx, s.db.Name, "SET TimeZone = UTC; "+s.ddl()); err != nil {
		return fmt.Errorf("%w\nin %s", err, s.ddl())
	}
	for _, sql := range s.distribution(s.seed) {
		if err := s.db.Server.Exec(ctx, s.db.Name, sql); err != nil {
			return fmt.Errorf("%w\nin %s", err, sql)
		}
	}
	var err error
	if s.source, err = openUnder(ctx, s.db, oddZones[s.seed%uint64(len(oddZones))], dateOrders[s.seed%uint64(len(dateOrders))]); err != nil {
		return err
	}
	defer s.source.Close()
	cat, err := describe(ctx, s.source)
	if err != nil {
		return err
	}
	for _, t := range s.tables {
		described := cat.Table(catalog.Relation{Schema: s.schema, Name: t.name})
		described.RowEstimate = pick[int64](s.dice, 0, 1, 1e3, 1e5, 1e7, 1e9)
		for _, c := range described.Columns {
			if s.chance(80) { // values that repeat make a large anchor gather its rows
				c.Profile = &catalog.Profile{Sampled: 100, Distinct: 3}
			}
		}
	}
	s.compiler = &query.Compiler{Model: model.New(cat, s.definitions()), Guard: policy.NewGuard(cat, policy.Rules{}), MaxCost: math.MaxInt64}
	if s.chance(25) { // a plan is right with any of them left out
		s.compiler.Rewrites = slices.DeleteFunc(slices.Clone(rewrite.All), func(rewrite.Rule) bool { return s.chance(50) })
	}
	s.usable = slices.DeleteFunc(slices.Clone(s.metrics), func(m *metric) bool {
		return slices.ContainsFunc(m.readings(), func(r reading) bool { return s.compiler.Model.Metrics.Get(r.metric.name).Broken() != nil })
	})
	if len(s.usable) == 0 {
		return fmt.Errorf("no metric is usable: %v", model.New(cat, s.definitions()).Faults())
	}
	if !play(s) {
		return errors.New("too many failures")
	}
	return s.db.Server.Exec(ctx, s.db.Name, "DROP SCHEMA "+quoteName(s.schema)+" CASCADE")
}

func compileJSON(c *query.Compiler, arguments []byte) (*query.Compiled, *envelope.Error) {
	plan, err := c.CompileJSON(arguments)
	if err != nil {
		return nil, envelope.FromError(err).Error
	}
	return plan, nil
}

// ask runs a plan, and returns its answer and the rows that it was made from.
func ask(ctx context.Context, src *source.DB, plan *query.Compiled) (gjson.Result, [][]*string, error) {
	res, err := src.Read(ctx, tools.SourceQuery(plan.Query(), 0))
	if err != nil {
		return gjson.Result{}, nil, err
	}
	env, _ := plan.Answer(query.Outcome{Rows: res.Rows})
	return gjson.ParseBytes(env.JSON()), res.Rows, nil
}

// plan compiles the request. Where a path or a time column is in doubt, or
// a timestamp has no zone, it takes what the refusal suggests.
func (s *stage) plan(req *request) (plan *query.Compiled, refusal *envelope.Error) {
	for range 4 {
		plan, refusal = compileJSON(s.compiler, req.arguments())
		if s.wantsUTC(refusal) {
			req.timeZone = "UTC"
			continue
		}
		if refusal == nil || !strings.HasPrefix(string(refusal.Kind), "ambiguous") {
			break
		}
		suggested := gjson.ParseBytes(envelope.Marshal(refusal.Recovery.Args))
		req.via, req.timeDimension = nil, suggested.Get("time_dimension").Str
		for _, join := range suggested.Get("via").Array() {
			req.via = append(req.via, join.Str)
		}
	}
	return plan, refusal
}

// wantsUTC reports whether a call was refused since nothing says where timestamps with no zone were written.
func (w *world) wantsUTC(refusal *envelope.Error) bool {
	return refusal != nil && w.storedZone == nil && strings.Contains(refusal.Message, "stored_time_zone")
}

// settle is deferred. It counts a case that is undecided, and turns any other panic into an error.
func settle(seen *tally, err *error) {
	switch cause := recover().(type) {
	case nil:
	case undecided:
		seen.add("undecided", "undecided: "+string(cause))
	case repeatedKey:
		if cause.where != nil && cause.near().where != nil { // only the rows that their entity keeps are checked
			seen.add("undecided", "undecided: a row that may be left out meets several")
			return
		}
		*err = fmt.Errorf("it was answered, though a row meets several across %s", cause.name)
	default:
		*err = fmt.Errorf("%v\n%.1500s", cause, debug.Stack())
	}
}

// try returns an error unless the request is refused or rightly answered.
func (s *stage) try(req *request, seen *tally) (err error) {
	again := s.chance(8)
	plan, refusal := s.plan(req)
	if refusal != nil {
		seen.add("refused", "refused: "+string(refusal.Kind))
		return nil
	}
	answer, rows, err := ask(s.t.Context(), s.source, plan)
	if failure, ok := errors.AsType[*source.Error](err); ok && failure.Assertion == "uneven_hours" && req.grain == "hour" && isUneven(req.timeZone) {
		seen.add("refused", "refused: a window over uneven hours")
		return nil
	}
	if err != nil {
		return errors.Join(err, s.db.Server.Exec(s.t.Context(), s.db.Name, plan.SQL())) // for Postgres's own message
	}
	defer settle(seen, &err)
	if answer.Get("degradation_reason").Str == string(envelope.NoTimeDimension) {
		req = req.untimed()
	}
	if len(req.groups) == 0 && req.grain == "" && slices.ContainsFunc(req.having, func(f filter) bool { return !slices.Contains(req.outputs(), f.metric) }) {
		return errors.New("a filter on a metric that is not shown was answered, with nothing to group by")
	}
	routes := s.routes(req, answer)
	ev := s.evaluate(req.split(routes), routes)
	lines := ev.lines()
	page, err := ev.check(answer, lines)
	if err == nil && again {
		err = s.checkShownSQL(plan, answer, rows, req.limit)
	}
	if err == nil && s.chance(8) {
		err = s.checkFilterByShown(req, answer)
	}
	if err != nil {
		return fmt.Errorf("%w\ngot: %.500s\nwant, before paging:\n%.500s", err, answer.Get("data.rows").Raw, strings.Join(each(lines, ev.describe), "\n"))
	}
	seen.add("right")
	if slices.ContainsFunc(page, func(l line) bool { return l.backed }) {
		seen.add(ev.features(routes, lines, again)...)
		if s.compiler.Rewrites != nil {
			seen.add(withoutRewrites)
		}
		if strings.Contains(plan.SQL(), "RANGE BETWEEN") {
			seen.add(swept)
		}
		if gathering.MatchString(plan.SQL()) {
			seen.add(gathered)
		}
	}
	return nil
}

// routes reads the path and time column of each measure from the answer.
func (s *stage) routes(req *request, answer gjson.Result) map[*metric]route {
	if named := req.named(); len(named) > len(req.outputs()) { // the answer says nothing of the others
		all := *req
		all.metrics = slices.Concat(req.metrics, named[len(req.outputs()):])
		all.orderBy, all.having = nil, nil
		plan, refusal := compileJSON(s.compiler, all.arguments())
		if refusal != nil {
			panic(refusal)
		}
		answer = gjson.ParseBytes(plan.Explain().JSON())
	}
	var columns []query.Column
	if err := json.Unmarshal([]byte(answer.Get("data.columns").Raw), &columns); err != nil {
		panic(err)
	}
	sources := map[string]query.Source{}
	for _, c := range columns {
		if c.Entity != "" {
			sources[c.Key] = c.Source
		}
		for _, src := range c.Uses {
			sources[src.Metric] = src
		}
	}
	routes := map[*metric]route{}
	for _, r := range req.readings() {
		routes[r.metric] = s.route(req, r.metric, sources[r.metric.name])
	}
	return routes
}

func (s *stage) route(req *request, m *metric, src query.Source) route {
	bound := s.compiler.Model.Metrics.Get(m.name)
	rt := route{
		request: src.Paths,
		filters: each(bound.Filters, func(f model.Filter) []string { return f.Path.Joins() }),
		splits:  each(bound.Splits, func(f *model.Field) []string { return f.Path.Joins() }),
	}
	want := req.timeDimension
	switch own := m.anchor.table.columnsWhere(timeColumn); {
	case src.TimeColumn == "" && req.grain == "" && req.days == allTime && m.per == nil:
		return rt
	case want != "":
	case m.time != nil:
		rt.time, rt.timePath = m.time, bound.Time.Path.Joins()
		return rt
	case len(own) == 1:
		want = field{m.anchor.name, own[0]}.String()
	default:
		want = src.TimeColumn
	}
	if want != src.TimeColumn || want == "" {
		panic(fmt.Errorf("%s goes by the time column %q, not %q", m.name, src.TimeColumn, want))
	}
	parts := sbtest.Must(catalog.SplitName(want))
	for _, t := range s.tables {
		for _, c := range t.columnsWhere(func(c *column) bool { return c.name == parts[1] }) {
			rt.time, rt.timePath = &field{parts[0], c}, src.Paths[parts[0]]
		}
	}
	return rt
}

// evidence is what it takes to look into a failure by hand.
func (s *stage) evidence(req *request) string {
	var b strings.Builder
	for _, m := range s.metrics {
		if slices.Contains(req.named(), m) || slices.ContainsFunc(req.readings(), func(r reading) bool { return r.metric == m }) {
			fmt.Fprintf(&b, "%s\n", envelope.Marshal(m.definition()))
		}
	}
	return b.String() + s.background(req.arguments())
}

// background gives the SQL of a call and all of the world, in a run of one world.
func (s *stage) background(arguments []byte) string {
	if *cases > casesPerWorld {
		return "add -cases 1 to see the SQL and the rows"
	}
	var b strings.Builder
	if plan, refusal := compileJSON(s.compiler, arguments); refusal == nil {
		fmt.Fprintf(&b, "%s\n%s\n", gjson.GetBytes(plan.Explain().JSON(), "data.columns").Raw, plan.SQL())
	}
	fmt.Fprintf(&b, "%s\n%s", envelope.Marshal(s.definitions()), s.ddl()+strings.Join(s.distribution(s.seed), "\n"))
	return b.String()
}
