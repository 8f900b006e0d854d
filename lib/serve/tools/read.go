package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/audit"
	"sb/lib/cli/text"
	"sb/lib/index/shape"
	"sb/lib/policy/screen"
	"sb/lib/query"
	"sb/lib/serve/envelope"
	"sb/lib/source"
)

// read runs a query on the database, and screens its rows. It also returns the shapes that it masked.
// No tool gets rows any other way.
func (c *call) read(ctx context.Context, q query.Query, timeout time.Duration) (_ *source.Result, shapes []string, _ error) {
	db, err := c.service.Source()
	if err != nil {
		return nil, nil, err
	}
	result, err := db.Read(ctx, SourceQuery(q, timeout))
	if failure, ok := errors.AsType[*source.Error](err); ok && failure.Kind == envelope.SchemaDrift && c.Model.NamesHidden(failure.Error()) {
		err = failure.Unnamed() // a table on the way to the caller's rows
	}
	if err != nil {
		return nil, nil, err
	}
	for _, masked := range q.Screen(result.Rows) {
		shapes = append(shapes, masked.Shapes...)
		c.reportMasked(masked)
	}
	return result, shapes, nil
}

// SourceQuery returns a compiled query as package source runs it.
func SourceQuery(q query.Query, timeout time.Duration) source.Query {
	run := source.Query{
		SQL: q.SQL, Params: q.Params, Timeout: timeout, IsLight: q.IsLight, SuitsWorkers: q.SuitsWorkers,
		Indexes: q.Indexes, ExactKeys: q.ExactKeys, NotNull: q.NotNull,
		Tagged: source.Tagged{Catalog: q.Catalog, Tag: q.Guard.Tag, Tables: q.Tables, Columns: q.Columns},
	}
	for _, check := range q.Checks {
		run.Checks = append(run.Checks, source.Statement{SQL: check.SQL, Params: check.Params})
	}
	return run
}

// reportMasked leaves a row in the audit log, where sb-doctor looks for it. It does so once for
// a column, until the store or the policy changes.
func (c *call) reportMasked(masked query.Masked) {
	if _, reported := c.reportedMasks.LoadOrStore(fmt.Sprint(masked.Columns), true); reported {
		return
	}
	entry := audit.Entry{Tool: screen.AuditTool, Caller: c.entry.Caller, Person: c.entry.Person, Role: c.entry.Role, Claims: c.entry.Claims, Status: envelope.Success, Columns: masked.Columns}
	for _, name := range masked.Shapes {
		entry.Categories |= screen.Category(name)
	}
	c.stamp(&entry)
	c.service.Logf("masked values of %v that look like personal data (%s); see sb-doctor", masked.Columns, strings.Join(masked.Shapes, ", "))
	if err := c.service.Log.Append(c.ctx, entry); err != nil {
		c.reportedMasks.Delete(fmt.Sprint(masked.Columns)) // the call's own row will tell of the failure
	}
}

// caveats are what an answer must say of the reads behind it.
type caveats struct {
	maskedShapes []string
	// drift is why samples or near values were not read, if that is schema drift.
	drift error
}

func (c *caveats) add(more caveats) {
	c.maskedShapes = append(c.maskedShapes, more.maskedShapes...)
	if more.drift != nil {
		c.drift = more.drift
	}
}

// notes returns those for an answer with this data, which may show only some of what was read.
func (c caveats) notes(data any) (notes []string) {
	if c.drift != nil {
		notes = append(notes, fmt.Sprintf("No stored values are shown, because of %s: %s.", envelope.SchemaDrift, text.Clip(c.drift.Error(), 300)))
	}
	if c.maskedShapes == nil {
		return notes
	}
	var shown []string
	encoded := envelope.Marshal(data)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(c.maskedShapes))) {
		if bytes.Contains(encoded, []byte(shape.Placeholder(name))) {
			shown = append(shown, shape.Placeholder(name))
		}
	}
	if shown == nil {
		return notes
	}
	return append(notes, fmt.Sprintf("Text that looks like personal data is masked, as %s. Values that are masked alike may differ, and do not work as filters.", text.Few(shown, 3)))
}
