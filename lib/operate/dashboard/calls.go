package dashboard

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"sb/lib/audit"
	"sb/lib/policy/screen"
	"sb/lib/serve/envelope"
	"sb/lib/serve/tools"
)

// sampleRows is how many of the newest rows a summary covers. Counting the
// whole log would take as long as the log is.
const sampleRows = 500

// A call is a row of the log.
type call struct {
	audit.Row
	// Chain is what verifying has found of it, on the pages that tell.
	Chain string
}

// Time returns when the call was made, to the second.
func (c call) Time() string {
	if t, err := time.Parse(time.RFC3339, c.OccurredAt); err == nil {
		return t.Format(time.DateTime)
	}
	return c.OccurredAt
}

// Took returns the call's duration.
func (c call) Took() string {
	if c.DurationMS == nil {
		return ""
	}
	return fmt.Sprintf("%.1f ms", *c.DurationMS)
}

// CategoryNames returns the kinds of personal data that the call touched.
func (c call) CategoryNames() []string {
	return strings.FieldsFunc(c.Categories, func(r rune) bool { return r == ',' })
}

// RawArguments returns the arguments as they were logged.
func (c call) RawArguments() string { return string(c.Arguments) }

// IndentedArguments lays the arguments out, unless they are malformed or nest
// so deeply that their indentation would dwarf them.
func (c call) IndentedArguments() string {
	var b bytes.Buffer
	if raw, err := c.Arguments.MarshalJSON(); err != nil || string(raw) != c.RawArguments() || json.Indent(&b, raw, "", "  ") != nil {
		return c.RawArguments()
	}
	return b.String()
}

// A callList is one page of the log. Its links are empty where there is no such page.
type callList struct {
	Calls         []call
	Newest, Older string
}

func (r *request) listCalls(f audit.Filter) (list callList, err error) {
	if before := r.param("before"); before != "" {
		if f.Before, err = strconv.ParseInt(before, 10, 64); err != nil {
			return list, badRequest("A page of the log begins at a row number.")
		}
		list.Newest = r.with("before", "")
	}
	f.Limit = pageRows + 1
	rows, err := r.log.List(r.ctx, f)
	if len(rows) > pageRows {
		rows = rows[:pageRows]
		list.Older = r.with("before", strconv.FormatInt(rows[pageRows-1].ID, 10))
	}
	list.Calls = calls(rows)
	return list, err
}

func calls(rows []audit.Row) []call {
	list := make([]call, len(rows))
	for i, row := range rows {
		list[i].Row = row
	}
	return list
}

type auditData struct {
	callList
	Chain       chainState
	Status      envelope.Status
	Statuses    []envelope.Status
	Tool, Since string
	Tools       []string
}

func (d *Dashboard) auditPage(r *request) (_ any, err error) {
	data := auditData{Status: envelope.Status(r.param("status")), Statuses: envelope.Statuses, Tool: r.param("tool"), Since: r.param("since")}
	data.Tools = toolNames(data.Tool)
	f := audit.Filter{Status: data.Status, Tool: data.Tool}
	if f.Status != "" && !slices.Contains(envelope.Statuses, f.Status) {
		return nil, badRequest("Choose a status from the list.")
	}
	if data.Since != "" {
		if f.Since, err = audit.ParseSince(data.Since, time.Now()); err != nil {
			return nil, badRequest(fmt.Sprintf("For the time, %v.", err))
		}
	}
	if data.callList, err = r.listCalls(f); err != nil {
		return nil, err
	}
	data.Chain, err = d.checkChain(r)
	for i, c := range data.Calls {
		data.Calls[i].Chain = data.Chain.Of(c.ID)
	}
	return data, err
}

// toolNames lists what the log's rows are named after, and the chosen name,
// which may be one that an agent made up.
func toolNames(chosen string) []string {
	names := []string{"apply", "load", screen.AuditTool, tools.ViewTool}
	for _, t := range tools.All {
		names = append(names, t.Name)
	}
	if chosen != "" {
		names = append(names, chosen)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

type callData struct {
	call
	// Previous and Next are ids, or 0 at the ends of the log.
	Previous, Next int64
}

func (d *Dashboard) callPage(r *request) (any, error) {
	id, err := strconv.ParseInt(strings.ReplaceAll(r.param("id"), ",", ""), 10, 64)
	if err != nil {
		return nil, badRequest("A row is named by its number.")
	}
	row, err := r.log.Get(r.ctx, id)
	if errors.Is(err, audit.ErrNoRow) {
		return nil, notFound("The audit log has no row " + number(id) + ".")
	} else if err != nil {
		return nil, err
	}
	state, err := d.checkChain(r)
	data := callData{call: call{row, state.Of(id)}, Previous: max(id, 1) - 1}
	if id < state.Head.Rows {
		data.Next = id + 1
	}
	return data, err
}

type refusalsData struct {
	callList
	// Sampled counts the newest refusals, which the shares are of.
	Sampled                                int
	Reasons, Columns, Categories, Entities []share
}

func refusalsPage(r *request) (any, error) {
	list, err := r.listCalls(audit.Filter{Status: envelope.Refused})
	if err != nil {
		return nil, err
	}
	sample, err := r.log.List(r.ctx, audit.Filter{Status: envelope.Refused, Limit: sampleRows})
	var reasons, columns, categories, entities []string
	for _, c := range calls(sample) {
		reasons = append(reasons, string(c.ErrorKind.Value))
		columns = append(columns, c.Columns...)
		categories = append(categories, c.CategoryNames()...)
		entities = append(entities, c.Anchor.Value)
	}
	return refusalsData{list, len(sample), commonest(reasons), commonest(columns), commonest(categories), commonest(entities)}, err
}
