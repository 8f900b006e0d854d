package acceptance

import (
	"fmt"
	"testing"
)

func TestAWindowSeesTiedRowsByTheirKeys(t *testing.T) {
	t.Parallel()
	a := serveKeys(t, database(t, `
		CREATE TABLE item (id int PRIMARY KEY, size int);
		INSERT INTO item VALUES (4, 2), (2, 1), (3, 2), (1, 1)`), "")
	for window, rows := range map[string]string{
		"string_agg(id::text, '') over ()":                                                    "1234; 1234; 1234; 1234",
		"string_agg(id::text, '') over (partition by size)":                                   "12; 12; 34; 34",
		"string_agg(id::text, '') over (order by size desc)":                                  "3412; 3412; 34; 34",
		"last_value(id) over (order by size)":                                                 "2; 2; 4; 4",
		"nth_value(id, 2) over ()":                                                            "2; 2; 2; 2",
		"first_value(id) over (order by size range between 1 preceding and current row)":      "1; 1; 1; 1",
		"first_value(id) over (order by size groups between current row and 1 following) * 2": "2; 2; 6; 6",
	} {
		wantRows(t, a, fmt.Sprintf(`{"from":"item","select":[%q]}`, window), rows)
	}
	wantRows(t, a, `{"from":"item","select":["last_value(id) over () as last"],"distinct":true,"order_by":["last"]}`, "4")
}

func TestSamplesDoNotFollowWhereRowsAreStored(t *testing.T) {
	t.Parallel()
	a := serveKeys(t, database(t, `
		CREATE TABLE item (id int PRIMARY KEY);
		CREATE TABLE member (email text PRIMARY KEY, visits int);
		INSERT INTO item SELECT generate_series(2000, 1, -1);
		INSERT INTO member SELECT i || '@example.com', i FROM generate_series(9, 1, -1) i`), "")
	wantFields(t, a.Call(t, "describe_entity", `{"name":"item"}`), "data.columns.0.sample_values", "[1,2,3]")
	wantFields(t, a.Call(t, "describe_entity", `{"name":"member"}`), "data.columns.1.sample_values", "[1,2,3]")
}
