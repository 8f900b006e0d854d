package store

import (
	"errors"
	"fmt"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/query"
	"sb/lib/serve/envelope"
)

// A MetricFault is why every call of a metric fails.
type MetricFault struct {
	Metric string `json:"-"`
	// Kind is what agents get: schema_drift or pii_blocked.
	Kind   envelope.Kind `json:"error_kind"`
	Reason string        `json:"reason"`
	// Column is the one that the policy guards, if there is one.
	Column catalog.ColumnID `json:"column,omitzero"`
	// Denial is what the reason words, or nil.
	Denial *policy.Denial `json:"-"`
}

// IsRefusal reports whether the policy is the cause, and not a definition that is broken.
func (f MetricFault) IsRefusal() bool { return f.Kind == envelope.PIIBlocked }

func (f MetricFault) String() string {
	if f.IsRefusal() {
		return fmt.Sprintf("the policy refuses every call of the metric %s: %s", f.Metric, f.Reason)
	}
	return fmt.Sprintf("the metric %s is broken: %s", f.Metric, f.Reason)
}

// MetricFaults returns one for each metric that no agent gets an answer from. While the policy
// file is broken, it goes by the stored policy.
func (v *View) MetricFaults() []MetricFault {
	guard := v.Guard
	if guard == nil {
		guard = v.guard(policy.Rules{})
	}
	return metricFaults(&query.Compiler{Model: v.Model, Guard: guard})
}

func metricFaults(c *query.Compiler) (faults []MetricFault) {
	for _, m := range c.Model.Metrics.All {
		switch err := c.MetricFault(m); {
		case err == nil:
		case err.Kind == envelope.SchemaDrift:
			faults = append(faults, MetricFault{Metric: m.Name, Kind: err.Kind, Reason: m.Needs(err.Cause).Traced()})
		default:
			denial, _ := errors.AsType[*policy.Denial](err.Cause)
			faults = append(faults, MetricFault{m.Name, err.Kind, err.Message, err.Column, denial})
		}
	}
	return faults
}

// RefusedMetrics tells of each metric that the compiler's policy refuses in every call.
func RefusedMetrics(c *query.Compiler) (notes []string) {
	for _, f := range metricFaults(c) {
		if f.IsRefusal() {
			notes = append(notes, f.String())
		}
	}
	return notes
}

// FaultsAgainst returns the faults that the definitions have against a catalog. It adds one for
// each metric that fits, and that fails with an entity or a join which it needs.
func (s *Snapshot) FaultsAgainst(cat *catalog.Catalog) []model.Fault {
	m := model.New(cat, s.Definitions)
	faults := m.Faults()
	if faults == nil {
		return nil
	}
	c := &query.Compiler{Model: m, Guard: policy.NewGuard(cat, policy.Rules{}).ForPerson()}
	for _, metric := range m.Metrics.All {
		if err := c.MetricFault(metric); err != nil && err.Kind == envelope.SchemaDrift && metric.Broken() == nil {
			faults = append(faults, metric.Needs(err.Cause))
		}
	}
	return faults
}
