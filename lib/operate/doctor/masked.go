package doctor

import (
	"context"
	"fmt"
	"slices"

	"sb/lib/audit"
	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/policy"
	"sb/lib/policy/screen"
	"sb/lib/serve/envelope"
)

// maxMaskRows bounds how much of the log is read. A server writes one such row for a column.
const maxMaskRows = 1000

// checkMasked names each column in which a server has masked values since the last index, unless
// the policy has settled it since.
func (e *checkup) checkMasked(ctx context.Context) {
	const name = "store_masked_values"
	rows, err := e.listLog(ctx, audit.Filter{Tool: screen.AuditTool, Status: envelope.Success, Since: e.view.LoadedAt, Limit: maxMaskRows})
	if err != nil {
		e.fault(name, Warn, err, "")
		return
	}
	var columns []catalog.ColumnID
	found := map[catalog.ColumnID]catalog.Categories{}
	for _, row := range rows {
		var categories catalog.Categories
		_ = categories.Set(row.Categories) // a server wrote them
		for _, written := range row.Columns {
			id, _ := catalog.ParseColumnID(written) // likewise
			if !slices.Contains(columns, id) && e.isUnsettled(id) {
				columns = append(columns, id)
			}
			found[id] |= categories
		}
	}
	flags := e.commandFlags()
	for _, id := range columns {
		e.add(name, Warn, fmt.Sprintf("%s is open to agents, and some of its values were masked as personal data (%s)", id, text.Few(found[id].Names(), 4)),
			fmt.Sprintf("to guard it: %s\nto show its values: %s",
				policy.Retag{Column: id, Sensitivity: catalog.PII, Add: found[id]}.Command(flags...), policy.Retag{Column: id, Sensitivity: catalog.Public}.Command(flags...)))
	}
	if columns == nil {
		e.pass(name, "no open column has had values masked since the last index")
	}
}

// isUnsettled reports whether agents can still get a column's values, masked.
func (e *checkup) isUnsettled(id catalog.ColumnID) bool {
	c, guard := e.view.Catalog.Column(id), e.view.Guard
	return c != nil && screen.Covers(guard, c) && guard.Decide(c, policy.Group) != policy.Deny
}
