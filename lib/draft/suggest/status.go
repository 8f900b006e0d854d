package suggest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model/semantic"
	"sb/lib/query"
	"sb/lib/query/syntax"
	"sb/lib/source"
)

// An openStatus is a column that a metric has no filter on.
type openStatus struct {
	entity string
	column *catalog.Column
	ref    semantic.Ref
}

const statusRows = 2000

var statusLimits = source.Limits{Timeout: time.Second, LockTimeout: 200 * time.Millisecond}

// ReadStatuses gives each decision about a status the values that the first rows have, as an agent
// would be shown them. One that cannot be read keeps its general wording.
func ReadStatuses(ctx context.Context, db *source.DB, c *query.Compiler, decisions []*Decision) error {
	var asked []*Decision
	var queries []query.Query
	var statements []source.Statement
	for _, d := range decisions {
		if d.status == nil || d.status.column.Class() == catalog.Boolean {
			continue
		}
		e := c.Model.Entities.Get(d.status.entity)
		if e == nil || e.Broken() != nil {
			continue
		}
		if q, shown := c.Peek(e.Table, e).Sample([]*catalog.Column{e.Table.Column(d.status.column.Name)}, statusRows); shown != nil {
			asked, queries, statements = append(asked, d), append(queries, q), append(statements, source.Statement{SQL: q.SQL, Params: q.Params})
		}
	}
	if asked == nil {
		return nil
	}
	return db.ReadEach(ctx, statusLimits, statements, func(i int, rows [][]*string, err *source.Error) {
		if err == nil {
			queries[i].Screen(rows)
			asked[i].showStatuses(rows)
		}
	})
}

func (d *Decision) showStatuses(rows [][]*string) {
	counts := map[string]int{}
	for _, row := range rows {
		if row[0] != nil {
			counts[*row[0]]++
		}
	}
	var shares, undone []string
	for _, value := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		shares = append(shares, fmt.Sprintf("%s %d%%", value, max(1, 100*counts[value]/len(rows))))
		if names.PhraseOf(value).Has(names.Rows().Undone) {
			undone = append(undone, syntax.Quote(value))
		}
	}
	if shares != nil {
		d.Evidence = fmt.Sprintf("Its first rows are %s.", listInProse(shares))
	}
	if undone != nil {
		d.Edit = fmt.Sprintf("add  where: %s not in (%s)", d.status.ref, strings.Join(undone, ", "))
	}
	if undone != nil && d.status.column.Nullable {
		d.Edit += fmt.Sprintf(" or %s is null", d.status.ref)
	}
}
