package main

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"sb/lib/cli"
	"sb/lib/model/dictionary"
)

var formats = map[string]func(*dictionary.Dictionary, io.Writer) error{
	"markdown": (*dictionary.Dictionary).Markdown,
	"html":     (*dictionary.Dictionary).HTML,
}

var docsCommand = &cli.Command{
	Name:     "docs",
	Summary:  "Write a data dictionary, as Markdown or HTML.",
	Examples: []string{"sb-store docs > DICTIONARY.md", "sb-store docs --format html --out dictionary.html"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		storePath := storeFlags(fs)
		readView := viewFlags(fs, storePath)
		format := fs.String("format", "", "markdown or html; the default `format` is markdown, unless --out ends in .html")
		out := fs.String("out", "", "the `file` to write, in place of stdout")
		return func(ctx context.Context, std cli.Streams, _ []string) error {
			if strings.EqualFold(filepath.Ext(*out), ".html") {
				*format = cmp.Or(*format, "html")
			}
			write := formats[strings.ToLower(cmp.Or(*format, "markdown"))]
			if write == nil {
				return fmt.Errorf("unknown format %q: use markdown or html", *format)
			}
			view, err := readView(ctx)
			if err != nil {
				return err
			}
			d := dictionary.New(view.Model, view.Guard)
			if *out == "" {
				return write(d, std.Out)
			}
			if sameFile(*out, *storePath) {
				return fmt.Errorf("--out names the store, %s", *out)
			}
			var page bytes.Buffer
			if err := write(d, &page); err != nil {
				return err
			}
			return os.WriteFile(*out, page.Bytes(), 0o666)
		}
	},
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}
