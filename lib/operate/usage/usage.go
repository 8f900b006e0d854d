// Package usage reads in the audit log what agents lack. [Refusals] finds the columns that stop them,
// and [Suggest] the definitions that they keep doing without. Both compile the logged calls again, to
// try a remedy before they give it. Neither touches the source database.
package usage

import (
	"cmp"
	"slices"

	"sb/lib/audit"
	"sb/lib/query"
	"sb/lib/query/request"
)

// A Tally counts some rows of the log, and names the newest.
type Tally struct {
	Calls   int   `json:"calls"`
	LastRow int64 `json:"last_row"`
}

func (t *Tally) add(row audit.Row) { t.Calls, t.LastRow = t.Calls+1, max(t.LastRow, row.ID) }

// commonestFirst is the order of every list. The more recent wins a tie.
func commonestFirst(a, b Tally) int {
	return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(b.LastRow, a.LastRow))
}

// A loggedCall is a row of query or get_metric, with its arguments as they were logged: some
// values may be masked.
type loggedCall struct {
	audit.Row
	call request.Call
}

// parseCalls leaves out the rows of other tools, and those whose arguments were cut short.
func parseCalls(rows []audit.Row) (calls []loggedCall) {
	for _, row := range rows {
		var call request.Call
		var err error
		switch row.Tool {
		case request.Query{}.Tool():
			call, err = request.Parse[request.Query]([]byte(row.Arguments))
		case request.GetMetric{}.Tool():
			call, err = request.Parse[request.GetMetric]([]byte(row.Arguments))
		}
		if call != nil && err == nil {
			calls = append(calls, loggedCall{row, call})
		}
	}
	return calls
}

// fault compiles the call again, with what its role is granted, and returns why that fails or nil.
func (l loggedCall) fault(c *query.Compiler) *request.Error {
	own := *c
	if role := c.Model.Def.Policy.Role(l.Role.Value); role != nil {
		own.Guard = c.Guard.ForRole(role)
	}
	return own.Fault(l.call)
}

func (l loggedCall) isRepeatOf(other loggedCall) bool {
	return l.Arguments == other.Arguments && l.Role == other.Role
}

// distinct returns the first n calls that differ.
func distinct(calls []loggedCall, n int) (kept []loggedCall) {
	for _, l := range calls {
		if len(kept) < n && !slices.ContainsFunc(kept, l.isRepeatOf) {
			kept = append(kept, l)
		}
	}
	return kept
}

// groupBy divides items by a key. The groups and their items are in the order of the list.
func groupBy[T any](items []T, key func(T) string) (groups [][]T) {
	at := map[string]int{}
	for _, item := range items {
		k := key(item)
		i, known := at[k]
		if !known {
			i, at[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// largestFirst sorts groups, and returns those that have at least so many items.
func largestFirst[T any](groups [][]T, least int) [][]T {
	slices.SortStableFunc(groups, func(a, b []T) int { return len(b) - len(a) })
	return slices.DeleteFunc(groups, func(g []T) bool { return len(g) < least })
}
