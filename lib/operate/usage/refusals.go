package usage

import (
	"slices"

	"sb/lib/audit"
	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/query"
	"sb/lib/serve/envelope"
	"sb/lib/store"
)

const (
	// RefusalRows is how many of the newest refusals to give to [Refusals].
	RefusalRows = 500
	// maxColumns is the most columns that are listed, and maxReplays the most calls that are tried for each.
	maxColumns, maxReplays = 10, 20
)

// A RefusedColumn is a column for which calls were refused.
type RefusedColumn struct {
	Column string `json:"column"`
	Tally
	State State `json:"state"`
	// Sensitivity and Reason are those of its tag now.
	Sensitivity catalog.Sensitivity `json:"sensitivity,omitempty"`
	Reason      string              `json:"reason,omitempty"`
	// Blocked names its categories that are blocked.
	Blocked []string `json:"blocked,omitempty"`
	// Message is what the newest of the calls would be told now. It names any other way to allow that call.
	Message string `json:"message,omitempty"`
	// Command is the narrowest change of a tag that lets as many of the calls through as opening the column would.
	Command string `json:"command,omitempty"`
	// Opens is set if the command lets agents read each of the column's values.
	Opens bool `json:"opens,omitempty"`
	// Next lists the columns for which some of the calls would then be refused.
	Next []string `json:"next,omitempty"`
}

// State says whether a column still stops the calls that it once did.
type State string

// The states.
const (
	Guarded State = "guarded"
	Allowed State = "allowed"
	Gone    State = "gone"    // from the catalog
	Unknown State = "unknown" // as no policy is in force
)

// Refusals ranks the columns at fault in some refused rows, which are newest first. The flags go
// into each command, to say which store it is for.
func Refusals(rows []audit.Row, v *store.View, flags []string) (columns []RefusedColumn) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row audit.Row) bool { return len(row.Columns) == 0 })
	groups := largestFirst(groupBy(rows, func(row audit.Row) string { return row.Columns[0] }), 1)
	for _, group := range groups[:min(len(groups), maxColumns)] {
		c := RefusedColumn{Column: group[0].Columns[0], Tally: Tally{len(group), group[0].ID}, State: Unknown}
		if v.Guard != nil {
			c.examine(&query.Compiler{Model: v.Model, Guard: v.Guard}, distinct(parseCalls(group), maxReplays), flags)
		}
		columns = append(columns, c)
	}
	return columns
}

func (c *RefusedColumn) examine(now *query.Compiler, calls []loggedCall, flags []string) {
	id, _ := catalog.ParseColumnID(c.Column) // one that was tampered with names no column
	column := now.Model.Catalog.Column(id)
	if computed := now.Model.Computed(id); column == nil && computed != nil {
		column = computed.Column
	}
	if column == nil {
		c.State = Gone
		return
	}
	tag, before := now.Guard.Tag(column), replay(now, calls, id)
	c.Sensitivity, c.Reason, c.Blocked, c.Message = tag.Sensitivity, tag.Reason, now.Guard.Blocked(column).Names(), before.message
	isOpen := now.Guard.Decide(column, policy.Show) == policy.Allow
	if before.message == "" && (isOpen || len(calls) > 0 && before.undecided == 0) {
		c.State, c.Next = Allowed, before.next
		return
	}
	c.State = Guarded
	opening := now.Guard.Retag(now.Model, id, now.Guard.OpenSensitivity(now.Model.Catalog.Column(id)))
	opened, ok := compilerUnder(now, opening)
	// Calls that even this leaves refused, as their role blocks the column, have no say in the remedy.
	helped := slices.DeleteFunc(slices.Clone(calls), func(l loggedCall) bool { return !ok || l.isStoppedBy(opened, id) })
	if !ok || len(helped) < len(calls) && !slices.ContainsFunc(helped, func(l loggedCall) bool { return l.isStoppedBy(now, id) }) {
		return
	}
	retag, after := narrowest(now, opening, replay(opened, helped, id), helped)
	c.Message, c.Command, c.Opens, c.Next = replay(now, helped, id).message, retag.Command(flags...), retag == opening, after.next
}

func (l loggedCall) isStoppedBy(c *query.Compiler, id catalog.ColumnID) bool {
	return replay(c, []loggedCall{l}, id).message != ""
}

// An outcome is how some calls fare under a policy.
type outcome struct {
	// passed counts those that compile, and undecided those that fail for another reason than the
	// policy, as one may whose values are masked.
	passed, undecided int
	// message is that of the first call that is refused for the column in question, and next
	// lists the other columns at fault.
	message string
	next    []string
}

func replay(c *query.Compiler, calls []loggedCall, id catalog.ColumnID) (o outcome) {
	for _, l := range calls {
		switch fault := l.fault(c); {
		case fault == nil:
			o.passed++
		case fault.Kind != envelope.PIIBlocked || fault.Column == catalog.ColumnID{}:
			o.undecided++
		case fault.Column == id && o.message == "":
			o.message = fault.Message
			if c.Model.Def.Policy.Role(l.Role.Value) != nil {
				o.message = "In the role " + l.Role.Value + ": " + o.message
			}
		case fault.Column != id && !slices.Contains(o.next, fault.Column.String()):
			o.next = append(o.next, fault.Column.String())
		}
	}
	return o
}

// narrowest returns the opening of a column and its outcome, unless less will do as well.
func narrowest(now *query.Compiler, opening policy.Retag, opened outcome, calls []loggedCall) (policy.Retag, outcome) {
	for _, retag := range narrowerRetags(now, opening.Column) {
		then, ok := compilerUnder(now, retag)
		if !ok {
			continue
		}
		if after := replay(then, calls, opening.Column); after.passed > 0 && after.passed >= opened.passed && after.message == "" {
			return retag, after
		}
	}
	return opening, opened
}

// narrowerRetags returns the changes that open less than the whole of a stored column: a column that
// is computed from it, or its cells.
func narrowerRetags(now *query.Compiler, id catalog.ColumnID) (retags []policy.Retag) {
	column := now.Model.Catalog.Column(id)
	if column == nil || now.Guard.Blocked(column) != 0 {
		return nil
	}
	for _, e := range now.Model.Entities.All {
		for _, c := range e.Columns {
			if c.Value != nil && slices.Contains(e.Field(c.Column).Stored(), column) {
				retags = append(retags, now.Guard.Retag(now.Model, catalog.ColumnID{Table: e.Name, Column: c.Name}, catalog.Internal))
			}
		}
	}
	if now.Guard.Tag(column).Sensitivity == catalog.PII && column.Class() != catalog.Text {
		retags = append(retags, now.Guard.Retag(now.Model, id, catalog.Confidential))
	}
	return retags
}

// compilerUnder returns the compiler after a change. It reports false if sb-store would refuse the change.
func compilerUnder(now *query.Compiler, retag policy.Retag) (*query.Compiler, bool) {
	override, err := now.Guard.Override(now.Model, retag)
	if err != nil {
		return nil, false
	}
	cat, defs := now.Model.Catalog, *now.Model.Def
	defs.Policy = defs.Policy.WithOverride(override)
	then := &query.Compiler{Model: model.New(cat, &defs), Guard: now.Guard.WithOverride(cat, override)}
	return then, len(then.Guard.Faults(then.Model)) <= len(now.Guard.Faults(now.Model))
}
