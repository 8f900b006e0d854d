package dashboard

import (
	"slices"

	"sb/lib/audit"
	"sb/lib/model/defs"
	"sb/lib/serve/envelope"
)

const latestRows = 8

type overviewData struct {
	*view
	Chain chainState
	// Each is nil where there is no result for the store as it is now.
	StoredDrift, LiveDrift *drift
	// FailingMetrics counts those that are marked on their own page.
	FailingMetrics int
	// DriftErrors counts the calls that got schema_drift since the last index.
	DriftErrors int
	// Sampled counts the newest rows, which Statuses divides.
	Sampled  int
	Statuses []share
	Latest   callList
}

func (d *Dashboard) overview(r *request) (any, error) {
	rows, err := r.log.List(r.ctx, audit.Filter{Limit: sampleRows})
	if err != nil {
		return nil, err
	}
	data := overviewData{view: r.view, Chain: r.chain, Sampled: len(rows), Statuses: byStatus(rows), StoredDrift: d.checkStoredDrift(r.view)}
	data.Latest.Calls = r.calls(rows[:min(len(rows), latestRows)])
	failed, err := r.driftErrors()
	if err != nil {
		return nil, err
	}
	for _, f := range failed {
		data.DriftErrors += f.Count
	}
	live, _, _ := d.liveDrift.state()
	data.LiveDrift = live.of(r.view)
	for _, row := range d.withDrift(r, defs.Metric, r.view.metrics()).rows {
		data.FailingMetrics += min(len(row.Marks), 1)
	}
	return data, nil
}

func byStatus(rows []audit.Row) []share {
	shares := make([]share, len(envelope.Statuses))
	for i, status := range envelope.Statuses {
		shares[i].Name = string(status)
	}
	for _, row := range rows {
		if i := slices.Index(envelope.Statuses, row.Status); i >= 0 {
			shares[i].Count++
		}
	}
	return layOutShares(shares)
}
