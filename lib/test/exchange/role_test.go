package exchange

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/serve/envelope"
	"sb/lib/serve/tools"
	"sb/lib/serve/viewlink"
	"sb/lib/test/agenttest"
	"sb/lib/test/sbtest"
)

// TestARoleLearnsNothingBeyondItsReach makes random calls under a role whose tenants are departments.
// Each reply, and the page behind its link, must be the same where there are no other tenants, and
// must name nothing that is hidden.
func TestARoleLearnsNothingBeyondItsReach(t *testing.T) {
	sbtest.SkipUnlessAsked(t, !*citus, "it loads rows past the foreign keys, which Citus does not allow")
	required := []string{"rows of others", "hidden names", "pages", "answered", "answered by cells", "refused", "with samples", "with SQL"}
	eachWorld(t, required, func(t *testing.T, w *world, seen *tally) {
		calls := w.otherCalls()
		for range probesPerWorld {
			calls = append(calls, w.newProbe())
		}
		r := w.newRole()
		calls = append(calls, w.trapsFor(r)...)
		all := w.dml(asStored)
		deletions := w.deletions(r)
		seen.add("rows of others", len(deletions))
		// A key may lead to another tenant's row, so the foreign keys are not enforced.
		own := "SET LOCAL session_replication_role = replica;\n" + all + strings.Join(deletions, "")
		operator, _ := w.serve(t, all, false)
		twin, db := w.serve(t, own+"ANALYZE", false)
		// The twin was indexed with statistics of its own, and is now given the other's. A plan settles the
		// order of a sum of floats, and whether a cast meets the one of the caller's own rows that fails it.
		db.Exec(t, own)
		among, alone := r.assume(t, w, operator), r.assume(t, w, twin)
		hidden := r.hiddenNames(t, operator)
		seen.add("hidden names", len(hidden))

		for _, c := range calls {
			reply := among.Call(t, c.tool, c.arguments)
			page := pageOf(t, among, reply)
			wantAlike(t, "other tenants' rows", c, reply, alone)
			if page != "" {
				seen.add("pages", 1)
				if want := pageOf(t, alone, alone.Call(t, c.tool, c.arguments)); page != want {
					t.Errorf("other tenants' rows change the page of %s\n from %.900s\n   to %.900s", c, want, page)
				}
			}
			asked := word.FindAllString(c.arguments, -1)
			for _, name := range word.FindAllString(link.ReplaceAllString(reply.Raw, "")+page, -1) {
				if slices.Contains(hidden, name) && !slices.Contains(asked, name) {
					t.Errorf("%s is named to a role that reaches only %v, by %s\n%s", name, r.entities, c, regexp.MustCompile(`.{0,150}\b`+name+`\b.{0,150}`).FindString(reply.Raw+page))
					break
				}
			}
			if reply.Get("error.kind").Str == "internal_error" {
				t.Errorf("%s\n%s", c, lastLines(operator.Log(), 30))
			}
			seen.note(casesOf(c, reply))
			seen.add("calls", 1)
		}
	})
}

// word takes "visit ID", which is how a page says visit_id, as one.
var word = regexp.MustCompile(`\w+( ID| site)?`)

// A role reaches some entities, and the rows of the departments in which a column has one of some values.
type role struct {
	entities []string
	// column is empty if all rows are its own.
	column string
	values []string
	grants string
}

func (w *world) newRole() role {
	r := role{entities: entities, grants: pick(w.dice, "", "view: [contact, health]", "lookup: [contact], view: [health]", "allow: [health], view: [contact]")}
	if w.chance(50) {
		r.entities = some(w.dice, len(entities)-1-w.IntN(3), entities)
	}
	if len(r.entities) < len(entities) && w.chance(30) {
		return r
	}
	if w.link != byName { // a visit is then its employee's department's, and a row of this view its own
		r.entities = keep(r.entities, func(name string) bool { return name != "incident" })
	}
	r.column = pick(w.dice, "id", "name", "region")
	r.values = each(some(w.dice, 1+w.IntN(3), w.departments.rows[:4]), func(d *row) string { return d.get(r.column) })
	return r
}

// assume applies the role, and returns an agent that has it.
func (r role) assume(t *testing.T, w *world, a *agenttest.Agent) *agenttest.Agent {
	t.Helper()
	yaml := fmt.Sprintf("%sroles:\n  tested: {entities: [%s], ", w.policy(), strings.Join(r.entities, ", "))
	if r.column != "" {
		yaml += fmt.Sprintf("rows: {department.%s: claim.own}, ", r.column)
	}
	if err := a.Apply(t, yaml+r.grants+"}\n"); err != nil {
		t.Fatal(err)
	}
	return a.As(t, "tested", each(r.values, func(value string) string { return "own=" + value })...)
}

// owns reports whether a row of a table is the role's.
func (w *world) owns(r role, table *relation, one *row) bool {
	switch {
	case table == w.departments:
		return r.column == "" || one.get(r.column) != null && slices.Contains(r.values, one.get(r.column))
	case table == w.charges:
		return w.owns(r, w.visits, one.parent("visit"))
	case table == w.visits && w.link != byName:
		return w.owns(r, w.employees, one.parent("employee"))
	}
	return w.owns(r, w.departments, one.parent("department"))
}

func (w *world) othersRows(r role, table *relation) []*row {
	return keep(table.rows, func(one *row) bool { return !w.owns(r, table, one) })
}

// deletions returns a statement for each row of the other tenants.
func (w *world) deletions(r role) (statements []string) {
	for _, table := range w.relations() {
		key := map[bool]string{true: "email", false: "id"}[table == w.employees]
		for _, one := range w.othersRows(r, table) {
			statements = append(statements, fmt.Sprintf("DELETE FROM %s WHERE %s = %s;\n", table.name, key, literal(one.get(key))))
		}
	}
	return statements
}

// trapsFor returns calls that would fail at one row of another tenant, and at no other.
func (w *world) trapsFor(r role) (calls []call) {
	for _, table := range []*relation{w.departments, w.visits, w.charges} {
		for _, other := range some(w.dice, 2, w.othersRows(r, table)) {
			test := fmt.Sprintf("sqrt(abs(%s.id - %s) - 1) >= 0", table.entity, other.get("id"))
			test = pick(w.dice, test, fmt.Sprintf("exists(%s where %s)", table.entity, test))
			calls = append(calls, (&queryCall{stage: stage{Select: []string{"count(" + pick(w.dice, r.entities...) + ".*)"}, Where: test}}).call())
		}
	}
	return calls
}

// hiddenNames returns those of the entities that the role does not reach, and of their tables,
// columns, joins and metrics, as the operator's agent is told them.
func (r role) hiddenNames(t *testing.T, operator *agenttest.Agent) []string {
	var hidden, known []string
	for _, name := range entities {
		described := operator.Call(t, "describe_entity", fmt.Sprintf(`{"name":%q}`, name)).Get("data")
		list := func(path string) []string { return agenttest.Strings(described.Get(path)) }
		names := append(list("columns.#.name"), name, strings.TrimPrefix(described.Get("qualified_table").Str, "public."))
		if slices.Contains(r.entities, name) {
			known = append(known, names...)
		} else {
			hidden = slices.Concat(hidden, names, list("metrics"), list("related_entities.#.join"))
		}
	}
	return keep(hidden, func(name string) bool { return !slices.Contains(known, name) && !slices.Contains(usualWords, name) })
}

// usualWords are names that a reply may hold in another sense: as a key of its JSON, or as a value.
var usualWords = []string{"id", "name", "kind", "notes", "senior"}

// pageOf returns what the agent's user is shown behind the link of a reply, or "" if it has none.
func pageOf(t *testing.T, a *agenttest.Agent, reply gjson.Result) string {
	address := cmp.Or(reply.Get("data.view").Str, reply.Get("error.recovery.view").Str)
	if address == "" {
		return ""
	}
	answer, err := a.Server.View(a.Context(t), tools.Viewing{Link: sbtest.Must(viewlink.Parse(address)), MaxRows: 1000})
	if err != nil {
		return string(envelope.Marshal(envelope.FromError(err).Error))
	}
	return string(envelope.Marshal(answer.Sheet))
}
