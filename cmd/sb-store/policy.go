package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/policy/identity"
	"sb/lib/store"
)

var policyCommand = &cli.Command{
	Name:    "policy",
	Args:    "[TABLE...]",
	Summary: "Show each column's tag, the reason for it, and what agents may use it for.",
	Help: `It shows the policy in force: the stored one, the policy file where that is
stricter, and the flags. Give it the flags that sb-mcp runs with.`,
	Examples:    []string{"sb-store policy users", "sb-store policy --open-text", "sb-store policy --role support", "sb-store policy --json | jq 'select(.blocked)'"},
	Subcommands: []*cli.Command{setCommand, unsetCommand},
	Setup: func(fs *flag.FlagSet) cli.Run {
		readView, asJSON := viewFlags(fs, storeFlags(fs)), jsonFlag(fs)
		openText := fs.Bool("open-text", false, "list the text that agents may read, from the likeliest to be personal")
		var caller identity.Flags
		caller.DeclareRole(fs)
		return func(ctx context.Context, std cli.Streams, names []string) error {
			view, err := readView(ctx)
			if err != nil {
				return err
			}
			_, role, err := caller.Read(view.Definitions.Policy)
			if err != nil {
				return err
			}
			view = view.ForRole(role)
			tables, err := findTables(view.Model.Catalog, names)
			if err != nil {
				return err
			}
			warn(std, view.HeldBack())
			if *openText {
				return writeOpenTexts(std.Out, view.Guard.OpenTexts(tables...), *asJSON)
			}
			noteRows(std, view.Model)
			if *asJSON {
				return cli.WriteJSONLines(std.Out, rulings(tables, view))
			}
			std.Notef("blocked categories: %s", strings.Join(view.Guard.Block.Names(), ", "))
			return writeRulings(std.Out, rulings(tables, view))
		}
	},
}

// noteRows says, for a role with rows, whose rows of each entity a caller has, or why none.
func noteRows(std cli.Streams, m *model.Model) {
	if !m.HasTenants() {
		return
	}
	for _, e := range m.Whole().Entities.All {
		std.Notef("%s: %s", e.Name, m.Role().Reach(e))
	}
}

// viewFlags declares the flags from which the policy in force is made, and
// returns a function that reads the store under it.
func viewFlags(fs *flag.FlagSet, storePath *string) func(context.Context) (*store.View, error) {
	var opts store.PolicyOptions
	opts.DeclareFlags(fs)
	return func(ctx context.Context) (*store.View, error) {
		if err := opts.CheckFlags(); err != nil {
			return nil, err
		}
		view, err := store.ReadView(ctx, *storePath, opts)
		return view, asFinding(err, "the policy is broken and sb-mcp serves nothing")
	}
}

// findTables returns the named tables, or all when none is named.
func findTables(cat *catalog.Catalog, names []string) ([]*catalog.Table, error) {
	if len(names) == 0 {
		return cat.Tables, nil
	}
	var tables []*catalog.Table
	for _, name := range names {
		r, err := catalog.ParseRelation(name)
		if err != nil {
			return nil, err
		}
		found := cat.Match(r)
		if len(found) == 0 {
			return nil, cli.Finding(fmt.Errorf("the store has no table %s\ntry: sb-store list tables", r))
		}
		tables = append(tables, found...)
	}
	return tables, nil
}

// A ruling is what the policy in force says of one column.
type ruling struct {
	Name string `json:"qualified_name"`
	catalog.ColumnID
	catalog.Tag
	Blocked bool   `json:"blocked"`
	Allowed string `json:"allowed"`
	Type    string `json:"data_type"`
	// OnPage is set, for a role, if the person may see on a page what their agent may not.
	OnPage bool `json:"on_page,omitempty"`
	// Cells is set on a confidential column that has a table of cells.
	Cells *cells `json:"cells,omitempty"`
}

type cells struct {
	Entity    string   `json:"entity"`
	Breakdown []string `json:"breakdown"`
}

// rulings lists the columns of some tables, with the computed ones that the policy overrides.
func rulings(tables []*catalog.Table, view *store.View) []ruling {
	var all []ruling
	guard := view.Guard
	add := func(id catalog.ColumnID, c *catalog.Column, entities ...*model.Entity) {
		r := ruling{Name: id.String(), ColumnID: id, Type: c.DataType, Tag: guard.Tag(c), Blocked: guard.Blocked(c) != 0}
		r.Allowed, r.OnPage = guard.AllowedOf(view.Model, id), guard.ShowsOnlyOnPage(c)
		if len(entities) > 0 && guard.IsConfidential(c) {
			if t, err := guard.CellsOf(view.Model, entities[0].Field(c)); err == nil {
				r.Cells = &cells{t.Owner.Name, append([]string{}, t.Texts()...)}
			}
		}
		all = append(all, r)
	}
	for _, t := range tables {
		entities := view.Model.EntitiesOf(t)
		for _, c := range t.Columns {
			add(t.ColumnID(c.Name), c, entities...)
		}
		for _, e := range entities {
			for _, c := range e.Columns {
				if c.IsOverridden {
					add(catalog.ColumnID{Table: e.Name, Column: c.Name}, c.Column, e)
				}
			}
		}
	}
	return all
}

func writeRulings(w io.Writer, all []ruling) error {
	out := bufio.NewWriter(w)
	table := cli.NewTable(out, "COLUMN", "SENSITIVITY", "CATEGORIES", "ALLOWED", "REASON")
	for _, r := range all {
		if r.Blocked {
			r.Allowed += " (blocked)"
		}
		if r.OnPage {
			r.Allowed += " (shown on the page)"
		}
		table.Row(r.Name, string(r.Sensitivity), cmp.Or(r.Categories.String(), "-"), r.Allowed, cmp.Or(r.Reason, "-"))
	}
	return errors.Join(table.Flush(), out.Flush())
}

func writeOpenTexts(w io.Writer, all []policy.OpenText, asJSON bool) error {
	type record struct {
		Name string `json:"qualified_name"`
		catalog.ColumnID
		Type     string `json:"data_type"`
		IsLikely bool   `json:"likely"`
		Evidence string `json:"evidence"`
	}
	records := make([]record, len(all))
	for i, o := range all {
		records[i] = record{o.ID().String(), o.ID(), o.Column.DataType, o.IsLikely(), o.Evidence()}
	}
	if asJSON {
		return cli.WriteJSONLines(w, records)
	}
	out := bufio.NewWriter(w)
	table := cli.NewTable(out, "COLUMN", "TYPE", "EVIDENCE")
	for _, r := range records {
		table.Row(r.Name, r.Type, r.Evidence)
	}
	return errors.Join(table.Flush(), out.Flush())
}
