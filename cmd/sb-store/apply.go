package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/model/defs"
	"sb/lib/store"
)

var applyCommand = &cli.Command{
	Name:    "apply",
	Args:    "[PATH...]",
	Summary: "Check YAML definitions against the catalog, and store all or none.",
	Help: `A PATH is a file or a folder, and ./schemabrain if there is none. A policy file
replaces the stored policy whole. Folders named suggested are not walked into.`,
	Examples: []string{"sb-store apply", "sb-store apply --prune schemabrain/metrics", "sb-store apply schemabrain/suggested"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		a := &applier{storePath: storeFlags(fs), quiet: quietFlag(fs)}
		fs.BoolVar(&a.opts.Prune, "prune", false, "drop stored definitions that are not under PATH, of the kinds found there")
		fs.BoolVar(&a.opts.ForceDowngrade, "force-catastrophic-downgrade", false, "let overrides free columns tagged credential, government_id or payment_card")
		fs.BoolVar(&a.allowEmpty, "allow-empty", false, "do not fail if there is no definition under PATH")
		return func(ctx context.Context, std cli.Streams, paths []string) error {
			return asFinding(a.apply(ctx, std, paths), "nothing was applied")
		}
	},
}

type applier struct {
	storePath  *string
	opts       store.ApplyOptions
	quiet      *bool
	allowEmpty bool
}

func (a *applier) apply(ctx context.Context, std cli.Streams, paths []string) error {
	if other := unnamedSibling(paths); a.opts.Prune && other != "" {
		return fmt.Errorf("--prune would drop what %s defines, though it is still on disk\nname the folder in place of its files", other)
	}
	s, err := store.Open(*a.storePath)
	if err != nil {
		return err
	}
	defer s.Close()
	set, err := readSet(paths)
	if set == nil { // with a set, Apply reports these faults among its own
		return err
	}
	if err == nil && len(set.Kinds) == 0 && !a.allowEmpty {
		return fmt.Errorf("there are no definitions in %s\nfiles end in .yaml or .yml, and a folder named %s is applied only when it is named",
			strings.Join(orDefault(paths), ", "), defs.SuggestedDir)
	}
	report, err := s.Apply(ctx, set, a.opts)
	if err != nil {
		return err
	}
	if !*a.quiet {
		err = tellApplied(std, report)
	}
	warn(std, report.Warnings)
	return err
}

func tellApplied(std cli.Streams, report store.ApplyReport) error {
	var out strings.Builder
	for _, c := range report.Changes {
		fmt.Fprintln(&out, c.Action, c.ID)
	}
	for _, column := range report.Downgraded {
		fmt.Fprintln(&out, "forced", text.Printable(column), "out of the floor")
	}
	if out.Len() == 0 {
		std.Notef("nothing to change")
	}
	_, err := fmt.Fprint(std.Out, out.String())
	return err
}

func readSet(paths []string) (*defs.Set, error) {
	set, err := defs.Read(orDefault(paths)...)
	if missing, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file or folder %s\nname your YAML files, or draft some with sb-suggest", missing.Path)
	}
	return set, err
}

func orDefault(paths []string) []string {
	if len(paths) == 0 {
		return []string{defs.Dir}
	}
	return paths
}

// unnamedSibling returns a YAML file that lies beside a named one and is not
// named itself, or "".
func unnamedSibling(paths []string) string {
	named, folders := map[string]bool{}, map[string]bool{}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			named[filepath.Clean(path)], folders[filepath.Dir(path)] = true, true
		}
	}
	for folder := range folders {
		entries, _ := os.ReadDir(folder) // the named files may be readable all the same
		for _, e := range entries {
			other := filepath.Join(folder, e.Name())
			if ext := strings.ToLower(filepath.Ext(other)); (ext == ".yaml" || ext == ".yml") && !named[other] {
				return other
			}
		}
	}
	return ""
}
