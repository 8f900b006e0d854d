package acceptance

import (
	"fmt"
	"testing"

	"sb/lib/serve"
	"sb/lib/test/agenttest"
)

// In Tokyo, callouts 2 and 4 are on 5 January. In UTC, 4 and 8 are.
const callouts = `CREATE TABLE callout (id int PRIMARY KEY, opened_at timestamptz, noted text DEFAULT '01/02/26');
	INSERT INTO callout VALUES (1, '2026-01-04 10:00Z'), (2, '2026-01-04 20:00Z'), (4, '2026-01-05 10:00Z'), (8, '2026-01-05 20:00Z');`

func TestViewsAndPoliciesHaveTheRolesZoneAndDateOrder(t *testing.T) {
	t.Parallel()
	db := database(t, callouts+`
		CREATE FUNCTION day_of(timestamptz) RETURNS date STABLE LANGUAGE sql AS 'SELECT $1::date';
		CREATE VIEW by_cast AS SELECT id FROM callout WHERE opened_at::date = '2026-01-05';
		CREATE VIEW by_function AS SELECT id FROM callout WHERE day_of(opened_at) = '2026-01-05';
		CREATE VIEW by_constant AS SELECT id FROM callout WHERE opened_at > '2026-01-05 00:00Z';
		CREATE VIEW by_today AS SELECT id FROM callout WHERE current_date = (now() AT TIME ZONE 'Asia/Tokyo')::date AND id = extract(timezone_hour FROM now()) - 1;
		CREATE VIEW short_year AS SELECT extract(month FROM noted::date)::int AS id FROM callout WHERE id = 1;
		CREATE VIEW long_year AS SELECT extract(month FROM replace(noted, '26', '2026')::date)::int AS id FROM callout WHERE id = 1;
		CREATE TABLE secured AS TABLE callout;
		CREATE POLICY one_day ON secured USING (opened_at::date = '2026-01-05')`)
	url := db.Role(t, "in_tokyo")
	db.Exec(t, "GRANT pg_read_all_data TO in_tokyo; ALTER ROLE in_tokyo SET timezone = 'Asia/Tokyo'; ALTER DATABASE "+db.Name+" SET datestyle = 'SQL, MDY'")
	sums, entities := map[string]string{"by_cast": "6", "by_function": "6", "by_constant": "12", "by_today": "8", "short_year": "1", "long_year": "1", "secured": "6"}, ""
	for name := range sums {
		entities += entity(name, "public."+name, "id")
	}
	a := agenttest.New(t, db, entities+entity("callout", "public.callout", "id"), func(o *serve.Options) { o.Connection = url })
	db.Exec(t, "ALTER TABLE secured ENABLE ROW LEVEL SECURITY") // which the index does not know
	for name, sum := range sums {
		wantRows(t, a, fmt.Sprintf(`{"select":["sum(%s.id)"]}`, name), sum)
	}
	wantRows(t, a, `{"select":["sum(callout.id)"],"where":"callout.opened_at::date = '2026-01-05'"}`, "12") // a call keeps its own zone
}

func TestACallIsNotInTheDatabasesZone(t *testing.T) {
	t.Parallel()
	db := database(t, `CREATE TABLE day (day date PRIMARY KEY, size int); INSERT INTO day VALUES ('2026-03-08', 5), ('2026-03-07', 7);
		CREATE TABLE shift (id int PRIMARY KEY, starts_at timestamptz UNIQUE, during tstzrange);
		INSERT INTO shift VALUES (1, '2026-03-08 00:00Z', '[2026-03-08 00:00Z,infinity)'), (2, 'infinity', NULL), (3, '0044-03-15 00:00Z BC', NULL)`)
	db.Exec(t, "ALTER DATABASE "+db.Name+" SET timezone = 'America/New_York'")
	a := serveKeys(t, db, join("shift_day", "shift.starts_at", "day.day"))
	answers(t, a, []answer{
		{"an instant as text", `{"select":["shift.id","shift.starts_at::text"],"order_by":["shift.id"]}`, "1|2026-03-08 00:00:00+00; 2|infinity; 3|0044-03-15 00:00:00+00 BC"},
		{"a time that the database's clocks skip", `{"select":["shift.id","to_timestamp('8 of 3 2026 02:30', 'DD \"of\" MM YYYY HH24:MI')"],"where":"shift.id = 1"}`, "1|2026-03-08T02:30:00Z"},
		{"a range", `{"select":["shift.id","shift.during"],"where":"shift.during = '[2026-03-08,infinity)'"}`, `1|["2026-03-08 00:00:00+00",infinity)`},
		{"a join from an instant to a date", `{"select":["shift.id","day.size"],"where":"shift.id = 1"}`, "1|5"},
		{"a join from a date to an instant", `{"from":"day","select":["day.size","count(shift.*)"],"order_by":["day.size"]}`, "5|1; 7|0; null|2"},
	})
}
