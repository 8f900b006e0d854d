package introspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/match"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/index/shape"
)

// A relation is a row of pg_class. Its table reaches the stream if it is listed.
type relation struct {
	*catalog.Table
	oid   string
	place int // in reader.relations

	partition bool
	populated bool
	internal  bool // an extension's own
	// granted is set when the role may select every column. Otherwise it may
	// select grantedColumns.
	granted        bool
	grantedColumns []*catalog.Column

	parent   *relation // of a partition
	children []*relation
	reads    []*relation // of a view
	// callsRead lists what the functions that a view calls are known to read.
	callsRead []*relation

	copies int64 // of each shard, if Citus holds the table

	listed bool
	needed bool  // listed, or behind a listed view
	bytes  int64 // on disk, without its children
	// unmeasured says why bytes is not known, if it is not.
	unmeasured catalog.Unsampled
}

// root returns the table that a partition is folded into, or else rel.
func (rel *relation) root() *relation {
	for rel.parent != nil {
		rel = rel.parent
	}
	return rel
}

// family returns rel and all its descendants, by name.
func (rel *relation) family() []*relation {
	all, seen := []*relation{rel}, map[*relation]bool{}
	for i := 0; i < len(all); i++ {
		for _, child := range all[i].children {
			if !seen[child] {
				seen[child], all = true, append(all, child)
			}
		}
	}
	return inOrder(all)
}

// inOrder sorts relations by name, and drops repeats.
func inOrder(relations []*relation) []*relation {
	slices.SortFunc(relations, func(a, b *relation) int { return a.place - b.place })
	return slices.Compact(relations)
}

var tableTypes = map[string]catalog.TableType{
	"r": catalog.PlainTable, "p": catalog.PartitionedTable, "f": catalog.ForeignTable,
	"v": catalog.View, "m": catalog.MaterializedView,
}

// readRelations learns of every relation, and chooses those to list.
func (r *reader) readRelations(ctx context.Context) error {
	id, err := r.db.Identify(ctx)
	if err != nil {
		return err
	}
	r.catalog.Source.Database, r.catalog.Source.SystemID = id.Name, id.SystemID
	err = r.runCatalog(ctx, []job{
		catalogJob("database", r.addDatabase),
		catalogJob("relations", r.addRelations),
		catalogJob("children", r.addChildren),
		catalogJob("functions", func(rows []row) { r.functions = newFunctions(rows, r.relations) }),
		catalogJob("dependencies", r.addDependencies),
	})
	if err != nil {
		return err
	}
	if err := r.readDistributions(ctx); err != nil {
		return err
	}
	return r.choose()
}

func (r *reader) addDatabase(rows []row) {
	var version int64
	scan(rows[0], &version, &r.statsSchema, &r.catalog.Source.Citus)
	r.catalog.Source.ServerVersion = int(version)
}

func (r *reader) addRelations(rows []row) {
	r.byOID, r.byName = map[string]*relation{}, map[catalog.Relation]*relation{}
	for i, values := range rows {
		rel := &relation{Table: &catalog.Table{Columns: []*catalog.Column{}}, place: i}
		var kind string
		var readable bool
		scan(values, &rel.oid, &rel.Schema, &rel.Name, &kind, &rel.Comment, &rel.RowEstimate,
			&rel.RowSecurity, &rel.partition, &rel.populated, &rel.internal, &readable, &rel.granted, &rel.CreationXID)
		scan(values, &rel.OID)
		rel.Type, rel.Comment, rel.Unreadable = tableTypes[kind], cleanComment(rel.Comment), !readable
		if rel.Type == catalog.PartitionedTable {
			rel.RowEstimate = 0 // autovacuum keeps only the partitions' figures fresh
		}
		r.relations = append(r.relations, rel)
		r.byOID[rel.oid], r.byName[rel.Relation] = rel, rel
	}
}

// maxComment is the most characters kept of a comment.
const maxComment = 2000

func cleanComment(comment string) string {
	if comment == "" {
		return ""
	}
	return text.Clip(shape.Scrub(comment), maxComment)
}

// Each catalog query has its own snapshot, so here and below an oid may be one
// that the list of relations did not have.
func (r *reader) addChildren(rows []row) {
	for _, values := range rows {
		parent, child := r.byOID[str(values[0])], r.byOID[str(values[1])]
		if parent == nil || child == nil {
			continue
		}
		parent.children = append(parent.children, child)
		if child.partition {
			child.parent = parent
		} else {
			parent.HasChildren = true
		}
	}
	for _, rel := range r.relations {
		if rel.parent != nil && rel.Type != catalog.PartitionedTable {
			rel.root().RowEstimate += rel.RowEstimate
		}
	}
}

func (r *reader) addDependencies(rows []row) {
	for _, values := range rows {
		var viewOID, oid string
		var isFunction bool
		scan(values, &viewOID, &isFunction, &oid)
		switch view := r.byOID[viewOID]; {
		case view == nil:
		case isFunction:
			view.callsRead = append(view.callsRead, r.functions.reach(r.functions.names[oid]).reads...)
		case r.byOID[oid] != nil:
			view.reads = append(view.reads, r.byOID[oid].root())
		}
	}
}

// choose applies the patterns. A mistyped --schema is an error, since it
// would empty the store.
func (r *reader) choose() error {
	schemas, excluded, platforms := newPatterns(r.Schemas), newPatterns(r.Exclude), r.platformSchemas()
	for _, rel := range r.relations {
		if rel.partition || rel.internal {
			continue
		}
		wanted := schemas.match(rel.Schema) || len(r.Schemas) == 0
		if !excluded.match(rel.Name, rel.Schema+"."+rel.Name) && wanted && !platforms[rel.Schema] {
			rel.listed = true
			rel.need()
			r.catalog.Tables = append(r.catalog.Tables, rel.Table)
		}
	}
	if i := slices.Index(schemas.used, false); i >= 0 {
		return fmt.Errorf("no schema with tables matches %q", r.Schemas[i])
	}
	for i, used := range excluded.used {
		if !used {
			r.notef("no table to exclude matches %q\nname a table, or a whole schema as NAME.*", r.Exclude[i])
		}
	}
	return nil
}

func (rel *relation) need() {
	if !rel.needed {
		rel.needed = true
		for _, behind := range slices.Concat(rel.reads, rel.callsRead) {
			behind.need()
		}
	}
}

// patterns are globs that remember whether they matched.
type patterns struct {
	globs []string
	used  []bool
}

func newPatterns(globs []string) patterns {
	p := patterns{used: make([]bool, len(globs))}
	for _, glob := range globs {
		p.globs = append(p.globs, strings.ToLower(strings.ReplaceAll(glob, `"`, "")))
	}
	return p
}

func (p patterns) match(names ...string) (matched bool) {
	for i, glob := range p.globs {
		for _, name := range names {
			if match.Match(strings.ToLower(name), glob) {
				p.used[i], matched = true, true
			}
		}
	}
	return matched
}
