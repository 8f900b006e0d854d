package query

import (
	"fmt"
	"slices"

	"sb/lib/query/bind"
	"sb/lib/query/plan"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// Other stands in an answer for the groups of the cells that were too small to show.
const Other = "(other)"

// flag reports whether one of the plan's flags, which may be nil, is true in a row of the result.
func (q *Compiled) flag(row []*string, c *plan.Column) bool {
	if c == nil {
		return false
	}
	flags := q.checked.Query().Flags()
	i := slices.Index(flags, c)
	return i >= 0 && row[len(row)-len(flags)+i] != nil && *row[len(row)-len(flags)+i] == "t"
}

// isOther reports whether a value is a group of which the row, being the pool, has no one value.
func (q *Compiled) isOther(row []*string, o *bind.Output) bool {
	return q.flag(row, q.checked.Query().Pooled) && q.cells.IsPooledGroup(o.Value)
}

// isIncomplete reports whether cells that are too small to show may hold some of what was asked
// for. With no rows, nothing says that they do not.
func (q *Compiled) isIncomplete(rows [][]*string) bool {
	return q.cells != nil && (len(rows) == 0 || q.flag(rows[0], q.checked.Query().Incomplete))
}

func (q *Compiled) noteCells(env *envelope.Envelope, out Outcome) {
	for _, m := range q.figures() {
		if reading := q.cells.Of(m); reading != nil && reading.Through != nil {
			env.Notes = addOnce(env.Notes, fmt.Sprintf("%s counts only those who have some %s.", m.Name, reading.Through.Name))
		}
	}
	if !q.isIncomplete(out.Rows) {
		return
	}
	note := "Confidential figures are withheld where they rest on fewer than %d people. A missing row or a null does not mean zero."
	switch {
	case slices.ContainsFunc(out.Rows, func(row []*string) bool { return q.flag(row, q.checked.Query().Pooled) }):
		note = "Confidential cells of fewer than %d people are pooled as " + Other + ", at times with the next smallest. It may hold rows of any group, shown or not."
	case q.cells.IsDivided():
		note = "Confidential cells of fewer than %d people are pooled, and may hold rows that this call asks for. Those are left out, so a missing row or a null does not mean zero."
	}
	exact := q.compiler.ForPerson(0)
	if !q.compiler.Guard.HasRole() || exact.isExact(q.request) {
		note += " The user can see the exact figures at the link in data.view."
	}
	env.Notes = append(env.Notes, fmt.Sprintf(note, q.compiler.Guard.MinGroupSize))
}

// isExact reports whether a request is answered without cells.
func (c *Compiler) isExact(req request.Call) bool {
	q, err := c.check(req)
	return err == nil && q.cells == nil
}
