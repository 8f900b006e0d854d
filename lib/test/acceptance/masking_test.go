package acceptance

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
)

// serveParcels serves a table whose labels were harmless when it was indexed.
func serveParcels(t *testing.T, laterLabels ...string) (*agenttest.Agent, *pgtest.DB) {
	t.Helper()
	t.Parallel()
	db := database(t, `
CREATE TABLE depots (id int PRIMARY KEY, email text);
INSERT INTO depots VALUES (1, 'dock@example.com');
CREATE TABLE parcels (id serial PRIMARY KEY, depot_id int DEFAULT 1 REFERENCES depots, label text, codes text[], order_number text);
INSERT INTO parcels (label, codes, order_number) SELECT 'box', '{a}', 4000000000000000 + n FROM generate_series(1, 40) n`)
	a := agenttest.New(t, db, entity("parcel", "parcels", "id", "columns: {shout: {expr: upper(label)}}")+entity("depot", "depots", "id")+
		join("parcel_depot", "parcel.depot_id", "depot.id")+metric("parcels", "count", "parcel.id"))
	for _, label := range laterLabels {
		db.Exec(t, "INSERT INTO parcels (label, codes) VALUES ('"+label+"', ARRAY['"+label+"'])")
	}
	return a, db
}

const (
	maskedNote  = "personal data is masked"
	laterLabels = `{"select":["parcel.label"],"where":"parcel.id > 40","order_by":["parcel.id"]}`
)

func wantMasked(t *testing.T, env gjson.Result) {
	t.Helper()
	wantText(t, env.Get("data").Raw, "[email]")
	wantText(t, env.Get("notes").Raw, maskedNote, "[email]")
	if strings.Contains(strings.ToLower(env.Raw), "ada@") {
		t.Errorf("an address came out: %s", env.Raw)
	}
}

func TestEveryToolMasksAStrayAddress(t *testing.T) {
	a, _ := serveParcels(t, "for ada@example.com")
	for _, call := range [][2]string{
		{"get_metric", grouped("parcels", "parcel.label")},
		{"get_metric", grouped("parcels", "parcel.shout")},
		{"get_metric", filtered("parcels", "parcel.label", "eq", `"for ada"`)},
		{"query", `{"select":["parcel.*"]}`},
		{"query", `{"select":["parcel.codes"]}`},
		{"query", `{"select":["max(parcel.label)"]}`},
		{"query", `{"select":["'to ' || coalesce(parcel.label, '') as x"]}`},
		{"query", `{"select":["depot.last"],"let":["depot.last = max(parcel.label)"]}`},
		{"query", `{"select":["parcel.label as l","count(parcel.id) as n"],"then":[{"select":["max(l)"]}]}`},
		{"describe_entity", `{"name":"parcel"}`},
		{"describe_table", `{"qualified_name":"parcels"}`},
		{"describe_column", `{"qualified_name":"public.parcels.label"}`},
	} {
		for range 2 { // the second time from the cache
			wantMasked(t, a.Call(t, call[0], call[1]))
		}
	}
	for _, env := range []gjson.Result{
		a.Call(t, "describe_column", `{"qualified_name":"public.parcels.order_number"}`),
		a.Call(t, "get_metric", filtered("parcels", "parcel.label", "eq", `"box"`)),
	} {
		if strings.Contains(env.Get("notes").Raw, maskedNote) {
			t.Errorf("nothing in it is masked: %s", env.Raw)
		}
	}
}

func TestNumbersAndKeysAreMaskedAndTheirLookalikesAreNot(t *testing.T) {
	harmless := []string{"SKU-4411-XL", "0b9f6c1e-4111-4111-8111-411111111111", "2026-01-02 03:04:05.123456+00", "20260102030405", "logo@2x.png", "+44 20 7946 0958"}
	a, db := serveParcels(t, append([]string{"paid by 4111 1111 1111 1111", "078-05-1120", "GB82WEST12345698765432", "sk_live_" + strings.Repeat("aB3", 8)}, harmless...)...)
	wantRows(t, a, laterLabels, "[card]; [national_id]; [iban]; [api_key]; "+strings.Join(harmless, "; "))

	// The second passes the check of a card, as one in ten do.
	wantRows(t, a, `{"select":["parcel.order_number"],"where":"parcel.id = 2"}`, "4000000000000002")
	db.Exec(t, "UPDATE parcels SET label = order_number")
	wantRows(t, a, `{"select":["parcel.label"],"where":"parcel.id <= 3"}`, "4000000000000001; 4000000000000002; 4000000000000003")
}

func TestAnOpenedColumnIsNotMasked(t *testing.T) {
	a, _ := serveParcels(t, "ada@example.com")
	const both = `{"select":["depot.email","parcel.label","parcel.shout"],"where":"parcel.id > 40"}`
	apply(t, a, document("block: []", "allow: [contact]"))
	wantRows(t, a, both, "dock@example.com|[email]|[email]")
	wantText(t, a.Call(t, "describe_entity", `{"name":"depot"}`).Raw, "dock@example.com")

	apply(t, a, document("block: []", "allow: [contact]", "column_overrides: {public.parcels.label: {sensitivity: public}}"))
	wantRows(t, a, both, "dock@example.com|ada@example.com|ADA@EXAMPLE.COM")
	wantText(t, a.Call(t, "get_metric", filtered("parcels", "parcel.label", "eq", `"ada@example"`)).Get("data.near_values").Raw, "ada@example.com")
}

func TestAnEnumLabelIsNoWayOut(t *testing.T) {
	t.Parallel()
	db := database(t, `CREATE TYPE queue AS ENUM ('sales', 'ada@example.com');
CREATE TABLE jobs (id int PRIMARY KEY, queue queue); INSERT INTO jobs SELECT n, 'sales' FROM generate_series(1, 20) n`)
	a := agenttest.New(t, db, entity("job", "jobs", "id"))
	db.Exec(t, "UPDATE jobs SET queue = 'ada@example.com' WHERE id = 1")
	wantMasked(t, a.Call(t, "describe_entity", `{"name":"job"}`))
	wantMasked(t, a.Call(t, "query", `{"select":["job.queue"]}`))
}
