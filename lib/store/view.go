package store

import (
	"context"

	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// A View is a store as agents see it: a snapshot, its definitions bound to its
// catalog, and the policy in force. It does not change.
//
// With [ErrNoCatalog] or a [PolicyError], a function that returns a view also
// returns what it could make of it, for callers that report on a broken store.
type View struct {
	*Snapshot
	// Model is nil with ErrNoCatalog.
	Model *model.Model
	// Guard is nil with either error.
	Guard *policy.Guard

	policyFile policyFile
	err        error
}

// A PolicyError is a policy file that cannot be used. For a file with faults it
// wraps a [sb/lib/model/defs.Faults].
type PolicyError struct{ Err error }

func (e *PolicyError) Error() string { return e.Err.Error() }
func (e *PolicyError) Unwrap() error { return e.Err }

// ReadView returns a view of the store at path, and changes nothing.
func ReadView(ctx context.Context, path string, opts PolicyOptions) (*View, error) {
	snapshot, err := Read(ctx, path)
	if err != nil {
		return nil, err
	}
	return snapshot.View(opts)
}

// View returns the view of this moment. Last may be nil, or an earlier view with
// the same options: it is returned if neither the store nor the policy file has
// changed, which is cheap enough to ask before every call.
func (s *Store) View(ctx context.Context, opts PolicyOptions, last *View) (*View, error) {
	generation, err := s.Generation(ctx)
	if err != nil {
		return nil, err
	}
	if last == nil || last.Generation != generation {
		snapshot, err := s.Snapshot(ctx)
		if err != nil {
			return nil, err
		}
		return snapshot.View(opts)
	}
	file := opts.readFile(s.path)
	if file.equal(last.policyFile) {
		return last, last.err
	}
	return newView(last.Snapshot, last.Model, file, opts.Rules)
}

// View reads the policy file, and returns the snapshot's view.
func (s *Snapshot) View(opts PolicyOptions) (*View, error) {
	var m *model.Model
	if s.Catalog != nil {
		m = model.New(s.Catalog, s.Definitions)
	}
	return newView(s, m, opts.readFile(s.path), opts.Rules)
}

func newView(s *Snapshot, m *model.Model, file policyFile, rules policy.Rules) (*View, error) {
	v := &View{Snapshot: s, Model: m, policyFile: file}
	v.Guard, v.err = s.guardWithFile(file, rules)
	return v, v.err
}

// ForRole returns the view of one of its policy's roles, or v itself for nil. Its model holds only
// what the role reaches, while its snapshot is still the whole store.
func (v *View) ForRole(r *semantic.Role) *View {
	if r == nil {
		return v
	}
	own := *v
	own.Model, own.Guard = v.Model.ForRole(r), v.Guard.ForRole(r)
	return &own
}

// PolicyVersion returns text that differs whenever the policy file does.
func (v *View) PolicyVersion() string { return v.policyFile.version() }
