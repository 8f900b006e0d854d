package dashboard

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"sb/lib/audit"
	"sb/lib/serve/viewlink"
)

type callData struct {
	ID int64
	// Call is nil if the row is no longer in the log. IsArchived then says whether that is in order.
	Call       *call
	IsArchived bool
	Chain      chainState
	// Previous and Next are the ids of the nearest rows, or 0 at the ends of the log.
	Previous, Next int64
	// Linked holds the other rows with its link: the call that was given it, and its viewings.
	Linked callList
}

func callPage(r *request) (any, error) {
	id, err := strconv.ParseInt(strings.ReplaceAll(r.param("id"), ",", ""), 10, 64)
	if err != nil {
		return nil, badRequest("A row is named by its number.")
	}
	data := callData{ID: id, Chain: r.chain}
	switch row, err := r.log.Get(r.ctx, id); {
	case err == nil:
		data.Call = &r.calls([]audit.Row{row})[0]
		if data.Linked, err = r.linkedTo(row); err != nil {
			return nil, err
		}
	case !errors.Is(err, audit.ErrNoRow):
		return nil, err
	case !r.chain.once(id):
		return nil, notFound(fmt.Sprintf("The audit log has no row %s. It ends at row %s.", number(id), number(r.chain.Head.Rows)))
	default:
		archived, err := r.log.Archived(r.ctx)
		if err != nil {
			return nil, err
		}
		data.IsArchived = id <= archived.Rows
	}
	data.Previous, data.Next, err = r.neighbours(id)
	return data, err
}

func (r *request) neighbours(id int64) (previous, next int64, err error) {
	before, errBefore := r.log.List(r.ctx, audit.Filter{Before: max(id, 1), Limit: 1})
	if len(before) > 0 {
		previous = before[0].ID
	}
	after, errAfter := r.log.After(r.ctx, id, 1)
	if len(after) > 0 {
		next = after[0].ID
	}
	return previous, next, errors.Join(errBefore, errAfter)
}

// linkedTo returns the newest of the other rows that have a row's link.
func (r *request) linkedTo(row audit.Row) (list callList, err error) {
	link := row.LinkID.Value
	if link == "" {
		return list, nil
	}
	rows, err := r.log.List(r.ctx, audit.Filter{Search: link, Since: row.Time().Add(-viewlink.Lifetime), Until: row.Time().Add(viewlink.Lifetime), Limit: pageRows})
	if len(rows) == pageRows {
		list.Older = fmt.Sprintf("audit?q=%s&before=%d", url.QueryEscape(link), rows[pageRows-1].ID)
	}
	list.Calls = r.calls(keep(rows, func(other audit.Row) bool { return other.ID != row.ID && other.LinkID == row.LinkID }))
	return list, err
}
