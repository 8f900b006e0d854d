package query_test

import (
	"fmt"
	"testing"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query"
	"sb/lib/serve/envelope"
)

// web returns n entities, each of which refers to two earlier ones and has a metric.
func web(n int) *query.Compiler {
	cat, defs := new(catalog.Catalog), new(semantic.Definitions)
	name := func(i int) string { return fmt.Sprint("e", i) }
	for i := range n {
		t := &catalog.Table{
			Relation:   catalog.Relation{Schema: "public", Name: name(i)},
			UniqueKeys: []catalog.UniqueKey{{Columns: []string{"id"}, Primary: true}},
		}
		for _, c := range [][2]string{{"id", "int8"}, {"a", "int8"}, {"b", "int8"}, {"cents", "int4"}, {"status", "text"}, {"at", "timestamptz"}} {
			t.Columns = append(t.Columns, &catalog.Column{Name: c[0], BaseType: c[1], Tag: catalog.Tag{Sensitivity: catalog.Public}})
		}
		cat.Tables = append(cat.Tables, t)
		defs.Entities = append(defs.Entities, &semantic.Entity{Header: semantic.Header{Name: name(i)}, Table: t.Relation, Identity: []string{"id"}})
		defs.Metrics = append(defs.Metrics, &semantic.Metric{
			Header: semantic.Header{Name: name(i) + "_sum"}, Entity: name(i),
			Measure: semantic.Measure{Agg: semantic.Sum, Column: "cents"}, TimeDimension: semantic.Ref{Owner: name(i), Column: "at"},
		})
		for k, key := range []string{"a", "b"} {
			defs.Joins = append(defs.Joins, &semantic.Join{
				Header: semantic.Header{Name: name(i) + "_" + key}, Source: name(i), Target: name(i / (2 + k)),
				On: []semantic.JoinKey{{Source: key, Target: "id"}}, Default: k == 0,
			})
		}
	}
	return &query.Compiler{Model: model.New(cat, defs), Guard: policy.NewGuard(cat, policy.Rules{})}
}

// BenchmarkCompile times a request from its JSON to its SQL, with as many
// entities as the demo has and with 1,000.
func BenchmarkCompile(b *testing.B) {
	for _, n := range []int{12, 1000} {
		c := web(n)
		for _, r := range [][2]string{
			{"by month", `{"name":"e%d_sum","time_grain":"month"}`},
			{"joins", `{"name":"e%d_sum","group_by":["e1.status"],"filters":[{"column":"e2.status","op":"eq","value":"paid"}]}`},
			{"fan-out", `{"name":"e2_sum","group_by":["e%d.status"]}`},
			{"growth", `{"formulas":[{"name":"g","formula":"e%d_sum / prior(e%[1]d_sum) - 1"}],"time_grain":"month","group_by":["e%[1]d_a.status"]}`},
			{"listing", `{"select":["e%d.id","e%[1]d_a.status"],"where":"e%[1]d.at >= current_date - 30","order_by":["e%[1]d.at desc"]}`},
			{"own aggregates", `{"select":["e1.status","sum(e%d.cents * 2) filter (where e%[1]d.status = 'paid') as s","count(e2.*)","rank() over (order by s)"]}`},
			{"exists", `{"from":"e2","select":["count(*)"],"where":"not exists(e%d where e%[1]d.cents > 100)"}`},
			{"cohort", `{"let":["e2.cohort = date_trunc('month', min(e%d.at))"],"select":["e2.cohort","count(e2.*) as n"],"then":[{"select":["avg(n)"]}]}`},
		} {
			arguments := fmt.Appendf(nil, r[1], min(n-1, 11<<6))
			if _, err := c.CompileJSON(arguments); err != nil { // a tie, which the suggested via settles
				arguments = envelope.Marshal(envelope.FromError(err).Error.Recovery.Args)
			}
			b.Run(fmt.Sprint(n, "/", r[0]), func(b *testing.B) {
				for b.Loop() {
					plan, err := c.CompileJSON(arguments)
					if err != nil {
						b.Fatal(err)
					}
					plan.Query()
				}
			})
		}
	}
}
