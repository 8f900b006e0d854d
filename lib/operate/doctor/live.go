package doctor

import (
	"context"
	"regexp"
	"slices"

	"sb/lib/catalog"
	"sb/lib/index/introspect"
	"sb/lib/index/tagger"
	"sb/lib/source"
)

// readLive returns the catalog that indexing again would store. It reads no
// row of a table that the operator left out.
func readLive(ctx context.Context, db *source.DB, stored *catalog.Catalog) (*catalog.Catalog, error) {
	scope := stored.Source.Scope
	if scope == nil {
		all, err := introspect.Run(ctx, db, introspect.Options{NoQueries: true, NoSample: true})
		if err != nil {
			return nil, err
		}
		scope = onlyStored(all, stored)
		if scope.Schemas == nil {
			return &catalog.Catalog{Source: all.Source}, nil
		}
	}
	live, err := introspect.Run(ctx, db, introspect.Options{Schemas: scope.Schemas, Exclude: scope.Exclude, NoSample: scope.NoSample, NoQueries: true})
	if err != nil {
		return nil, err
	}
	for _, t := range live.Tables {
		if was := stored.Table(t.Relation); was != nil {
			fillUnknown(t, was)
		}
	}
	tagger.Tag(live)
	return live, nil
}

var globCharacter = regexp.MustCompile(`[*?\\]`)

// onlyStored returns the scope of the stored tables alone. Where a stream does
// not give its own, any other table may have been left out on purpose.
func onlyStored(all, stored *catalog.Catalog) *catalog.Scope {
	scope := &catalog.Scope{NoSample: !slices.ContainsFunc(stored.Tables, profiled)}
	literal := func(name string) string { return globCharacter.ReplaceAllString(name, `\$0`) }
	wanted := map[string]bool{}
	for _, t := range all.Tables {
		if stored.Table(t.Relation) != nil && !wanted[t.Schema] {
			wanted[t.Schema], scope.Schemas = true, append(scope.Schemas, literal(t.Schema))
		}
	}
	for _, t := range all.Tables {
		if wanted[t.Schema] && stored.Table(t.Relation) == nil {
			scope.Exclude = append(scope.Exclude, literal(t.Schema+"."+t.Name))
		}
	}
	return scope
}

func profiled(t *catalog.Table) bool {
	return slices.ContainsFunc(t.Columns, func(c *catalog.Column) bool { return c.Profile != nil })
}

// fillUnknown takes what a lock kept from being read to be as it was, so that
// a running migration changes no tag.
func fillUnknown(now, was *catalog.Table) {
	for _, c := range now.Columns {
		old := was.Column(c.Name)
		if old == nil || old.Class() != c.Class() {
			continue
		}
		if c.Profile == nil {
			c.Profile = old.Profile
		}
		if c.Unsampled == catalog.SampleLocked {
			c.Unsampled = old.Unsampled
		}
		if now.IsView() && now.DefinitionHash == "" {
			c.Lineage = old.Lineage
		}
	}
}
