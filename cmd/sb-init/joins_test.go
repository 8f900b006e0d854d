package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestJoinsWithNoForeignKey(t *testing.T) {
	t.Parallel()
	u := newUser(t, `
		CREATE TABLE venue AS SELECT n AS vid, 'kind ' || n % 2 AS kind FROM generate_series(1, 6) n;
		CREATE TABLE claim AS SELECT n AS claim_identifier, n % 6 + 1 AS vid, 1 AS depot_id FROM generate_series(1, 12) n;
		CREATE TABLE depots AS SELECT n AS id, 'north' AS zone FROM generate_series(1, 3) n;
		CREATE TABLE fees AS SELECT n AS id, n % 12 + 1 AS claim_identifier, 2 AS amount FROM generate_series(1, 24) n;
		CREATE TABLE stars AS SELECT n AS id, n % 6 + 1 AS subject_id, (ARRAY['Venue', 'Claim', 'Claim'])[n % 3 + 1] AS subject_type FROM generate_series(1, 9) n`)
	u.run(0, again)
	u.write("schemabrain/mine.yaml", `{version: 1, name: charged, entity: fee, measure: {agg: sum, column: amount}}`)
	u.run(0, again)
	const named = "Joins inferred, not declared: fee_claim, claim_venue."
	u.expect(u.run(0, `sb-mcp call query {"select":["venue.kind","sum(fee.amount)"]}`).Stdout, `["kind 0",24]`, named, `"MEDIUM"`)
	u.expect(u.run(0, `sb-mcp call get_metric {"name":"charged","group_by":["venue.kind"]}`).Stdout, named, `"MEDIUM"`)
	u.expect(u.run(0, `sb-mcp call query {"select":["sum(fee.amount)"]}`).Stdout, "!inferred", `"HIGH"`)
	u.expect(u.run(0, `sb-mcp call query {"select":["count(star.*)"],"where":"venue.vid>0"}`).Stdout, "[[3]]", "star_venue")

	const byZone = `sb-mcp call query {"select":["depot.zone","sum(fee.amount)"]}`
	u.expect(u.run(1, byZone).Stdout, "unreachable_entity", "waiting in suggested/joins", "claim_depot")
	u.write("schemabrain/suggested/joins/mine.yaml", `{version: 1, name: payee, source_entity: fee, target_entity: venue, on: [{source: id, target: vid}]}`)
	u.run(0, "sb-store apply")
	u.expect(u.run(1, `sb-mcp call query {"select":["venue.kind","sum(fee.amount)"]}`).Stdout, "ambiguous_path", "payee", `"via":["fee_claim","claim_venue"]`)
	u.expect(u.run(0, `sb-mcp call query {"select":["venue.kind","sum(fee.amount)"],"via":["fee_claim"]}`).Stdout, `["kind 0",24]`)
	u.remove("suggested/joins/mine.yaml")
	u.remove("suggested/joins/claim_depot.yaml")
	u.run(0, again)
	u.expect(u.run(1, byZone).Stdout, "unreachable_entity", "!waiting")

	// No index keeps a venue's key unique, so it may come to repeat.
	u.db.Exec(t, "INSERT INTO venue VALUES (1, 'kind 1')")
	u.expect(u.run(0, `sb-mcp call query {"select":["venue.kind","sum(fee.amount)"]}`).Stdout, `["kind 1",24]`)
	u.expect(u.run(1, `sb-mcp call query {"select":["sum(fee.amount*venue.vid)"]}`).Stdout, "schema_drift", "claim_venue")
}

func TestAJoinToAnIDWithVersionsWaits(t *testing.T) {
	t.Parallel()
	u := newUser(t, `
		CREATE TABLE dim_store AS SELECT n AS store_key, n / 2 AS store_id, 'size ' || n % 2 AS size, n % 2 = 1 AS is_current FROM generate_series(2, 9) n;
		CREATE TABLE fees AS SELECT n AS id, n % 4 + 1 AS store_id, 2 AS amount FROM generate_series(1, 8) n`)
	u.expect(u.run(0, again).Stderr, "Does fee.store_id refer to store? The join is not served.", "takes the current one")
	u.write("schemabrain/joins/fee_store.yaml", u.read(u.dir, "schemabrain/suggested/joins/fee_store.yaml"))
	u.remove("suggested/joins/fee_store.yaml")
	u.run(0, again)
	u.answers(map[string]string{selecting(`"store.size", "sum(fee.amount)"`): `[["size 1",16]]`})
}

func TestDBTDisplacesAnInferredJoin(t *testing.T) {
	t.Parallel()
	u := newUser(t, `
		CREATE TABLE lanes AS SELECT n AS id FROM generate_series(1, 9) n;
		CREATE TABLE tracks (LIKE lanes); INSERT INTO tracks TABLE lanes;
		CREATE TABLE laps AS SELECT n AS id, n AS lane_id, n AS track_id FROM generate_series(1, 9) n`)
	node := func(name string) string {
		return fmt.Sprintf(`"model.p.%s": {"resource_type": "model", "unique_id": "model.p.%[1]s", "name": %[1]q, "alias": %[1]q, "schema": "public"}`, name)
	}
	toTracks := func(column string) string {
		return fmt.Sprintf(`"test.p.%s": {"resource_type": "test", "unique_id": "test.p.%[1]s", "attached_node": "model.p.laps", "column_name": %[1]q,
			"depends_on": {"nodes": ["model.p.tracks", "model.p.laps"]},
			"test_metadata": {"name": "relationships", "kwargs": {"column_name": %[1]q, "to": "ref('tracks')", "field": "id"}}}`, column)
	}
	u.write("manifest.json", `{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "adapter_type": "postgres"}, "nodes": {`+
		strings.Join([]string{node("laps"), node("tracks"), toTracks("lane_id"), toTracks("track_id")}, ",")+"}}")
	u.run(0, again)
	u.expect(u.run(0, again+" --from-dbt manifest.json").Stderr, "removed the inferred join lap_lane,", "!inferred join lap_track")
	u.run(0, again)
	u.expect(u.run(0, "sb-mcp call list_joins").Stdout, `!"lap_lane"`, `"lap_track"`, `"lap_to_track"`)
}
