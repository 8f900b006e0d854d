package store

import (
	"context"

	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// DeclaredOnly reports whether the stored policy or the policy file has ad_hoc: false. It needs
// no catalog, and costs far less than a view. A file with faults has no say.
func (s *Store) DeclaredOnly(ctx context.Context, opts PolicyOptions) (bool, error) {
	file := opts.readFile(s.path)
	if set, _ := defs.Parse(file.path, file.data); set.Policy != nil && set.Policy.DeclaredOnly {
		return true, nil
	}
	var stored bool
	err := s.db.QueryRowContext(ctx, "SELECT applied ->> '$.policy.declared_only' IS TRUE FROM definitions").Scan(&stored)
	return stored, s.unreadable(err)
}

// guardWithFile returns the policy in force.
func (s *Snapshot) guardWithFile(file policyFile, rules policy.Rules) (*policy.Guard, error) {
	switch {
	case s.Catalog == nil:
		return nil, ErrNoCatalog
	case file.err != nil:
		return nil, &PolicyError{file.err}
	case !file.absent:
		parsed, err := defs.ParsePolicy(file.path, file.data, s.Catalog, s.overrides()...)
		if err != nil {
			return nil, &PolicyError{err}
		}
		rules.File = parsed
	}
	return s.guard(rules), nil
}

// guard adds the stored policy to the rules. An override that is held back
// goes with those of the file, which count only where they tighten.
func (s *Snapshot) guard(rules policy.Rules) *policy.Guard {
	stored := s.Definitions.Policy
	if stored == nil {
		return policy.NewGuard(s.Catalog, rules)
	}
	file := new(semantic.Policy)
	rules.Stored = new(*stored)
	rules.Stored.Overrides = nil
	for _, o := range stored.Overrides {
		if s.unforcedDowngrade(o) == 0 {
			rules.Stored.Overrides = append(rules.Stored.Overrides, o)
		} else {
			file.Overrides = append(file.Overrides, o)
		}
	}
	if rules.File != nil {
		file.Block, file.DeclaredOnly, file.Roles = rules.File.Block, rules.File.DeclaredOnly, rules.File.Roles
		file.Overrides = append(file.Overrides, rules.File.Overrides...)
	}
	rules.File = file
	return policy.NewGuard(s.Catalog, rules)
}

func (s *Snapshot) overrides() []semantic.Override {
	if s.Definitions.Policy == nil {
		return nil
	}
	return s.Definitions.Policy.Overrides
}
