package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli"
	"sb/lib/policy"
	"sb/lib/store"
)

var setCommand = &cli.Command{
	Name:    "set",
	Args:    "COLUMN public|internal|confidential|pii",
	Summary: "Override a column's tag in the policy file, and apply that.",
	Help: `The file keeps its comments, and the column its categories. A COLUMN is
schema.table.column, table.column or entity.column.`,
	Examples: []string{"sb-store policy set orders.note pii", "sb-store policy set parcels.tracking_token public --unblock credential"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		var r policy.Retag
		change := retagFlags(fs)
		fs.Var(&r.Add, "category", "more `categories` for the column, joined by commas")
		fs.Var(&r.Unblock, "unblock", "`categories` that the column was given wrongly, and is to lose")
		return func(ctx context.Context, std cli.Streams, args []string) error {
			if len(args) != 2 {
				return errors.New("name a column and a sensitivity\ntry: sb-store policy set orders.note pii")
			}
			if err := r.Sensitivity.UnmarshalText([]byte(args[1])); err != nil {
				return err
			}
			return change(ctx, std, args[0], func(s *store.Store, column catalog.ColumnID, opts store.PolicyOptions) (store.RetagReport, error) {
				r.Column = column
				return s.Retag(ctx, r, opts)
			})
		}
	},
}

var unsetCommand = &cli.Command{
	Name:     "unset",
	Args:     "COLUMN",
	Summary:  "Delete a column's override from the policy file, and apply that.",
	Examples: []string{"sb-store policy unset orders.note"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		change := retagFlags(fs)
		return func(ctx context.Context, std cli.Streams, args []string) error {
			if len(args) != 1 {
				return errors.New("name one column\ntry: sb-store policy unset orders.note")
			}
			return change(ctx, std, args[0], func(s *store.Store, column catalog.ColumnID, opts store.PolicyOptions) (store.RetagReport, error) {
				return s.Unset(ctx, column, opts)
			})
		}
	},
}

type retagFunc func(*store.Store, catalog.ColumnID, store.PolicyOptions) (store.RetagReport, error)

// retagFlags declares the flags of set and unset. It returns a function that changes the tag of
// the named column, and prints what the policy then says of it.
func retagFlags(fs *flag.FlagSet) func(context.Context, cli.Streams, string, retagFunc) error {
	var opts store.PolicyOptions
	opts.DeclareFlags(fs)
	path := storeFlags(fs)
	return func(ctx context.Context, std cli.Streams, name string, retag retagFunc) error {
		column, err := catalog.ParseColumnID(name)
		if err := errors.Join(err, opts.CheckFlags()); err != nil {
			return err
		}
		s, err := store.Open(*path)
		if err != nil {
			return err
		}
		defer s.Close()
		report, err := retag(s, column, opts)
		if _, refused := errors.AsType[*store.RetagError](err); refused {
			return cli.Finding(err)
		} else if err != nil {
			return asFinding(err, "nothing was changed")
		}
		view, err := s.View(ctx, opts, nil)
		if err != nil {
			return fmt.Errorf("the change was made, but: %w", err)
		}
		return tellRetagged(std, report, view)
	}
}

func tellRetagged(std cli.Streams, report store.RetagReport, view *store.View) error {
	switch {
	case report.File != "":
		std.Notef("changed %s, and applied the change", report.File)
	case report.Changes != nil:
		std.Notef("applied the change, which the file had already")
	default:
		std.Notef("nothing to change")
	}
	warn(std, report.Warnings)
	tables := view.Catalog.Match(report.Column.Relation())
	if c := view.Model.Computed(report.Column); c != nil {
		tables = []*catalog.Table{c.Entity.Table}
	}
	own := slices.DeleteFunc(rulings(tables, view), func(r ruling) bool { return !strings.EqualFold(r.Name, report.Column.String()) })
	if len(own) == 0 {
		return nil
	}
	return writeRulings(std.Out, own)
}
