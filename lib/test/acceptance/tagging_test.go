package acceptance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sb/lib/store"
	"sb/lib/test/agenttest"
	"sb/lib/test/sbtest"
)

func TestValuesBesideKeysStayIn(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, `
		CREATE TABLE users AS SELECT n AS id, 'u' || n || '@example.com' AS email FROM generate_series(1, 40) n; ALTER TABLE users ADD PRIMARY KEY (id);
		CREATE TABLE custom_field_values AS SELECT id, id AS user_id, id % 3 AS custom_field_id,
			(ARRAY['asthma', 'none'])[id % 2 + 1] AS string_value, date '1980-01-01' + id AS date_value, 50000 + id AS numeric_value FROM users;
		CREATE TABLE survey_answers AS SELECT id, id AS user_id, 1 AS question_id, string_value AS answer, 2 AS option_id FROM custom_field_values;
		CREATE TABLE user_attributes AS SELECT id, 'condition' AS key, string_value AS value FROM custom_field_values;
		CREATE TABLE product_attributes AS SELECT id, 1 AS product_id, 'color' AS key, 'red' AS value FROM users;
		CREATE TABLE discounts AS SELECT id, id AS user_id, 'percent' AS type, 10 AS value FROM users;
		CREATE TABLE patients AS SELECT id, email, timestamp '2026-01-05' AS diagnosed_confirmed_at, now() AS created_at FROM users;
		CREATE TABLE patient_identifiers AS SELECT id, id AS patient_id, 'Z' || id % 4 AS identifier, 'NHI' AS identifier_type FROM users`),
		entitiesOf("custom_field_values", "survey_answers", "user_attributes", "product_attributes", "discounts", "patients", "patient_identifiers"))
	wantWithheld(t, a, "custom_field_values.string_value", "custom_field_values.date_value", "custom_field_values.numeric_value",
		"survey_answers.answer", "survey_answers.option_id", "user_attributes.value", "patient_identifiers.identifier", "patients.diagnosed_confirmed_at")
	wantStoredTags(t, a, map[string]string{
		"pii":                   "custom_field_values.date_value custom_field_values.numeric_value survey_answers.answer user_attributes.value",
		"pii online_identifier": "patient_identifiers.identifier",
		"confidential health":   "patients.diagnosed_confirmed_at",
		"public":                "custom_field_values.custom_field_id survey_answers.question_id user_attributes.key patients.created_at",
	})
	wantRows(t, a, `{"select":["product_attributes.value","count(product_attributes.id) as n"]}`, "red|40")
	wantRows(t, a, `{"select":["discounts.type","sum(discounts.value) as n"]}`, "percent|400")
}

func TestNamesOfPersonalAccountsAndFilesStayIn(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, `
		CREATE TYPE plan_kind AS ENUM ('TEAM', 'PERSONAL');
		CREATE TABLE organisations AS SELECT n AS id, CASE WHEN n < 3 THEN 'Zork Quillon' ELSE 'Acme ' || n END AS name,
			CASE WHEN n < 3 THEN 'PERSONAL' ELSE 'ORGANISATION' END AS type FROM generate_series(1, 40) n;
		CREATE TABLE workspaces AS SELECT id, name, 'TEAM'::plan_kind AS kind FROM organisations;
		CREATE TABLE teams AS SELECT id, name, id < 3 AS personal_team FROM organisations;
		CREATE TABLE companies AS SELECT id, name, type FROM organisations WHERE id = 3;
		CREATE TABLE documents AS SELECT id, 'Medical leave - Zork Quillon.pdf' AS title, 'application/pdf' AS content_type FROM organisations;
		CREATE TABLE attachments AS SELECT id, title AS name FROM documents;
		CREATE TABLE imports AS SELECT id, title AS original_filename FROM documents`),
		entitiesOf("organisations", "workspaces", "teams", "companies", "documents", "attachments", "imports"))
	wantWithheld(t, a, "organisations.name", "workspaces.name", "teams.name", "documents.title", "attachments.name", "imports.original_filename")
	wantRows(t, a, `{"select":["companies.name"]}`, "Acme 3")
	wantStoredTags(t, a, map[string]string{"public": "organisations.type documents.content_type"})
}

const flaggedManifest = `{
	"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "adapter_type": "postgres"},
	"nodes": {"model.p.parcels": {"resource_type": "model", "unique_id": "model.p.parcels", "name": "parcels", "schema": "public",
		"constraints": [{"type": "primary_key", "columns": ["id"]}],
		"columns": {
			"a": {"name": "a", "meta": {"contains_pii": true}},
			"b": {"name": "B", "tags": ["core", "pii"]},
			"c": {"name": "c", "config": {"meta": {"governance": {"classification": "confidential"}}}},
			"d": {"name": "d", "meta": {"contains_pii": false, "owner": "pii team"}, "tags": ["non_pii", "case_sensitive"]},
			"e": {"name": "e", "tags": ["pii"]},
			"cost": {"name": "cost", "tags": ["PII"]},
			"salary": {"name": "salary", "tags": ["pii"]}}}}}`

func TestWhatDBTMarksAsPersonalStaysIn(t *testing.T) {
	t.Parallel()
	db := database(t, `
		CREATE TABLE parcels AS SELECT 1 AS id, 'x' AS a, 'x' AS b, 'x' AS c, 'x' AS d, 'x' AS e, 2.5 AS cost, 9 AS salary;
		CREATE VIEW shown AS SELECT id, a FROM parcels`)
	a := agenttest.New(t, db, entitiesOf("parcels", "shown"))
	manifest, dir := filepath.Join(t.TempDir(), "manifest.json"), store.DefinitionsDir(a.StorePath)
	if err := os.WriteFile(manifest, []byte(flaggedManifest), 0o600); err != nil {
		t.Fatal(err)
	}
	writePolicyFile(t, a, "# Ours.\nversion: 1\nblock: []\ncolumn_overrides:\n  public.parcels.e: {sensitivity: public} # only a lane\n")
	importDBT := func() (notes, policy string) {
		stream := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-store", "--store-path", a.StorePath, "dump"}}).Stdout
		got := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-suggest", "--store-path", a.StorePath, "--out-dir", dir, "--from-dbt", manifest}, Stdin: stream})
		written, err := os.ReadFile(store.PolicyPath(a.StorePath))
		if got.Code != 0 || err != nil {
			t.Fatal(got.Stderr, err)
		}
		return got.Stderr, string(written)
	}
	notes, written := importDBT()
	wantText(t, notes, "guarded 4 columns that dbt marks as personal")
	wantText(t, written, "# Ours.", "# only a lane", "public.parcels.c: {sensitivity: confidential} # marked in dbt")
	wantWithheld(t, a, "parcels.a", "parcels.b", "parcels.c", "parcels.cost", "shown.a")

	a.ApplyFolder(t, dir)
	a.Reindex(t)
	wantWithheld(t, a, "parcels.a")
	wantRows(t, a, `{"select":["parcels.d","parcels.e"]}`, "x|x")
	if notes, again := importDBT(); again != written || strings.Contains(notes, "guarded") {
		t.Errorf("a second import said %s and wrote %s", notes, again)
	}
}
