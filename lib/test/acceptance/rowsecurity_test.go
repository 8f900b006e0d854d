package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"sb/lib/serve"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
)

// The policy shows 5 rows of 12 to whomever it applies, so Postgres itself says whether the note is true.
func TestTheNoteOnRowSecurityIsTrue(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	urls := map[string]string{}
	for role := range strings.FieldsSeq("rs_owner rs_heir rs_plain rs_bypass") {
		urls[role] = db.Role(t, role)
	}
	sql := `ALTER ROLE rs_bypass BYPASSRLS; GRANT rs_owner TO rs_heir; GRANT pg_read_all_data TO rs_owner, rs_plain, rs_bypass;
		GRANT CREATE ON SCHEMA public TO PUBLIC; CREATE SCHEMA hidden;
		CREATE TABLE tasks AS SELECT generate_series(1, 12) AS id; ALTER TABLE tasks OWNER TO rs_owner;
		CREATE POLICY few ON tasks USING (id <= 5);
		CREATE FUNCTION task_ids() RETURNS SETOF int LANGUAGE sql AS 'SELECT id FROM public.tasks';
		CREATE VIEW calling AS SELECT id FROM task_ids() AS id;
		CREATE VIEW hidden.invoking WITH (security_invoker = on) AS TABLE tasks;`
	names, refresh := []string{"tasks", "calling"}, ""
	for role := range urls {
		sql += fmt.Sprintf("CREATE VIEW hidden.%s WITH (security_invoker = 0) AS TABLE tasks; ALTER VIEW hidden.%[1]s OWNER TO %[1]s;", role)
		for i, form := range [][2]string{
			{"VIEW", "AS TABLE tasks"},
			{"VIEW", "WITH (security_invoker) AS TABLE tasks"},
			{"VIEW", "AS TABLE hidden.invoking"},
			{"VIEW", "WITH (security_invoker) AS TABLE hidden." + role},
			{"MATERIALIZED VIEW", "AS TABLE tasks"},
			{"MATERIALIZED VIEW", "AS TABLE hidden.invoking"},
		} {
			name := fmt.Sprint(role, "_", i)
			sql += fmt.Sprintf("CREATE %s %s %s; ALTER %[1]s %[2]s OWNER TO %[4]s;", form[0], name, form[1], role)
			if form[0] != "VIEW" {
				refresh += "REFRESH MATERIALIZED VIEW " + name + ";"
			}
			names = append(names, name)
		}
	}
	db.Exec(t, sql)
	agents := map[string]*agenttest.Agent{}
	for _, role := range []string{"rs_plain", "rs_bypass"} {
		agents[role] = agenttest.New(t, db, "", func(o *serve.Options) { o.Connection = urls[role] })
		agents[role].Reindex(t, "public")
		var documents string
		for _, name := range names {
			documents += entity(name, name, "id")
		}
		agents[role].OpenAll(t, documents)
	}
	for _, change := range []string{"DISABLE", "ENABLE", "FORCE"} {
		db.Exec(t, "ALTER TABLE tasks "+change+" ROW LEVEL SECURITY;"+refresh)
		for role, a := range agents {
			for _, name := range names {
				env := a.Call(t, "query", `{"select":["count(`+name+`.id)"]}`)
				if got := env.Get("[data.rows.0.0,degradation_reason]").Raw; got != `[12,null]` && got != `[5,"row_security"]` {
					t.Errorf("after %s, %s reads %s as %s", change, role, name, env)
				}
			}
		}
	}
}
