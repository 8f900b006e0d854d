package dbt_test

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/draft/dbt"
	"sb/lib/draft/suggest"
	"sb/lib/model/semantic"
	"sb/lib/test/agenttest"
	"sb/lib/test/sbtest"
)

var siteDir = filepath.Join(sbtest.Root(), "testdata", "dbt", "site_built")

// serve applies a draft as its files have it.
func (s shop) serve(t *testing.T, d *suggest.Draft) *agenttest.Agent {
	var documents []string
	for _, f := range d.Files() {
		documents = append(documents, f.YAML)
	}
	return agenttest.New(t, s.db, strings.Join(documents, "---\n"))
}

// compare asks for each metric in a file of MetricFlow's answers, whose first columns are the
// groups. Where MetricFlow has no value, the metric may be 0.
func compare(t *testing.T, a *agenttest.Agent, d *suggest.Draft, path, grain string, groups ...string) {
	t.Helper()
	records := sbtest.Must(csv.NewReader(strings.NewReader(string(sbtest.Must(os.ReadFile(path))))).ReadAll())
	keys := max(len(groups), 1)
	for i := keys; i < len(records[0]); i++ {
		name := records[0][i]
		if slices.ContainsFunc(d.Definitions.Metrics, func(m *semantic.Metric) bool { return m.Name == name+"_last_touch" }) {
			name += "_last_touch"
		}
		call := sbtest.Must(json.Marshal(struct {
			Name   string   `json:"name"`
			Grain  string   `json:"time_grain,omitempty"`
			Groups []string `json:"group_by,omitempty"`
		}{name, grain, groups}))
		got := map[string]float64{}
		for _, row := range a.Rows(t, string(call)) {
			values := strings.Split(strings.ReplaceAll(row, "null", ""), "|")
			got[strings.Join(values[:keys], "|")] = gjson.Parse(values[keys]).Num
		}
		for _, record := range records[1:] {
			key := strings.TrimSuffix(strings.Join(record[:keys], "|"), " 00:00:00")
			if want := sbtest.Must(strconv.ParseFloat(cmp.Or(record[i], "0"), 64)); math.Abs(got[key]-want) > 1e-9 {
				t.Errorf("%s gives %v for %q, and MetricFlow %v", call, got[key], key, want)
			}
			delete(got, key)
		}
		for key, value := range got {
			if value != 0 {
				t.Errorf("%s gives %v for %q, and MetricFlow no row", call, value, key)
			}
		}
	}
}

func TestMetricsAgreeWithMetricFlow(t *testing.T) {
	t.Parallel()
	s := built(t, siteDir)
	d := s.draft(nil)
	if len(d.Skipped) != 2 || !strings.Contains(reason(d, "metric sales_or_one"), "NULL from 0") || !strings.Contains(reason(d, "metric minute_range"), "aggregate") {
		t.Errorf("skipped %q", d.Skipped)
	}
	a := s.serve(t, d)
	compare(t, a, d, filepath.Join(siteDir, "metric_time__month.csv"), "month")
	compare(t, a, d, filepath.Join(siteDir, "metric_time__day.csv"), "day")
	compare(t, a, d, filepath.Join(siteDir, "visit__channel.csv"), "", "visit.channel")
	compare(t, a, d, filepath.Join(siteDir, "depot__region.csv"), "", "depot.region")
	compare(t, a, d, filepath.Join(siteDir, "sale__state,sale__size.csv"), "", "sale.state_dbt", "sale.size")

	// Sales have several times, so only the call can say at which a plan holds.
	const byPlan = `{"name":"cents_due","filters":[{"column":"membership.plan","op":"eq","value":"pro"}]`
	if reply := a.Call(t, "get_metric", byPlan+"}"); !reply.Get("error").IsObject() {
		t.Errorf("a join was chosen for the call: %s", reply.Get("data"))
	}
	if got, want := a.Rows(t, byPlan+`,"via":["sale_member_at_due_on"]}`), a.Rows(t, `{"name":"pro_cents_due"}`); !slices.Equal(got, want) {
		t.Errorf("by its own time, got %v, want %v", got, want)
	}

	if again := s.draft(d.Definitions).Definitions; !reflect.DeepEqual(again, new(semantic.Definitions)) {
		t.Errorf("a second import drafts %+v", again)
	}
}

func TestOpenSemanticInterchange(t *testing.T) {
	t.Parallel()
	s := built(t, siteDir)
	d := s.draft(nil)
	got := s.serve(t, d).Rows(t, `{"metrics":["ticket_minutes","handling_minutes","minutes_a_ticket","ticket_count"]}`)
	want := s.db.Rows(t, "SELECT sum(minutes), sum(minutes - waited), round(avg(minutes), 13), count(*) FROM analytics.tickets")[0]
	if got[0] != strings.Join(want, "|") {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, j := range d.Definitions.Joins {
		if j.Source == "tickets" || j.Source == "desks" {
			t.Errorf("two keys that are both called id gave the join %s", j.Name)
		}
	}
}

func TestComputedColumnsBesideOtherEntities(t *testing.T) {
	t.Parallel()
	s, dir := built(t, siteDir), t.TempDir()
	mine := &semantic.Entity{Header: semantic.Header{Name: "mine"}, Table: catalog.Relation{Schema: "analytics", Name: "sales"}, Identity: []string{"id"}}
	d := s.draft(&semantic.Definitions{Entities: []*semantic.Entity{mine}})
	if why := reason(d, "metric cents_due"); mine.Columns != nil || !strings.Contains(why, `due_on: {expr: "shipped_on + 10"}`) {
		t.Errorf("the operator's entity has the columns %v, and cents_due was skipped as %q", mine.Columns, why)
	}
	if why := reason(d, "metric paid_share"); why != "" {
		t.Errorf("a filter needs no column, and was skipped: %s", why)
	}

	sbtest.Must(suggest.FromCatalog(s.cat, suggest.Options{}).Write(dir))
	for run := range 2 {
		opts := sbtest.Must(suggest.Resume(dir, s.cat, semantic.DBTImport))
		d := sbtest.Must(dbt.Import(strings.NewReader(s.manifest), s.cat, opts))
		written := sbtest.Must(d.Write(dir))
		if why := reason(d.Draft, "dimension"); why != "" || run > 0 && written.Created != nil || run > 0 && written.Refreshed != nil {
			t.Errorf("import %d over drafts skipped a dimension as %q, and wrote %v and %v", run, why, written.Created, written.Refreshed)
		}
	}
	a := agenttest.New(t, s.db, "")
	a.ApplyFolder(t, dir)
	got := a.Rows(t, `{"select":["count(*)"],"where":"sale.size = 'small'"}`)
	if want := s.db.Rows(t, "SELECT count(*) FROM analytics.sales WHERE cents < 400")[0]; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
