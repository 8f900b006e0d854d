package acceptance

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
)

func TestTime(t *testing.T) {
	t.Parallel()
	db := database(t, `
		CREATE TABLE event (id serial PRIMARY KEY, at timestamptz, amount int);
		INSERT INTO event (at, amount) VALUES
			('2026-10-24 23:15Z', 200), ('2026-10-25 00:15Z', 100), ('2026-10-25 01:15Z', 50),
			('2026-08-10 12:00Z', 1), ('2026-08-10 23:59:59.5Z', 2), ('2026-08-11 00:00Z', 4),
			('2026-02-01 12:00Z', 8), ('2026-03-31 12:00Z', 16), ('2026-04-02 12:00Z', 32);
		CREATE TABLE tick (id serial PRIMARY KEY, at timestamp);
		INSERT INTO tick (at) SELECT generate_series(timestamp '2026-01-01 12:00', '2026-01-20 12:00', '1 day');
		CREATE TABLE level (id serial PRIMARY KEY, day date, amount int, tank int DEFAULT 1);
		INSERT INTO level (day, amount) VALUES ('2026-01-15', 5), ('2026-01-31', 10), ('2026-02-28', 20)`)
	db.Exec(t, "ALTER DATABASE "+db.Name+" SET timezone = 'America/Chicago'")
	a := serveKeys(t, db, metric("amount", "sum", "event.amount", "time_dimension: event.at")+
		metric("ticks", "count", "tick.id", "time_dimension: tick.at")+
		metric("closing", "sum", "level.amount", "time_dimension: level.day", "snapshot: {take: last, per: [tank]}"))

	answers(t, a, []answer{
		{"bounds near a change of clocks pick the right hour", `{"name":"amount","time_zone":"Europe/Amsterdam","filters":[
			{"column":"event.at","op":"gte","value":"2026-10-25 01:00"},{"column":"event.at","op":"lt","value":"2026-10-25 02:00"}]}`, "200"},
		{"an hour that happens twice is two buckets", `{"name":"amount","time_zone":"Europe/Amsterdam","time_grain":"hour","time_range":{"start":"2026-10-25"}}`,
			"2026-10-25T01:00:00+02:00|200; 2026-10-25T02:00:00+02:00|100; 2026-10-25T02:00:00+01:00|50"},
		{"a range holds all of its last day", `{"name":"amount","time_range":{"start":"2026-08-01","end":"2026-08-10"}}`, "3"},
		{"a filter holds all of its last day", `{"name":"amount","filters":[
			{"column":"event.at","op":"gte","value":"2026-08-01"},{"column":"event.at","op":"lte","value":"2026-08-10"}]}`, "3"},
		{"a zoneless timestamp gains no offset", `{"name":"ticks","group_by":["tick.at"],"limit":1}`, "2026-01-01T12:00:00|1"},
		{"weeks start on Monday", `{"name":"amount","time_grain":"week","time_range":{"start":"2026-01-26","end":"2026-02-01"}}`, "2026-01-26|8"},
		{"weeks start on the day asked for",
			`{"name":"amount","time_grain":"week","week_start":"sunday","time_range":{"start":"2026-02-01","end":"2026-02-07"}}`, "2026-02-01|8"},
		{"the prior month keeps its 31st", `{"formulas":[{"name":"a","formula":"prior(amount)"},{"name":"b","formula":"prior(amount, 1, month)"}],
			"time_grain":"month","time_range":{"start":"2026-04-01","end":"2026-04-30"}}`, "2026-04-01|16|16"},
		{"the month before a whole month keeps its 31st",
			`{"formulas":[{"name":"a","formula":"prior(amount, 1, month)"}],"time_range":{"start":"2026-04-01","end":"2026-04-30"}}`, "16"},
		{"a window reads rows before the range", `{"formulas":[{"name":"a","formula":"trailing(ticks, 1, week)"},{"name":"b","formula":"trailing(ticks, 7, day)"}],
			"time_grain":"day","time_range":{"start":"2026-01-10","end":"2026-01-11"}}`, "2026-01-10|7|7; 2026-01-11|7|7"},
		{"a balance is taken in each period", `{"name":"closing","time_grain":"month"}`, "2026-01-01|10; 2026-02-01|20"},
		{"a balance with no grain is the last", `{"name":"closing"}`, "20"},
	})
}

// explain returns Postgres's plan for the SQL of an answer.
func explain(t *testing.T, db *pgtest.DB, env gjson.Result) string {
	t.Helper()
	var values []string
	for _, v := range env.Get("data.sql_params").ForEach {
		values = append(values, "'"+v.Str+"'")
	}
	return bySQL(t, db, "SET enable_seqscan = off; PREPARE q AS "+cmp.Or(env.Get("data.sql_skeleton").Str, env.Get("data.sql").Str)+"; EXPLAIN EXECUTE q("+strings.Join(values, ", ")+")")
}

func TestTimeFiltersUseAnIndexAndPrunePartitions(t *testing.T) {
	t.Parallel()
	const march = `"time_range":{"start":"2026-03-10","end":"2026-03-12"}`
	partition := regexp.MustCompile(`on (fact_[a-z]{3})\b`)
	for _, column := range []string{"timestamptz UTC", "timestamp UTC", "timestamp America/Lima", "date UTC"} {
		kind, zone, _ := strings.Cut(column, " ")
		t.Run(column, func(t *testing.T) {
			db := database(t, `CREATE TABLE fact (id int, at `+kind+`, PRIMARY KEY (id, at)) PARTITION BY RANGE (at);
				CREATE TABLE fact_jan PARTITION OF fact FOR VALUES FROM ('2026-01-01') TO ('2026-02-01');
				CREATE TABLE fact_feb PARTITION OF fact FOR VALUES FROM ('2026-02-01') TO ('2026-03-01');
				CREATE TABLE fact_mar PARTITION OF fact FOR VALUES FROM ('2026-03-01') TO ('2026-04-01');
				CREATE TABLE fact_apr PARTITION OF fact FOR VALUES FROM ('2026-04-01') TO ('2026-05-01');
				CREATE INDEX ON fact (at)`)
			a := serveKeys(t, db, metric("facts", "count", "fact.id", "time_dimension: fact.at")+calendarOf("stored_time_zone: "+zone))
			for request, want := range map[string]string{
				`{"name":"facts",` + march + `}`: "fact_mar",
				`{"name":"facts","time_grain":"week","time_zone":"Asia/Tokyo","fill":true,` + march + `}`:                     "fact_mar",
				`{"formulas":[{"name":"f","formula":"trailing(facts, 7, day)"}],"time_grain":"day",` + march + `}`:            "fact_mar",
				`{"formulas":[{"name":"f","formula":"facts - prior(facts, 2, month)"}],` + march + `}`:                        "fact_jan fact_mar",
				`{"formulas":[{"name":"f","formula":"facts - prior(facts)"}],"time_grain":"day",` + march + `}`:               "fact_mar",
				filtered("facts", "fact.at", "eq", `"2026-02-10"`):                                                            "fact_feb",
				filtered("facts", "fact.at", "in", `["2026-02-10","2026-04-10"]`):                                             "fact_apr fact_feb",
				`{"name":"facts","time_zone":"Asia/Tokyo","filters":[{"column":"fact.at","op":"gt","value":"2026-04-10"}]}`:   "fact_apr",
				`{"select":["facts"],"where":"date(fact.at) = '2026-02-10'","time_zone":"Asia/Tokyo","explain":true}`:         "fact_feb",
				`{"select":["facts"],"where":"timestamptz '2026-04-20 12:00Z' - interval '7 days' < fact.at","explain":true}`: "fact_apr",
			} {
				plan := explain(t, db, a.Call(t, agenttest.ToolOf(request), request))
				var read []string
				for _, m := range partition.FindAllStringSubmatch(plan, -1) {
					read = append(read, m[1])
				}
				slices.Sort(read)
				if got := strings.Join(slices.Compact(read), " "); got != want || !strings.Contains(plan, "Index Cond: (") || strings.Contains(plan, "Seq Scan") {
					t.Errorf("%s reads %s, want %s by an index:\n%s", request, got, want, plan)
				}
			}
		})
	}
}
