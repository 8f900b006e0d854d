package dashboard

import (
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

const (
	// sampleRows is how many of the newest rows a summary covers. Counting the
	// whole log would take as long as the log is.
	sampleRows = 500
	// excerptWidth is the most characters of a call's arguments in a list.
	excerptWidth = 240
)

// A call is a row of the log.
type call struct {
	audit.Row
	// Excerpt is of its arguments, and Chain what verifying has found of it.
	Excerpt, Chain string
}

// When returns the time of the call, to the second.
func (c call) When() string {
	if t := c.Time(); !t.IsZero() {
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

func (r *request) calls(rows []audit.Row) []call {
	list := make([]call, len(rows))
	for i, excerpt := range audit.Excerpts(rows, excerptWidth) {
		list[i] = call{rows[i], excerpt, r.chain.Of(rows[i].ID)}
	}
	return list
}

// A filterForm holds what was typed to choose rows, as sb-audit's flags do.
type filterForm struct{ Search, Caller, Since, Until string }

func (r *request) filterForm() filterForm {
	return filterForm{r.param("q"), r.param("caller"), r.param("since"), r.param("until")}
}

func (form filterForm) filter() (f audit.Filter, err error) {
	f.Search, f.Caller = form.Search, form.Caller
	if form.Since != "" {
		if f.Since, err = audit.ParseSince(form.Since, time.Now()); err != nil {
			return f, badRequest(fmt.Sprintf("For Since, %v.", err))
		}
	}
	if form.Until != "" {
		if f.Until, err = audit.ParseUntil(form.Until, time.Now()); err != nil {
			return f, badRequest(fmt.Sprintf("For Until, %v.", err))
		}
	}
	return f, nil
}

// A callList is one page of the log. Its links are empty where there is no such page.
type callList struct {
	Form          filterForm
	Calls         []call
	Newest, Older string
	// Archived counts the archived rows, on the last page.
	Archived int64

	filter audit.Filter // chooses the rows of all the pages
}

// listCalls returns the page that the request asks for, of the rows with a status and a tool, if those are given.
func (r *request) listCalls(status envelope.Status, tool string) (list callList, err error) {
	list.Form = r.filterForm()
	if list.filter, err = list.Form.filter(); err != nil {
		return list, err
	}
	list.filter.Status, list.filter.Tool = status, tool
	f := list.filter
	if before := r.param("before"); before != "" {
		if f.Before, err = strconv.ParseInt(before, 10, 64); err != nil {
			return list, badRequest("A page of the log begins at a row number.")
		}
		list.Newest = r.with("before", "")
	}
	f.Limit = pageRows + 1
	rows, err := r.log.List(r.ctx, f)
	if errors.Is(err, audit.ErrLongSearch) {
		return list, badRequest(fmt.Sprintf("Type less: %v.", err))
	}
	if len(rows) > pageRows {
		rows = rows[:pageRows]
		list.Older = r.with("before", strconv.FormatInt(rows[pageRows-1].ID, 10))
	} else {
		list.Archived = max(r.chain.First-1, 0)
	}
	list.Calls = r.calls(rows)
	return list, err
}

type auditData struct {
	callList
	Chain    chainState
	Status   envelope.Status
	Statuses []envelope.Status
	Tool     string
	Tools    []string
}

func auditPage(r *request) (_ any, err error) {
	data := auditData{Chain: r.chain, Status: envelope.Status(r.param("status")), Statuses: envelope.Statuses, Tool: r.param("tool")}
	data.Tools = toolNames(data.Tool)
	if data.Status != "" && !slices.Contains(envelope.Statuses, data.Status) {
		return nil, badRequest("Choose a status from the list.")
	}
	data.callList, err = r.listCalls(data.Status, data.Tool)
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
