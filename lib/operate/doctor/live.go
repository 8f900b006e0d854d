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
func readLive(ctx context.Context, db *source.DB, stored *catalog.Catalog) (_ *catalog.Catalog, unread []Unread, _ error) {
	scope := stored.Source.Scope
	if scope == nil {
		all, err := introspect.Run(ctx, db, introspect.Options{NoQueries: true, NoSample: true})
		if err != nil {
			return nil, nil, err
		}
		scope = onlyStored(all, stored)
		if scope.Schemas == nil {
			return &catalog.Catalog{Source: all.Source}, nil, nil
		}
	}
	live, err := introspect.Run(ctx, db, introspect.Options{Schemas: scope.Schemas, Exclude: scope.Exclude, NoSample: scope.NoSample, NoQueries: true})
	if err != nil {
		return nil, nil, err
	}
	for _, t := range live.Tables {
		if was := stored.Table(t.Relation); was != nil {
			if why := whyUnread(t, was); why != "" {
				unread = append(unread, Unread{t.String(), why})
			}
			fillUnknown(t, was)
		}
	}
	tagger.Tag(live)
	return live, unread, nil
}

// An Unread is a table of which a comparison could see only the columns.
type Unread struct{ Table, Why string }

func (u Unread) String() string { return u.Table + " " + u.Why }

var whyUnsampled = map[catalog.Unsampled]string{
	catalog.SampleLocked:      "was not sampled, since it was locked",
	catalog.SampleTimedOut:    "was not sampled, since that took too long",
	catalog.SampleFailed:      "was not sampled, since reading it failed",
	catalog.SampleDenied:      "was not sampled, since the role may not read it",
	catalog.SampleRowSecurity: "was not sampled, since row security hides its rows",
}

// whyUnread says what kept a table from being read, unless that is for good and held when it was indexed too.
func whyUnread(now, was *catalog.Table) string {
	if now.IsView() && now.DefinitionHash == "" {
		return "was not read, since it or a table beneath it was locked"
	}
	for _, c := range now.Columns {
		old := was.Column(c.Name)
		passes := c.Unsampled == catalog.SampleLocked || c.Unsampled == catalog.SampleTimedOut
		if why := whyUnsampled[c.Unsampled]; why != "" && (passes || old != nil && old.Profile != nil) {
			return why
		}
	}
	return ""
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
