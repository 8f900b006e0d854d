package audit

import (
	"cmp"
	"encoding/json"
	"time"

	"sb/lib/serve/envelope"
)

// A Row is one row of the log, as stored and unverified.
type Row struct {
	ID int64 `json:"id"`
	// OccurredAt is RFC 3339, in UTC.
	OccurredAt string          `json:"occurred_at"`
	Tool       string          `json:"tool_name"`
	Status     envelope.Status `json:"status"`
	CostClass  string          `json:"cost_class"`
	// Categories is a sorted list, joined by commas.
	Categories         string `json:"pii_categories"`
	Fingerprint        Hash   `json:"fingerprint"`
	FingerprintVersion string `json:"fingerprint_version"`

	ChainHash  Hash                           `json:"chain_hash"`
	Source     string                         `json:"source_connection_id"`
	Caller     envelope.OrNull[string]        `json:"caller_id"`
	ErrorKind  envelope.OrNull[envelope.Kind] `json:"error_kind"`
	Anchor     envelope.OrNull[string]        `json:"anchor_entity"`
	Arguments  Arguments                      `json:"arguments"`
	SQL        envelope.OrNull[string]        `json:"sql"`
	Rows       *int64                         `json:"row_count"`
	DurationMS *float64                       `json:"duration_ms"`
	PolicyHash envelope.OrNull[string]        `json:"policy_hash"`

	Person envelope.OrNull[string] `json:"person"`
	Role   envelope.OrNull[string] `json:"role"`
	// Tenant holds the claims that chose the rows, as in "[workspace_id=7]".
	Tenant envelope.OrNull[string] `json:"tenant"`
	// Columns holds qualified names.
	Columns    []string                `json:"columns_touched"`
	LinkID     envelope.OrNull[string] `json:"link_id"`
	SealedCall []byte                  `json:"-"`
}

// Time returns when the row was written, or the zero time if it does not say.
func (r Row) Time() time.Time {
	t, _ := time.Parse(time.RFC3339, r.OccurredAt)
	return t
}

// row leaves empty any column of the wrong type, so that a log that has been
// tampered with can still be read.
func (r *record) row() Row {
	role, tenant := splitRole(r.text(colRole))
	row := Row{
		ID:                 r.id(),
		OccurredAt:         r.text(colOccurredAt),
		Tool:               r.text(colTool),
		Status:             envelope.Status(r.text(colStatus)),
		CostClass:          r.text(colCostClass),
		Categories:         r.text(colCategories),
		FingerprintVersion: r.text(colFingerprintVersion),
		Source:             r.text(colSource),
		Caller:             envelope.Some(r.text(colCaller)),
		ErrorKind:          envelope.Some(envelope.Kind(cmp.Or(r.text(colErrorKind), r.text(colRefusalReason)))),
		Anchor:             envelope.Some(r.text(colAnchor)),
		Arguments:          Arguments(r.text(colArguments)),
		SQL:                envelope.Some(r.text(colSQL)),
		PolicyHash:         envelope.Some(r.text(colPolicyHash)),
		Person:             envelope.Some(r.text(colPerson)),
		Role:               envelope.Some(role),
		Tenant:             envelope.Some(tenant),
		LinkID:             envelope.Some(r.text(colLinkID)),
	}
	if json.Unmarshal([]byte(r.text(colColumns)), &row.Columns) != nil {
		row.Columns = nil
	}
	row.SealedCall, _ = r[colSealedCall].([]byte)
	row.Fingerprint, _ = r.hash(colFingerprint)
	row.ChainHash, _ = r.hash(colChainHash)
	if n, ok := r[colRowCount].(int64); ok {
		row.Rows = &n
	}
	if us, ok := r[colDuration].(int64); ok {
		row.DurationMS = new(float64(us) / 1000)
	}
	return row
}
