package main

import (
	"cmp"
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
	"sb/lib/cli/text"
	"sb/lib/model/defs"
	"sb/lib/store"
)

var exportCommand = &cli.Command{
	Name:    "export",
	Args:    "[NAME...]",
	Summary: "Write stored definitions as YAML.",
	Help: `A NAME is a definition's, or one of entities, joins, metrics, examples, calendar
and policy, or both, as in metrics/revenue. Named definitions go to stdout, and with
no NAME everything goes to ./schemabrain, unless --dir or --out says where. No file
is ever overwritten.`,
	Examples: []string{"sb-store export --dir backup", "sb-store export total_revenue", "sb-store export metrics --dir backup"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		path := storeFlags(fs)
		dir := fs.String("dir", "", "the `folder` in which to write a file for each definition")
		out := fs.String("out", "", "one `file` to write them all to")
		return func(ctx context.Context, std cli.Streams, names []string) error {
			if *dir != "" && *out != "" {
				return errors.New("give either --dir or --out")
			}
			snap, err := snapshot(ctx, *path)
			if err != nil {
				return err
			}
			files, err := pick(defs.Files(snap.Definitions), names)
			switch {
			case err != nil:
				return err
			case *out != "":
				return exportFile(*out, joinDocuments(files))
			case *dir != "" || len(names) == 0:
				return exportFolder(std, snap, files, cmp.Or(*dir, defs.Dir))
			}
			_, err = io.WriteString(std.Out, joinDocuments(files))
			return err
		}
	},
}

// pick returns the files that the names mean, or all when there are no names.
func pick(files []defs.File, names []string) ([]defs.File, error) {
	known := map[string]bool{}
	var candidates []string
	picked := slices.DeleteFunc(files, func(f defs.File) bool {
		own, group := f.Name, f.Kind.Folder()
		if f.Kind.IsSingle() {
			own, group = string(f.Kind), string(f.Kind)
		}
		spellings := []string{own, group, group + "/" + own}
		for _, s := range spellings {
			known[s] = true
		}
		candidates = append(candidates, spellings...)
		return len(names) > 0 && !slices.ContainsFunc(spellings, func(s string) bool { return slices.Contains(names, s) })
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

func joinDocuments(files []defs.File) string {
	documents := make([]string, len(files))
	for i, f := range files {
		documents[i] = f.YAML
	}
	return strings.Join(documents, "---\n")
}

func exportFile(path, yaml string) error {
	err := defs.File{Path: path, YAML: yaml}.Create("")
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if old, err := os.ReadFile(path); err != nil || string(old) != yaml {
		return fmt.Errorf("nothing was exported, since %s would be overwritten", path)
	}
	return nil
}

func exportFolder(std cli.Streams, snap *store.Snapshot, files []defs.File, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	present, err := defs.Read(dir)
	if err == nil {
		present, err = snap.Resolve(present)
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
