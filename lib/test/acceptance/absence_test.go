package acceptance

import (
	"testing"

	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
)

// orgs has one org with two teams, of which one has a webhook, and one whose only team has none.
func orgs(t *testing.T) *agenttest.Agent {
	t.Helper()
	t.Parallel()
	return serveKeys(t, database(t, `
		CREATE TABLE org (id int PRIMARY KEY, plan text);
		CREATE TABLE team (id int PRIMARY KEY, org_id int REFERENCES org, region text);
		CREATE TABLE webhook (id int PRIMARY KEY, team_id int REFERENCES team, kind text NOT NULL, retries int);
		CREATE TABLE doc (id int PRIMARY KEY, org_id int REFERENCES org);
		INSERT INTO org VALUES (1, 'pro'), (2, 'pro');
		INSERT INTO team VALUES (1, 1, 'eu'), (2, 1, 'us'), (3, 2, 'us');
		INSERT INTO webhook VALUES (1, 1, 'push', 3);
		INSERT INTO doc VALUES (1, 1), (2, 1), (3, 2)`),
		metric("org_count", "count", "org.id")+metric("doc_count", "count", "doc.id")+metric("last_org", "max", "org.id")+
			metric("unwired", "count", "org.id", "filters: [{column: webhook.id, op: is_null}]"))
}

func TestIsNullOnAKeyFindsRowsThatHaveNone(t *testing.T) {
	none := func(name, column string) string { return filtered(name, column, "is_null", "null") }
	answers(t, orgs(t), []answer{
		{"over two hops", none("org_count", "webhook.id"), "1"},
		{"by the join's own key", none("org_count", "webhook.team_id"), "1"},
		{"by a column that cannot be NULL", none("org_count", "webhook.kind"), "1"},
		{"in a definition", `{"name":"unwired"}`, "1"},
		{"up and then down", none("doc_count", "webhook.id"), "1"},
		{"beside a group on the way", `{"name":"org_count","group_by":["team.region"],"filters":[{"column":"webhook.id","op":"is_null"}]}`, "us|1"},
		{"the rest have some", filtered("org_count", "webhook.id", "not_null", "null"), "1"},
		{"any other column is tested in each joined row", none("org_count", "webhook.retries"), "2"},
	})
}

func TestAFilterOnAMetricDoesNotPassForOneOnEachRow(t *testing.T) {
	a := orgs(t)
	const twoDocs = `"filters":[{"column":"doc_count","op":"gte","value":2}]`
	for _, request := range []string{
		`{"name":"org_count",` + twoDocs + `}`, `{"metrics":["org_count","doc_count"],` + twoDocs + `}`, filtered("org_count", "last_org", "gte", "2"),
	} {
		failure, _ := wantError(t, a, request, envelope.InvalidArgument)
		wantText(t, failure.Get("error.message").Str, "and not each org. To test each, group by org.id.")
	}
	each := a.Call(t, "get_metric", `{"name":"org_count","group_by":["org.id"],`+twoDocs+`}`)
	wantFields(t, each, "data.rows.#.@values", "[[1,1]]", "notes", "[]")
	byPlan := a.Call(t, "get_metric", `{"name":"org_count","group_by":["org.plan"],`+twoDocs+`}`)
	wantText(t, byPlan.Get("notes").Raw, "It does not test each org.")
}
