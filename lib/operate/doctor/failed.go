package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"sb/lib/audit"
	"sb/lib/cli/text"
	"sb/lib/serve/envelope"
)

// maxDriftErrors is the most rows of the log that [DriftErrors] reads.
const maxDriftErrors = 500

// A DriftError is the calls about one subject that got schema_drift.
type DriftError struct {
	// Subject is the metric, the entity or the table that they asked about, or else their tool.
	Subject string
	Count   int
	Last    audit.Row
}

// A LogList lists rows of the audit log.
type LogList func(context.Context, audit.Filter) ([]audit.Row, error)

// DriftErrors sums up the newest schema_drift errors that agents got since a time, the commonest first.
// They tell of drift with no look at the database, and of some that a comparison cannot see.
func DriftErrors(ctx context.Context, list LogList, since time.Time) (all []DriftError, err error) {
	rows, err := list(ctx, audit.Filter{Status: envelope.Failed, Search: string(envelope.SchemaDrift), Since: since, Limit: maxDriftErrors})
	for _, row := range rows {
		if row.ErrorKind.Value != envelope.SchemaDrift {
			continue
		}
		subject := text.Clip(cmp.Or(gjson.Get(string(row.Arguments), "name").Str, row.Anchor.Value, row.Tool), 80)
		i := slices.IndexFunc(all, func(e DriftError) bool { return e.Subject == subject })
		if i < 0 {
			i, all = len(all), append(all, DriftError{Subject: subject, Last: row})
		}
		all[i].Count++
	}
	slices.SortStableFunc(all, func(a, b DriftError) int { return b.Count - a.Count })
	return all, err
}

func (e *checkup) checkDriftErrors(ctx context.Context) {
	const name = "store_drift_errors"
	failed, err := DriftErrors(ctx, e.listLog, e.view.LoadedAt)
	var subjects []string
	for _, f := range failed {
		subjects = append(subjects, fmt.Sprintf("%s (%s)", f.Subject, text.Count(f.Count, "call")))
	}
	switch {
	case err != nil:
		e.fault(name, Warn, err, "")
	case failed != nil:
		e.add(name, Warn, "since the last index, agents got schema_drift for "+text.Few(subjects, 5), "mend what sb-doctor --drift finds, then "+reindexFix)
	default:
		e.pass(name, "no agent has got schema_drift since the last index")
	}
}
