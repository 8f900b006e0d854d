package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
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
replaces the stored policy whole. Folders named suggested are not walked into.
With --dry-run and --catalog it needs no store, and so can check a folder in CI.`,
	Examples: []string{"sb-store apply", "sb-store apply --prune schemabrain/metrics", "sb-store apply schemabrain/suggested", "sb-store apply --dry-run --catalog catalog.jsonl"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		a := &applier{storePath: storeFlags(fs), quiet: quietFlag(fs)}
		fs.BoolVar(&a.opts.Reroute, "reroute", false, "let a change of the joins give stored definitions other paths")
		fs.BoolVar(&a.opts.Prune, "prune", false, "drop stored definitions that are not under PATH, of the kinds found there")
		fs.BoolVar(&a.opts.ForceDowngrade, "force-catastrophic-downgrade", false, "let overrides free columns tagged credential, government_id or payment_card")
		fs.BoolVar(&a.allowEmpty, "allow-empty", false, "do not fail if there is no definition under PATH")
		fs.BoolVar(&a.dryRun, "dry-run", false, "check and report as usual, and store nothing")
		fs.StringVar(&a.catalog, "catalog", "", "with --dry-run: a `file` from sb-store dump, or - for stdin, in place of the store")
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
	dryRun     bool
	catalog    string
}

func (a *applier) apply(ctx context.Context, std cli.Streams, paths []string) error {
	if other := unnamedSibling(paths); a.opts.Prune && other != "" {
		return fmt.Errorf("--prune would drop what %s defines, though it is still on disk\nname the folder in place of its files", other)
	}
	if a.catalog != "" && !a.dryRun {
		return errors.New("--catalog has no store to apply to\ntry: sb-store apply --dry-run --catalog " + a.catalog)
	}
	var apply func(*defs.Set) (store.ApplyReport, error)
	if a.dryRun {
		snap, err := a.readSnapshot(ctx, std.In)
		if err != nil {
			return err
		}
		apply = func(set *defs.Set) (store.ApplyReport, error) { return snap.DryRun(set, a.opts) }
	} else {
		s, err := store.Open(*a.storePath)
		if err != nil {
			return err
		}
		defer s.Close()
		apply = func(set *defs.Set) (store.ApplyReport, error) { return s.Apply(ctx, set, a.opts) }
	}
	set, err := readSet(paths)
	if set == nil { // with a set, Apply reports these faults among its own
		return err
	}
	if err == nil && len(set.Kinds) == 0 && !a.allowEmpty {
		return fmt.Errorf("there are no definitions in %s\nfiles end in .yaml or .yml, and a folder named %s is applied only when it is named",
			strings.Join(orDefault(paths), ", "), defs.SuggestedDir)
	}
	report, err := apply(set)
	if err != nil {
		return err
	}
	if !*a.quiet {
		err = tellApplied(std, report)
	}
	warn(std, report.Warnings)
	if a.dryRun && !*a.quiet {
		std.Notef("this was a dry run, so nothing was stored")
	}
	return err
}

// readSnapshot returns what a dry run is checked against.
func (a *applier) readSnapshot(ctx context.Context, stream io.Reader) (*store.Snapshot, error) {
	if a.catalog == "" {
		snap, err := snapshot(ctx, *a.storePath)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no store %s to check against\nname a file from sb-store dump: sb-store apply --dry-run --catalog catalog.jsonl", *a.storePath)
		}
		return snap, err
	}
	if a.catalog != "-" {
		file, err := os.Open(a.catalog)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		stream = file
	}
	snap, err := store.FromStream(stream)
	if err != nil {
		return nil, fmt.Errorf("--catalog %s: %w", a.catalog, err)
	}
	return snap, nil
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
