package query_test

import (
	"encoding/json"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/index/sqlparse"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// No name in fuzzShop holds a marker, so one in the SQL came from the agent.
var fuzzMarkers = []string{"zq9", "73.19"}

var fuzzRequests = []string{
	`{"name":"revenue"}`,
	`{"name":"zq9","group_by":["zq9.zq9"],"via":["zq9"],"time_zone":"zq9","week_start":"zq9","time_grain":"zq9"}`,
	`{"name":"revenue","group_by":["buyer.city","line.sku"],"order_by":[{"column":"revenue","direction":"desc"}],"limit":5,"offset":5}`,
	`{"name":"revenue","filters":[{"column":"line.sku","op":"contains","value":"zq9'); --\\%"},{"column":"sale.state","op":"not_in","values":["paid","zq9"]}]}`,
	`{"name":"revenue","filters":[{"column":"sale.total","op":"gt","value":73.19},{"column":"revenue","op":"in","value":"[73.19, 1e3]"}]}`,
	`{"name":"revenue","filters":[{"column":"sale.at","op":"lte","value":"2024-03-10T02:30:00"},{"column":"sale.tags","op":"eq","value":"{zq9}"}]}`,
	`{"name":"revenue","filters":[{"column":"buyer.email","op":"eq","value":"zq9\n$1\u202e"},{"column":"sale.total","op":"<=","value":"73.19"}]}`,
	`{"metrics":["revenue","skus"],"time_grain":"week","week_start":"sunday","time_zone":"Asia/Tokyo","fill":true,"time_dimension":"sale.at"}`,
	`{"formulas":[{"name":"zq9","formula":"73.19 * revenue / total(revenue)"},{"name":"zq9_b","formula":"zq9 - prior(zq9, 1, year)"}],` +
		`"group_by":["sale_buyer.city"],"time_grain":"month","order_by":[{"column":"zq9"}],"filters":[{"column":"zq9_b","op":"ne","value":0}]}`,
	`{"formulas":[{"name":"zq9","formula":"trailing(skus, 7, day) + running(balance, year)"}],"time_grain":"hour","time_range":{"start":"2024-02-29","end":"2024-03-31"}}`,
	`{"formulas":[{"name":"zq9\"","formula":"prior(running(revenue), 2, quarter)"}],"time_range":{"start":"0001-01-01","end":"9999-12-31"}}`,
	`{"name":"balance","group_by":"[\"buyer.gender\"]","via":"sale_buyer","limit":"3","fill":"true"}`,
	`{"select":["buyer.city as zq9","sum(sale.total * 73.19) filter (where line.sku ilike '%zq9') as \"zq9 b\"","count(*)"],"from":"sale","having":"zq9 <> 'zq9'","order_by":["2 desc nulls first"]}`,
	`{"let":["buyer.zq9 = date_trunc('month', min(sale.at))","sale.n = row_number() over (partition by buyer_id order by at)"],"select":["buyer.zq9","median(sale.n)"],"explain":true}`,
	`{"from":"buyer","select":["buyer.*"],"where":"not exists(sale as zq9 where zq9.buyer_id = buyer.id and zq9.at > now() - interval '73.19 days' and 'zq9' = any(zq9.tags))","distinct":true}`,
	`{"select":["case when line.weight between 1 and 73.19 then 'zq9' else lpad(sku, 9, 'zq9') end as k","string_agg(distinct sku, 'zq9')","percentile(weight, 0.5)"]}`,
	`{"select":["to_char(sale.at at time zone 'Asia/Tokyo', 'zq9')","extract(dow from sale.at)","cast(total as numeric(9, 2)) % 73.19","first(state order by at)"],"where":"sku ~ 'zq9' or gift is not true"}`,
	`{"select":["buyer.id","revenue as zq9","prior(revenue) as b","total(revenue, buyer.id)"],"time_grain":"month","fill":true,"then":[` +
		`{"select":["time_bucket","sum(zq9) filter (where b = 73.19) as w"]},{"select":["lag(w, 1, 73.19) over (order by time_bucket)","avg(w) over (order by w rows between 2 preceding and current row)"],"limit":3}]}`,
}

// FuzzCompile checks that any arguments give a refusal that can be followed,
// or one SELECT that holds none of the agent's text.
func FuzzCompile(f *testing.F) {
	c := fuzzShop(f)
	for _, request := range fuzzRequests {
		f.Add([]byte(request))
	}
	f.Fuzz(func(t *testing.T, arguments []byte) {
		for _, parse := range []func([]byte) (request.Call, error){query.Parse[request.GetMetric], query.Parse[request.Query]} {
			req, _ := parse(arguments)
			if masked := envelope.Marshal(c.Mask(req)); !json.Valid(masked) {
				t.Errorf("the audit log would get %s", masked)
			}
		}
		plan, err := c.CompileJSON(arguments)
		if err != nil {
			checkFuzzedRefusal(t, c, envelope.FromError(err))
			return
		}
		checkFuzzedSQL(t, plan)
		answer, _ := plan.Answer(query.Outcome{})
		checkFuzzedEnvelope(t, answer)
		checkFuzzedView(t, c, arguments, plan)
	})
}

// checkFuzzedView checks that a link would run the very call that it was made for, and could word it.
func checkFuzzedView(t *testing.T, c *query.Compiler, arguments []byte, plan *query.Compiled) {
	req, err := query.Parse[request.Query](arguments)
	if err != nil || req.(request.Query).Select == nil {
		req, _ = query.Parse[request.GetMetric](arguments)
	}
	if again, err := c.CompileJSON(envelope.Marshal(req)); err != nil || again.SQL() != plan.SQL() {
		t.Errorf("stored as %s, the call means something else (%v)", envelope.Marshal(req), err)
	}
	if sheet := plan.Sheet(query.Outcome{}); sheet.Question.Title == "" || len(sheet.Columns) == 0 {
		t.Errorf("the sheet is %+v", sheet)
	}
}

func checkFuzzedEnvelope(t *testing.T, env envelope.Envelope) {
	if raw := env.JSON(); !json.Valid(raw) || len(raw) > envelope.MaxBytes {
		t.Errorf("the envelope is not JSON, or is too long at %d bytes: %.500s", len(raw), raw)
	}
}

func checkFuzzedRefusal(t *testing.T, c *query.Compiler, env envelope.Envelope) {
	checkFuzzedEnvelope(t, env)
	switch recovery := env.Error.Recovery; {
	case recovery.Tool.Value == "" || recovery.Args == nil:
		t.Errorf("no recovery from %v", env.Error)
	case recovery.Tool.Value == "get_metric" || recovery.Tool.Value == "query":
		if _, err := c.CompileJSON(envelope.Marshal(recovery.Args)); err != nil {
			t.Errorf("the suggested call %s fails: %v", envelope.Marshal(recovery.Args), err)
		}
	}
}

func checkFuzzedSQL(t *testing.T, plan *query.Compiled) {
	sql := plan.Query().SQL
	for _, marker := range fuzzMarkers {
		if strings.Contains(strings.ToLower(sql), marker) {
			t.Errorf("the agent's text is in the SQL:\n%s", sql)
		}
	}
	for _, text := range []string{sql, plan.SQL()} {
		if _, err := sqlparse.Parse(text); err != nil && !strings.Contains(err.Error(), "too deeply nested") { // sqlparse stops short of Postgres
			t.Errorf("not one SELECT: %v\n%s", err, text)
		}
	}
}

func fuzzShop(f *testing.F) *query.Compiler {
	cat, defs := &catalog.Catalog{}, &semantic.Definitions{}
	entity := func(name string, columns ...string) *catalog.Table {
		table := &catalog.Table{Relation: catalog.Relation{Schema: "public", Name: name}, Type: catalog.PlainTable}
		table.UniqueKeys = []catalog.UniqueKey{{Index: name + "_pkey", Columns: []string{"id"}, Primary: true}}
		for _, column := range append(columns, "id int8") {
			name, base, _ := strings.Cut(column, " ")
			table.Columns = append(table.Columns, &catalog.Column{Name: name, DataType: base, BaseType: base, Tag: catalog.Tag{Sensitivity: catalog.Public}})
		}
		cat.Tables = append(cat.Tables, table)
		defs.Entities = append(defs.Entities, &semantic.Entity{Header: semantic.Header{Name: name}, Table: table.Relation, Identity: []string{"id"}})
		return table
	}
	buyer := entity("buyer", "city text", "email text", "gender text", "born date")
	entity("line", "sale_id int8", "sku varchar", "weight float4", "gift bool", "token uuid")
	sale := entity("sale", "buyer_id int8", "total numeric", "at timestamptz", "state state", "tags text")
	buyer.People, buyer.Column("email").Sensitivity, buyer.Column("gender").Sensitivity = true, catalog.PII, catalog.Confidential
	sale.Column("state").EnumLabels, sale.Column("tags").Array = []string{"open", "paid"}, true

	for _, ends := range [][2]string{{"line", "sale"}, {"sale", "buyer"}} {
		defs.Joins = append(defs.Joins, &semantic.Join{
			Header: semantic.Header{Name: ends[0] + "_" + ends[1]}, Source: ends[0], Target: ends[1],
			On: []semantic.JoinKey{{Source: ends[1] + "_id", Target: "id"}},
		})
	}
	at, total := semantic.Ref{Owner: "sale", Column: "at"}, semantic.Measure{Agg: semantic.Sum, Column: "total"}
	defs.Metrics = []*semantic.Metric{
		{Header: semantic.Header{Name: "balance"}, Entity: "sale", Measure: total, TimeDimension: at, Snapshot: &semantic.Snapshot{Per: []string{"buyer_id"}}},
		{Header: semantic.Header{Name: "revenue"}, Entity: "sale", Measure: total, TimeDimension: at},
		{Header: semantic.Header{Name: "skus"}, Entity: "line", Measure: semantic.Measure{Agg: semantic.CountDistinct, Column: "sku"}, TimeDimension: at},
	}
	if faults := model.New(cat, defs).Faults(); faults != nil {
		f.Fatal(faults)
	}
	return &query.Compiler{Model: model.New(cat, defs), Guard: policy.NewGuard(cat, policy.Rules{})}
}
