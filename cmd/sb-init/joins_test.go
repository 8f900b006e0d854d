package main

import "testing"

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
	u.remove("suggested/joins/claim_depot.yaml")
	u.run(0, again)
	u.expect(u.run(1, byZone).Stdout, "unreachable_entity", "!waiting")

	// No index keeps a venue's key unique, so it may come to repeat.
	u.db.Exec(t, "INSERT INTO venue VALUES (1, 'kind 1')")
	u.expect(u.run(0, `sb-mcp call query {"select":["venue.kind","sum(fee.amount)"]}`).Stdout, `["kind 1",24]`)
	u.expect(u.run(1, `sb-mcp call query {"select":["sum(fee.amount*venue.vid)"]}`).Stdout, "schema_drift", "claim_venue")
}
