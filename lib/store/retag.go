package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// A RetagReport says what [Store.Retag] or [Store.Unset] did.
type RetagReport struct {
	ApplyReport
	// Column is spelled as in the catalog.
	Column catalog.ColumnID
	// File is the policy's, if it was written.
	File string
}

// Retag overrides one column's tag, in the policy file and in the store. Any other change that the
// file holds is left for an apply. What the policy or the catalog does not allow is a [defs.Faults]
// or a [RetagError], and nothing is changed then.
func (s *Store) Retag(ctx context.Context, r policy.Retag, opts PolicyOptions) (RetagReport, error) {
	return s.override(ctx, opts, func(snap *Snapshot, file *defs.PolicyEdit) (catalog.ColumnID, *semantic.Policy, error) {
		m, rules := model.New(snap.Catalog, snap.Definitions), opts.Rules
		rules.File = file.Policy
		var err error
		if r.Column, err = findColumn(m, r.Column); err != nil {
			return r.Column, nil, &RetagError{err}
		}
		o, err := snap.guard(rules).Override(m, r)
		if err != nil {
			return r.Column, nil, &RetagError{err}
		}
		return r.Column, snap.Definitions.Policy.WithOverride(o), file.Set(o)
	})
}

// Unset is like [Store.Retag], and deletes the column's override. The column need no longer exist.
func (s *Store) Unset(ctx context.Context, column catalog.ColumnID, opts PolicyOptions) (RetagReport, error) {
	return s.override(ctx, opts, func(snap *Snapshot, file *defs.PolicyEdit) (catalog.ColumnID, *semantic.Policy, error) {
		stored := snap.Definitions.Policy
		id, _ := findColumn(model.New(snap.Catalog, snap.Definitions), column)
		if stored.Override(id) == nil && file.Policy.Override(id) == nil {
			return id, nil, &RetagError{fmt.Errorf("the policy has no override of %s\nsee those that it has: sb-store export policy", id)}
		}
		return id, stored.WithoutOverride(id), file.Unset(id)
	})
}

// A RetagError is a change of a tag that is refused.
type RetagError struct{ error }

// findColumn spells the name of a stored or computed column exactly. With an error it returns it as it is.
func findColumn(m *model.Model, id catalog.ColumnID) (catalog.ColumnID, error) {
	id = defs.ResolveColumn(m.Catalog, id)
	if m.Catalog.Column(id) != nil {
		return id, nil
	}
	if c := m.Computed(id); c != nil {
		if stored := m.Def.Policy; stored != nil { // an override of it may be in another letter case
			if i := slices.IndexFunc(stored.Overrides, func(o semantic.Override) bool { return m.Computed(o.Column) == c }); i >= 0 {
				return stored.Overrides[i].Column, nil
			}
		}
		return catalog.ColumnID{Table: c.Entity.Name, Column: c.Name}, nil
	}
	if e := m.Entities.Get(id.Table); e != nil && id.Schema == "" && e.Table != nil && e.Table.MatchColumn(id.Column) != nil {
		return e.Table.ColumnID(e.Table.MatchColumn(id.Column).Name), nil
	}
	return id, errors.New(m.OverrideFaults(id)[0].Message)
}

// An overrideEdit changes one column's override in the file, and returns the stored policy with the same change.
type overrideEdit func(*Snapshot, *defs.PolicyEdit) (catalog.ColumnID, *semantic.Policy, error)

// override writes the file under the store's write lock, so that of two commands at once neither
// loses the other's line.
func (s *Store) override(ctx context.Context, opts PolicyOptions, edit overrideEdit) (report RetagReport, err error) {
	path, save := opts.fileToEdit(s.path), func() error { return nil }
	err = s.change(ctx, func(snap *Snapshot) (*update, error) {
		if snap.Catalog == nil {
			return nil, ErrNoCatalog
		}
		file, err := defs.EditPolicy(path, snap.Catalog, snap.Definitions.Policy)
		if err != nil {
			return nil, err
		}
		column, next, err := edit(snap, file)
		if err == nil {
			err = file.Check(next.Overrides...)
		}
		if err != nil {
			return nil, err
		}
		u, applied, err := planApply(snap, &defs.Set{Definitions: semantic.Definitions{Policy: next}}, ApplyOptions{})
		if err != nil {
			return nil, err
		}
		report = RetagReport{ApplyReport: applied, Column: column}
		if differ(file.Policy, next) {
			report.Warnings = append(report.Warnings, path+" has other changes, which were not applied; see them with sb-store diff")
		}
		save = func() error {
			written, err := file.Save()
			if written {
				report.File = path
			}
			return err
		}
		if u != nil {
			write := u.write
			u.write = func(ctx context.Context, tx *sql.Tx) error {
				if err := write(ctx, tx); err != nil {
					return err
				}
				return save()
			}
		}
		return u, nil
	})
	if err == nil && report.File == "" { // the store may have had the override, and the file not
		err = save()
	}
	return report, err
}

// differ compares two policies, apart from the force that the store may have been given by a flag.
func differ(a, b *semantic.Policy) bool {
	text := func(p semantic.Policy) string {
		p.Overrides = slices.Clone(p.Overrides)
		for i, o := range p.Overrides {
			p.Overrides[i] = unforced(o)
		}
		defs.Sort(&semantic.Definitions{Policy: &p})
		return defs.PolicyFileOf(&p, "").YAML
	}
	return text(*a) != text(*b)
}

// fileToEdit returns the policy file or, if there is none, any other in the store's folder that
// holds the policy: a folder may have only one.
func (o *PolicyOptions) fileToEdit(storePath string) string {
	if o.PolicyPath != "" {
		return o.PolicyPath
	}
	if _, err := os.Lstat(PolicyPath(storePath)); errors.Is(err, fs.ErrNotExist) {
		if set, _ := defs.Read(DefinitionsDir(storePath)); set != nil && set.Kinds[defs.Policy] {
			return set.Locate(defs.ID{Kind: defs.Policy}, "").File
		}
	}
	return PolicyPath(storePath)
}
