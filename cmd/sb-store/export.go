package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"sb/lib/cli"
	"sb/lib/defs"
	"sb/lib/store"
	"sb/lib/text"
)

var exportCommand = &cli.Command{
	Name:    "export",
	Args:    "[NAME...]",
	Summary: "Write stored definitions as YAML.",
	Help: `A NAME is a definition's, or one of entities, joins, metrics and policy. Named
definitions go to stdout, unless --dir is given. With no NAME, everything goes
to --dir, or to ./schemabrain. No file is ever overwritten.`,
	Examples: []string{"sb-store export --dir backup", "sb-store export total_revenue", "sb-store export metrics --dir backup"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		path := storeFlags(fs)
		dir := fs.String("dir", "", "the `folder` to write files under")
		return func(ctx context.Context, std cli.Streams, names []string) error {
			snap, err := snapshot(ctx, *path)
			if err != nil {
				return err
			}
			files := defs.Files(snap.Definitions)
			if len(names) == 0 {
				return exportTo(std, snap, files, *dir)
			}
			if files, err = pick(files, names); err != nil {
				return err
			}
			if *dir != "" {
				return exportTo(std, snap, files, *dir)
			}
			return writeDocuments(std.Out, files)
		}
	},
}

// pick returns the files that the names mean.
func pick(files []defs.File, names []string) ([]defs.File, error) {
	known := map[string]bool{}
	var candidates []string
	picked := slices.DeleteFunc(files, func(f defs.File) bool {
		own, group := f.Name, f.Kind.Folder()
		if f.Kind == defs.Policy {
			own, group = string(f.Kind), string(f.Kind)
		}
		known[own], known[group], candidates = true, true, append(candidates, own)
		return !slices.Contains(names, own) && !slices.Contains(names, group)
	})
	for _, name := range names {
		if !known[name] {
			hint := "try: sb-store list"
			if near := text.Nearest(name, candidates, 1); len(near) > 0 {
				hint = "did you mean " + near[0] + "?"
			}
			return nil, cli.Finding(fmt.Errorf("the store has no %q\n%s", name, hint))
		}
	}
	return picked, nil
}

func writeDocuments(w io.Writer, files []defs.File) error {
	documents := make([]string, len(files))
	for i, f := range files {
		documents[i] = f.YAML
	}
	_, err := io.WriteString(w, strings.Join(documents, "---\n"))
	return err
}

func exportTo(std cli.Streams, snap *store.Snapshot, files []defs.File, dir string) error {
	if dir == "" {
		dir = defs.Dir
	}
	present, err := new(defs.Set), error(nil)
	if _, missing := os.Stat(dir); !errors.Is(missing, fs.ErrNotExist) {
		if present, err = defs.Read(dir); err == nil {
			present, err = present.Resolve(snap.Catalog)
		}
	}
	if err != nil {
		return fmt.Errorf("nothing was exported, since what %s holds now cannot be read\n%w", dir, err)
	}
	paths, err := defs.Export(dir, files, present)
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		std.Notef("nothing to write: %s lacks no stored definition", dir)
		return nil
	}
	_, err = fmt.Fprintln(std.Out, strings.Join(paths, "\n"))
	return err
}
