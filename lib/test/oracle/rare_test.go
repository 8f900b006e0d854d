package oracle

import (
	"testing"

	"sb/lib/model/semantic"
)

const rareTables = textTypesSQL + `;
CREATE TABLE team (id int, name ` + citext + `);
CREATE TABLE visit (id int PRIMARY KEY, team_id int, spelling text, at timestamptz);
ALTER TABLE team ADD serial int GENERATED ALWAYS AS IDENTITY PRIMARY KEY;
INSERT INTO team VALUES (1, 'a'), (1, 'A');
INSERT INTO visit VALUES (1, 1, 'a', '2020-11-01 00:30-04'), (2, 1, 'a', '2020-11-01 00:30-05'), (3, 1, 'A', '2020-10-31 23:30-04');
`

// Random calls meet these too seldom for a short run.
func TestRareQueries(t *testing.T) {
	f := newFixture(t, rareTables)
	c := f.compiler(t, "public", []*semantic.Join{joinOf("visit team")})
	for name, tc := range map[string]struct{ call, want string }{
		"a rollup reads the very spelling of its own row": {
			`{"let":["team.visits = count(visit.*) filter (where visit.spelling = team.name::text)"],"select":["team.name","team.visits"]}`, "a 2; A 1",
		},
		"a day begins at the first of two midnights": {
			`{"select":["visit.id"],"where":"visit.at = date '2020-10-31' + 1","time_zone":"America/Havana"}`, "1; 2",
		},
	} {
		plan, refusal := compileJSON(c, []byte(tc.call))
		if refusal != nil {
			t.Fatalf("%s: %v", name, refusal)
		}
		if rows, _ := f.answer(t, plan); rows != tc.want {
			t.Errorf("%s: got %s, want %s", name, rows, tc.want)
		}
	}
}
