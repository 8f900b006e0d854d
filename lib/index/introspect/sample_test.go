package introspect

import (
	"fmt"
	"strings"
	"testing"

	"sb/lib/catalog"
)

func TestAColumnSaysWhyItHasNoSample(t *testing.T) {
	pg := build(t, `
		CREATE TABLE read AS SELECT 'x' AS c; CREATE TABLE empty (c text); CREATE TABLE deleted AS TABLE read; DELETE FROM deleted;
		CREATE TABLE hidden AS TABLE read; ALTER TABLE hidden ENABLE ROW LEVEL SECURITY;
		CREATE FUNCTION cancel() RETURNS bool LANGUAGE plpgsql AS 'BEGIN RAISE query_canceled; END';
		CREATE TABLE slow AS TABLE read; ALTER TABLE slow ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON slow USING (cancel());
		CREATE TABLE huge AS SELECT array_agg(md5(n::text)) AS c FROM generate_series(1, 500) n;
		CREATE TABLE sparse WITH (autovacuum_enabled = off, fillfactor = 10) AS SELECT repeat('x', 700) AS c FROM generate_series(1, 1000);
		DELETE FROM sparse WHERE ctid <> '(0,1)';
		CREATE VIEW shown AS TABLE hidden;
		GRANT SELECT ON ALL TABLES IN SCHEMA public TO PUBLIC; CREATE TABLE shut AS TABLE read`)
	states := func(r result) string {
		var all []string
		for _, table := range r.Tables {
			c := table.Column("c")
			all = append(all, fmt.Sprintf("%s:%s:%d", table.Name, c.Unsampled, c.Profile.Filled()))
		}
		return strings.Join(all, " ")
	}
	url := pg.Role(t, "outsider")
	equal(t, states(index(t, url, Options{})),
		"deleted::0 empty::0 hidden:row_security:0 huge:too_large:0 read::1 shown::0 shut:denied:0 slow:timeout:0 sparse::1")
	unread := index(t, url, Options{NoSample: true})
	equal(t, []catalog.Unsampled{unread.column("read.c").Unsampled, unread.column("empty.c").Unsampled}, []catalog.Unsampled{catalog.SampleNotAsked, ""})
	equal(t, unread.notes, "")
}

func TestOnlyConstantJSONKeysAreRecorded(t *testing.T) {
	r := index(t, build(t, `
		CREATE TABLE t AS SELECT
			jsonb_build_object('plan', 'Marker', 'seatCount', n, 'is_trial', n > 9, 'tags', '["Marker"]'::jsonb,
				'utm', jsonb_build_object('source', CASE WHEN n % 2 = 0 THEN to_jsonb(n) WHEN n < 20 THEN '"Marker"' END),
				'marker@example.com', 1, 'marker' || n, 1) || CASE WHEN n < 3 THEN '{"coupon": 1}'::jsonb ELSE '{}' END AS doc,
			json_build_object('zmarker', 1, 'qmarker', 1, 'mary', 1, 'grant', 1) AS by_user_name,
			jsonb_build_object('user_17', 1, 'order_4', 1) AS by_id,
			jsonb_build_object('2026-01-31', 1, '771177', 1, '0b9c1e52-7d1f-4c6e-9a55-3f2d8c7b6a10', 1, 'cus_NffrFeUfNV2Hib', 1) AS by_code,
			jsonb_build_object('mary_account', 1, 'zmarker_role', 1, 'Mary Marker', 1) AS by_name,
			'[{"plan": 1}]'::jsonb AS list
		FROM generate_series(1, 40) n`).URL, Options{})
	var got []string
	for _, c := range r.table("t").Columns {
		for _, k := range c.Keys {
			got = append(got, fmt.Sprintf("%s.%s %s %d", c.Name, strings.Join(k.Path, "."), k.Type, k.Profile.Filled()))
		}
	}
	equal(t, got, []string{"doc.is_trial boolean 40", "doc.plan text 40", "doc.seatCount numeric 40", "doc.utm.source text 30"})
	equal(t, strings.Contains(strings.ToLower(r.stream), "marker"), false)
}
