package defs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

// A PolicyEdit is a file whose policy is having its overrides changed. The file's other lines and
// its comments stay as they are. Nothing is written before [PolicyEdit.Save].
type PolicyEdit struct {
	// Policy is what the file now holds, with its columns spelled as in the catalog.
	Policy *semantic.Policy

	path       string
	cat        *catalog.Catalog
	read, data []byte
}

// EditPolicy reads the file at path. One that is not there begins as the stored policy, which may
// be nil, since applying the file will replace that.
func EditPolicy(path string, cat *catalog.Catalog, stored *semantic.Policy) (*PolicyEdit, error) {
	e := &PolicyEdit{path: path, cat: cat}
	var err error
	e.read, err = ReadFile(path)
	e.data = e.read
	if _, linkErr := os.Lstat(path); errors.Is(linkErr, fs.ErrNotExist) {
		e.data, err = []byte(PolicyFileOf(cmp.Or(stored, new(semantic.Policy)), "").YAML), nil
	}
	if err != nil {
		return nil, err
	}
	set, err := parsePolicySet(path, e.data, cat)
	if err != nil {
		return nil, err
	}
	e.Policy = set.Policy
	return e, nil
}

// Set adds an override, in place of any that its column has.
func (e *PolicyEdit) Set(o semantic.Override) error {
	if had := e.Policy.Override(o.Column); had != nil && *had == o {
		return nil
	}
	return e.replace(o.Column, e.Policy.WithOverride(o), overrideLine(o))
}

// Unset deletes a column's override, if it has one.
func (e *PolicyEdit) Unset(column catalog.ColumnID) error {
	if e.Policy.Override(column) == nil {
		return nil
	}
	return e.replace(column, e.Policy.WithoutOverride(column))
}

// replace puts lines in place of a column's override, or after the last if it has none. It makes
// sure that the text then reads as the policy that is wanted.
func (e *PolicyEdit) replace(column catalog.ColumnID, want *semantic.Policy, lines ...string) error {
	data, err := spliceOverride(e.path, e.data, lines, func(key string) bool {
		written, err := catalog.ParseColumnID(key)
		return err == nil && ResolveColumn(e.cat, written) == column
	})
	if err != nil {
		return err
	}
	Sort(&semantic.Definitions{Policy: want})
	got, err := parsePolicySet(e.path, data, e.cat)
	if err != nil || PolicyFileOf(got.Policy, "") != PolicyFileOf(want, "") {
		return fmt.Errorf("%s cannot be edited without harm, and is as it was\nchange the override of %s there, then run sb-store apply", e.path, column)
	}
	e.data, e.Policy = data, got.Policy
	return nil
}

// Check returns the faults that [ParsePolicy] would find in the file once it is saved.
func (e *PolicyEdit) Check(applied ...semantic.Override) error {
	_, err := ParsePolicy(e.path, e.data, e.cat, applied...)
	return err
}

// Save writes the file in one step, since a running server may read it at any time. It reports
// whether there was anything to write.
func (e *PolicyEdit) Save() (written bool, err error) {
	if bytes.Equal(e.data, e.read) {
		return false, nil
	}
	if err := os.MkdirAll(filepath.Dir(e.path), 0o777); err != nil {
		return false, err
	}
	return true, atomic.WriteFile(realPath(e.path), bytes.NewReader(e.data))
}

// AddOverrides adds overrides to the policy file in dir, each with a comment, and returns those
// that it added. It passes over a column that the file already overrides.
func AddOverrides(dir string, cat *catalog.Catalog, stored *semantic.Policy, overrides []semantic.Override, comment string) ([]semantic.Override, error) {
	if len(overrides) == 0 {
		return nil, nil
	}
	stored = cmp.Or(stored, new(semantic.Policy))
	file, err := EditPolicy(filepath.Join(dir, PolicyFile), cat, stored)
	if err == nil {
		err = file.Check(stored.Overrides...)
	}
	if err != nil {
		return nil, err
	}
	added := slices.DeleteFunc(slices.Clone(overrides), func(o semantic.Override) bool { return file.Policy.Override(o.Column) != nil })
	if len(added) == 0 {
		return nil, nil
	}
	want, lines := *file.Policy, []string{}
	want.Overrides = slices.Concat(want.Overrides, added)
	for _, o := range added {
		lines = append(lines, overrideLine(o)+" # "+comment)
	}
	if err := file.replace(added[0].Column, &want, lines...); err != nil {
		return nil, err
	}
	_, err = file.Save()
	return added, err
}
