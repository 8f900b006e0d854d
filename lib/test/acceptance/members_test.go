package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"sb/lib/draft/suggest"
	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
)

func counted(name, table, key string) string {
	return entity(name, table, key) + metric(name+"_count", "count", name+"."+key)
}

func wantNoSamples(t *testing.T, a *agenttest.Agent, table string) {
	t.Helper()
	env := a.Call(t, "describe_table", `{"qualified_name":`+quote(table)+`}`)
	if got := env.Get("data.columns.#.sample_values|@flatten"); !got.Exists() || len(got.Array()) > 0 {
		t.Errorf("%s shows samples: %s", table, env.Raw)
	}
}

// wantGuarded checks a table of eight people, of whom no one may be told.
func wantGuarded(t *testing.T, a *agenttest.Agent, schema, name string) {
	t.Helper()
	wantRefused(t, a, grouped(name+"_count", name+".id"), filtered(name+"_count", name+".full_name", "eq", `"Person 1"`))
	wantNoSamples(t, a, schema+"."+name)
}

func TestBeingAmongRowsCanBeConfidential(t *testing.T) {
	t.Parallel()
	guarded := []string{"by_flag", "by_range", "by_null", "by_limit", "by_view", "by_join", "by_subquery", "cancer_patients"}
	yaml := counted("harmless", "harmless", "id") + counted("sorted", "sorted", "id") + counted("visit", "visits", "id") +
		counted("patient", "patients", "id") + counted("case", "cancer_registry", "patient_id") + join("case_patient", "case.patient_id", "patient.id")
	for _, name := range guarded {
		yaml += counted(name, "public."+name, "id")
	}
	a := agenttest.New(t, database(t, testdata(t, "clinic.sql")+"DROP SCHEMA marts CASCADE"), yaml)
	for _, name := range guarded {
		wantGuarded(t, a, "public", name)
	}
	failure, _ := wantError(t, a, grouped("by_view_count", "by_view.id"), envelope.PIIBlocked)
	wantText(t, failure.Get("error.message").Str, "tells of public.patients.hiv_positive", "`by_view: []` under breakdowns")

	wantRefused(t, a, `{"name":"by_flag_count"}`, `{"name":"by_range_count"}`) // which could be set against the cells of patient
	wantRows(t, a, `{"select":["count(cancer_patients.*)","count(distinct case.patient_id)"]}`, "8|8")
	apply(t, a, breakdowns("by_flag: []"))
	wantRows(t, a, `{"name":"by_flag_count"}`, "8")

	wantRefused(t, a, grouped("case_count", "case.patient_id"), filtered("case_count", "patient.full_name", "eq", `"Person 1"`))
	wantRows(t, a, grouped("visit_count", "visit.visited_on"), "2026-01-05|3")
	wantRows(t, a, grouped("visit_count", "visit.cc"), "")
	wantRows(t, a, filtered("harmless_count", "harmless.id", "eq", "1"), "1")
	wantRows(t, a, filtered("sorted_count", "sorted.id", "eq", "1"), "1")
	wantNoSamples(t, a, "public.sorted")

	apply(t, a, policy("health", "public.patients.salary: {sensitivity: public}", "public.patients.active: {sensitivity: confidential}"))
	wantRefused(t, a, `{"name":"by_flag_count"}`, `{"name":"by_null_count"}`, `{"name":"by_join_count"}`, grouped("harmless_count", "harmless.id"))
	wantRows(t, a, filtered("by_range_count", "by_range.id", "eq", "1"), "1")
}

// serveSchema serves one schema of the clinic.
func serveSchema(t *testing.T, schema string) *agenttest.Agent {
	t.Helper()
	db := database(t, testdata(t, "clinic.sql"))
	a := agenttest.New(t, db, "")
	a.Reindex(t, schema)
	return a
}

func TestDraftsWorkOnGuardedRows(t *testing.T) {
	t.Parallel()
	for schema, want := range map[string][]string{"public": {"patient", "cancer_registry"}, "marts": {"by_join", "order"}} {
		a := serveSchema(t, schema)
		draft := suggest.FromCatalog(catalogOf(t, a), suggest.Options{})
		dir := t.TempDir()
		if _, err := draft.Write(dir); err != nil {
			t.Fatal(err)
		}
		a.ApplyFolder(t, dir)
		var working []string
		for _, e := range draft.Definitions.Entities {
			if a.Call(t, "query", `{"select":["count(`+e.Name+`.*)"]}`).Get("data.row_count").Int() == 1 {
				working = append(working, e.Name)
			}
		}
		wantText(t, strings.Join(working, " "), want...)
	}
}

func TestOnlyTheMartsAreIndexed(t *testing.T) {
	t.Parallel()
	yaml := entity("sale", "fct_orders", "id") + metric("revenue", "sum", "sale.amount", "time_dimension: sale.order_date") +
		entity("slip", "fct_pay", "id") + metric("pay", "avg", "slip.amount") + counted("by_view", "by_view", "id") + counted("by_join", "by_join", "id")
	a := serveSchema(t, "marts")
	apply(t, a, yaml)
	wantRows(t, a, grouped("revenue", "sale.customer_id", "sale.status", "sale.channel"), "7|paid|shop|5; 7|paid|web|10")
	wantRows(t, a, `{"name":"revenue","time_grain":"month"}`, "2026-01-01|10; 2026-02-01|5")
	failure, _ := wantError(t, a, grouped("revenue", "sale.x1"), envelope.PIIBlocked)
	wantText(t, failure.Get("error.message").Str, "index that table, in the schema public")

	wantRows(t, a, `{"name":"pay"}`, "null") // twelve slips of one employee
	wantRefused(t, a, grouped("pay", "slip.employee_id"))
	wantGuarded(t, a, "marts", "by_view")
	wantGuarded(t, a, "marts", "by_join")
}

func TestWhomOnePatientVisitsStaysIn(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, `
		CREATE TABLE patients (id int PRIMARY KEY, first_name text);
		CREATE TABLE doctors (id int PRIMARY KEY, full_name text, specialty text);
		CREATE TABLE visits (id int PRIMARY KEY, patient_id int REFERENCES patients, doctor_id int REFERENCES doctors);
		INSERT INTO patients VALUES (1, 'Ada');
		INSERT INTO doctors VALUES (1, 'Grace Quill', 'Oncology');
		INSERT INTO visits VALUES (1, 1, 1)`),
		counted("visit", "visits", "id")+entity("patient", "patients", "id")+entity("doctor", "doctors", "id")+
			join("seen", "visit.patient_id", "patient.id")+join("seer", "visit.doctor_id", "doctor.id"))
	const bySpecialty = `{"name":"visit_count","group_by":["doctor.specialty"],"filters":[%s]}`
	wantRefused(t, a,
		fmt.Sprintf(bySpecialty, `{"column":"patient.first_name","op":"eq","value":"Ada"}`),
		fmt.Sprintf(bySpecialty, `{"column":"visit.patient_id","op":"eq","value":1}`),
		grouped("visit_count", "patient.id", "doctor.id"))
	if rows := a.Call(t, "get_metric", grouped("visit_count", "doctor.id")).Get("data.rows.#.@values").Raw; rows != "[[1,1]]" {
		t.Errorf("visits by doctor: %s", rows)
	}
}
