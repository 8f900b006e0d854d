package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"sb/lib/catalog"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// PolicyPath returns the path of the policy file that belongs to a store.
func PolicyPath(storePath string) string {
	return filepath.Join(filepath.Dir(storePath), defs.Dir, defs.PolicyFile)
}

// ReadPolicy returns a policy file's contents for [Snapshot.Guard]: nil if
// there is no such file, and never nil otherwise. A file that is there but
// cannot be read, as behind a broken link, is an error.
func ReadPolicy(path string) ([]byte, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	data, err := defs.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy: %w", err)
	}
	return data, nil
}

// Guard assembles the policy in force from the stored policy, the contents of
// the policy file (nil if it is absent) and the Block and MinGroupSize of
// rules. The name is the file's, for its faults, which are a [defs.Faults].
// Without a catalog the error is [ErrNoCatalog].
func (s *Snapshot) Guard(policyFile []byte, name string, rules policy.Rules) (*policy.Guard, error) {
	if s.Catalog == nil {
		return nil, ErrNoCatalog
	}
	if policyFile != nil {
		var err error
		if rules.File, err = defs.ParsePolicy(name, policyFile, s.Catalog, s.overrides()...); err != nil {
			return nil, err
		}
	}
	return s.guard(rules), nil
}

// FindPolicy returns the policy file that was named, which must exist, or else
// the store's [PolicyPath].
func FindPolicy(named, storePath string) (string, error) {
	if named == "" {
		return PolicyPath(storePath), nil
	}
	if _, err := os.Stat(named); err != nil {
		return "", fmt.Errorf("cannot read the policy: %w", err)
	}
	return named, nil
}

// ReadGuard is [ReadPolicy] followed by [Snapshot.Guard].
func (s *Snapshot) ReadGuard(policyPath string, rules policy.Rules) (*policy.Guard, error) {
	data, err := ReadPolicy(policyPath)
	if err != nil {
		return nil, err
	}
	return s.Guard(data, policyPath, rules)
}

// guard adds the stored policy to the rules. An override that is held back
// goes with those of the file, which count only where they tighten.
func (s *Snapshot) guard(rules policy.Rules) *policy.Guard {
	stored := s.Definitions.Policy
	if stored == nil {
		return policy.NewGuard(s.Catalog, rules)
	}
	file := new(semantic.Policy)
	rules.Stored = &semantic.Policy{Block: stored.Block}
	for _, o := range stored.Overrides {
		if s.unforced(o) == 0 {
			rules.Stored.Overrides = append(rules.Stored.Overrides, o)
		} else {
			file.Overrides = append(file.Overrides, o)
		}
	}
	if rules.File != nil {
		file.Block, file.Overrides = rules.File.Block, append(file.Overrides, rules.File.Overrides...)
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

// waivers holds, by column, the floor categories that an operator gave up by
// force. An override that was written for a harmless column must not free it
// once a later load finds card numbers there.
type waivers map[string]catalog.Categories

// downgrade returns the floor categories of the override's column, if the
// override takes it out of the floor.
func downgrade(cat *catalog.Catalog, o semantic.Override) catalog.Categories {
	if c := cat.Column(o.Column); c != nil && o.Categories&catalog.Floor == 0 {
		return c.Categories & catalog.Floor
	}
	return 0
}

// unforced returns the part of a downgrade that nobody has forced. An override
// with any is held back.
func (s *Snapshot) unforced(o semantic.Override) catalog.Categories {
	return downgrade(s.Catalog, o) &^ s.waivers[o.Column.String()]
}

// HeldBack tells of each stored override that does not free its column,
// because the column has joined the floor since the override was applied.
func (s *Snapshot) HeldBack() []string {
	var notes []string
	for _, o := range s.overrides() {
		if gained := s.unforced(o); gained != 0 {
			notes = append(notes, fmt.Sprintf("%s is now tagged %s, and stays blocked until its override is applied with %s", o.Column, gained, forceFlag))
		}
	}
	return notes
}
