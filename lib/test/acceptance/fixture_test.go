package acceptance

import (
	"testing"

	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
)

// serveFixture serves testdata/NAME.yaml on the database of testdata/NAME.sql.
func serveFixture(t *testing.T, name string) (*agenttest.Agent, *pgtest.DB) {
	t.Helper()
	t.Parallel()
	db := database(t, testdata(t, name+".sql"))
	return agenttest.New(t, db, testdata(t, name+".yaml")), db
}

// likeSQL checks answers whose rows are given as plain SQL.
func likeSQL(t *testing.T, a *agenttest.Agent, db *pgtest.DB, cases []answer) {
	t.Helper()
	for i, c := range cases {
		cases[i].rows = bySQL(t, db, c.rows)
	}
	answers(t, a, cases)
}

// wantMessage checks that a call of query or get_metric fails with the kind, and with a message that has the pieces.
func wantMessage(t *testing.T, a *agenttest.Agent, request string, kind envelope.Kind, pieces ...string) {
	t.Helper()
	env := a.Call(t, agenttest.ToolOf(request), request)
	if env.Get("error.kind").Str != string(kind) {
		t.Errorf("%s\n got %.700s\nwant %s", request, env.Get("[error,data.rows]").Raw, kind)
		return
	}
	wantText(t, env.Get("error.message").Str, pieces...)
}

// wantFault checks that the documents cannot be applied, for a reason that has the pieces.
func wantFault(t *testing.T, a *agenttest.Agent, documents string, pieces ...string) {
	t.Helper()
	err := a.Apply(t, documents)
	if err == nil {
		t.Fatalf("this was applied:\n%s", documents)
	}
	wantText(t, err.Error(), pieces...)
}
