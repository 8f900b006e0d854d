package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sb/lib/cli/text"
	"sb/lib/source"
)

// checkRowSecurity names the tables whose policies apply to the role.
func (e *checkup) checkRowSecurity(ctx context.Context, s *Session, name string) error {
	reads, err := s.db.SecuredReads(ctx, e.view.Catalog.Tables)
	if err != nil {
		return err
	}
	var guarded []string
	for _, r := range reads {
		if r.Applies && r.AppliesToRole {
			guarded = append(guarded, r.Table.String())
		}
	}
	if guarded == nil {
		e.pass(name, "row security hides no rows from %s", s.Role)
	} else {
		e.add(name, Warn, fmt.Sprintf("row security may hide rows of %s, so answers from them are marked degraded", text.Few(distinct(guarded), 5)),
			"nothing, if that is intended; to count every row:\nALTER ROLE "+ident(s.Role)+" BYPASSRLS;")
	}
	e.checkViewOwners(s, reads)
	return nil
}

// checkViewOwners names the views that show other rows than the role would see in their tables.
func (e *checkup) checkViewOwners(s *Session, reads []source.SecuredRead) {
	const name = "source_view_owners"
	var findings, fixes []string
	for _, r := range reads {
		switch {
		case r.AsInvoker || !r.Applies && !r.AppliesToRole:
			continue
		case r.Applies:
			findings = append(findings, fmt.Sprintf("%s shows the rows of %s that its owner may see", r.View, r.Table))
		default:
			findings = append(findings, fmt.Sprintf("%s shows every row of %s, though row security applies to %s", r.View, r.Table, s.Role))
		}
		if r.Materialized {
			fixes = append(fixes, fmt.Sprintf("-- %s is read from a materialized view: leave it out with --exclude", ident(r.From.Schema, r.From.Name)))
		} else {
			fixes = append(fixes, fmt.Sprintf("ALTER VIEW %s SET (security_invoker = true);", ident(r.View.Schema, r.View.Name)))
		}
	}
	if findings == nil {
		e.pass(name, "no view takes its owner's row security in place of that of %s", s.Role)
		return
	}
	e.add(name, Warn, text.Few(distinct(findings), 5),
		"nothing, if that is intended; on Postgres 15 or later, this gives each who reads a view their own rows, and they then need SELECT on its tables:\n"+
			strings.Join(distinct(fixes), "\n"))
}

func distinct(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
