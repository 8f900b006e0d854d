package store

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"

	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/serve/envelope"
)

// ApplyOptions are the choices of [Store.Apply].
type ApplyOptions struct {
	// Prune drops the stored definitions that the set lacks, of the kinds
	// that it has.
	Prune bool
	// Drop names more stored definitions to drop.
	Drop map[defs.ID]bool
	// ForceDowngrade lets overrides take columns out of the floor.
	ForceDowngrade bool
	// Reroute lets a change of the joins give stored definitions other paths.
	Reroute bool
	// Caller goes in the audit row. It is this program and its user when empty.
	Caller string
}

// An ApplyReport says what an apply did.
type ApplyReport struct {
	Changes []defs.Change
	// Downgraded lists the columns that it took out of the floor.
	Downgraded []string
	// Warnings tells of what was already wrong and still is, and of what the policy keeps from agents.
	Warnings []string
}

// Apply adds the set's definitions to the stored ones, replacing those of the
// same names, and replaces the calendar and the policy if the set has them.
//
// If a definition of the set is invalid, or the change would break a stored
// one, nothing is changed and the error is a [defs.Faults]. For a set that
// [defs.Read] returned with faults, it lists those and the rest's.
func (s *Store) Apply(ctx context.Context, set *defs.Set, opts ApplyOptions) (ApplyReport, error) {
	var report ApplyReport
	err := s.change(ctx, func(snap *Snapshot) (u *update, err error) {
		u, report, err = planApply(snap, set, opts)
		return u, err
	})
	if err != nil {
		return ApplyReport{}, err
	}
	return report, nil
}

// DryRun returns what [Store.Apply] would, in a store with these contents.
func (s *Snapshot) DryRun(set *defs.Set, opts ApplyOptions) (ApplyReport, error) {
	_, report, err := planApply(s, set, opts)
	return report, err
}

func planApply(snap *Snapshot, set *defs.Set, opts ApplyOptions) (*update, ApplyReport, error) {
	if snap.Catalog == nil {
		return nil, ApplyReport{}, ErrNoCatalog
	}
	set, err := snap.Resolve(set)
	invalid, _ := errors.AsType[defs.Faults](err) // Resolve has no other error
	var report ApplyReport
	if set.Policy != nil {
		invalid = append(invalid, snap.planForce(set, opts.ForceDowngrade, &report)...)
	}
	next := *snap
	next.Definitions = merge(snap.Definitions, set, func(k defs.Kind) bool { return opts.Prune && set.Kinds[k] })
	defs.Remove(next.Definitions, opts.Drop)
	defs.Remove(next.Definitions, set.Unparsed) // nothing is to be judged by a version that is on its way out

	compiler := next.compiler()
	faults, old := splitFaults(snap, compiler, set)
	if err := append(invalid, faults...).Err(); err != nil {
		return nil, ApplyReport{}, err
	}
	if err := rerouted(snap, compiler.Model).Err(); err != nil && !opts.Reroute {
		return nil, ApplyReport{}, err
	}
	report.Changes = defs.Diff(snap.Definitions, next.Definitions)
	report.Warnings = slices.Concat(report.Warnings, old, next.HeldBack(), snap.keptWithoutFile(set), RefusedMetrics(compiler), withheldExamples(compiler))
	if report.Changes == nil && slices.Equal(next.Definitions.Waiting, snap.Definitions.Waiting) {
		return nil, report, nil
	}
	applied, waived := string(envelope.Marshal(next.Definitions)), string(envelope.Marshal(next.waivers()))
	write := func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "UPDATE definitions SET applied = ?, waivers = ?", applied, waived)
		return err
	}
	return &update{next: &next, write: write, tool: "apply", caller: opts.Caller, arguments: report.forAudit()}, report, nil
}

// keptWithoutFile tells of what stays in force though a whole project is applied without it.
func (s *Snapshot) keptWithoutFile(set *defs.Set) (notes []string) {
	if !set.Project {
		return nil
	}
	if set.Policy == nil && len(s.overrides()) > 0 {
		notes = append(notes, "the folder that was applied has no policy file, so the stored overrides stay in force; to drop them, apply a policy without them")
	}
	if set.Calendar == nil && s.Definitions.Calendar != nil {
		notes = append(notes, "the folder that was applied has no calendar, so the stored one stays in force; to drop it, apply one that has only a version and a name")
	}
	return notes
}

// Diff returns what applying the set with pruning would change. Where the set
// is a whole project, it also shows as removed the kinds that have no file left.
func (s *Snapshot) Diff(set *defs.Set) ([]defs.Change, error) {
	if s.Catalog == nil {
		return nil, ErrNoCatalog
	}
	set, err := s.Resolve(set)
	if err != nil {
		return nil, err
	}
	return defs.Diff(s.Definitions, merge(s.Definitions, set, func(k defs.Kind) bool { return set.Project || set.Kinds[k] })), nil
}

// merge lays a set over the stored definitions. Of the kinds that are pruned,
// none of the stored ones is kept.
func merge(stored *semantic.Definitions, set *defs.Set, pruned func(defs.Kind) bool) *semantic.Definitions {
	merged := &semantic.Definitions{
		Entities: overlay(stored.Entities, set.Entities, pruned(defs.Entity), func(e *semantic.Entity) string { return e.Name }),
		Joins:    overlay(stored.Joins, set.Joins, pruned(defs.Join), func(j *semantic.Join) string { return j.Name }),
		Metrics:  overlay(stored.Metrics, set.Metrics, pruned(defs.Metric), func(m *semantic.Metric) string { return m.Name }),
		Examples: overlay(stored.Examples, set.Examples, pruned(defs.Examples), func(x *semantic.Examples) string { return x.Name }),
		Calendar: replace(stored.Calendar, set.Calendar, pruned(defs.Calendar)),
		Policy:   replace(stored.Policy, set.Policy, pruned(defs.Policy)),
	}
	merged.Waiting = stored.Waiting
	if set.Project || set.Waiting != nil {
		merged.Waiting = set.Waiting
	}
	if c := merged.Calendar; c != nil && *c == (semantic.Calendar{}) { // it says no more than having none
		merged.Calendar = nil
	}
	return merged
}

// replace is overlay for a kind of which there is at most one.
func replace[T any](stored, given *T, prune bool) *T {
	if given == nil && !prune {
		return stored
	}
	return given
}

// overlay returns its result sorted by name.
func overlay[T any](stored, given []T, prune bool, name func(T) string) []T {
	if prune {
		stored = nil
	}
	byName := map[string]T{}
	for _, d := range slices.Concat(stored, given) {
		byName[name(d)] = d
	}
	var merged []T
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		merged = append(merged, byName[name])
	}
	return merged
}

// forAudit gives the changed lines of the policy alone. Those of other kinds
// can hold the values of filters and expressions, which stay out of the log.
func (r ApplyReport) forAudit() any {
	changes := slices.Clone(r.Changes)
	for i, c := range changes {
		if c.Kind != defs.Policy {
			changes[i].Minus, changes[i].Plus = nil, nil
		}
	}
	return struct {
		Changes    []defs.Change `json:"changes,omitempty"`
		Downgraded []string      `json:"forced_out_of_floor,omitempty"`
	}{changes, r.Downgraded}
}
