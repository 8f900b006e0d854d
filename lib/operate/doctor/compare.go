package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/source"
	"sb/lib/store"
)

// A Comparison is what [Drift] found.
type Comparison struct {
	Changes []Change
	// Unread holds the tables that could not be compared in full. They count as unchanged.
	Unread []Unread
}

// Drift compares the live database with a view that was read without error. It
// samples rows as indexing does, and leaves out what [StoredDrift] finds.
// Failures come first. Its error is for the operator, not for an agent.
func Drift(ctx context.Context, db *source.DB, view *store.View) (Comparison, error) {
	stored := view.Catalog
	live, unread, err := readLive(ctx, db, stored)
	if err != nil {
		return Comparison{}, err
	}
	d := &comparison{model: view.Model, users: view.Model.Users(), guard: view.Guard, live: live}
	if wrong := db.CheckIdentity(stored, live.Source.ID()); wrong != nil {
		detail, fix, _ := strings.Cut(wrong.Cause, "\n")
		d.changes = append(d.changes, Change{"database", stored.Source.Database, "database_changed", detail, fix, Fail})
	}
	if err := d.replaced(ctx, db); err != nil {
		return Comparison{}, err
	}
	for _, was := range stored.Tables {
		d.table(was, live.Table(was.Relation))
	}
	for _, now := range live.Tables {
		if stored.Table(now.Relation) == nil {
			d.newTable(now)
		}
	}
	d.proofs()
	d.faults(view.FaultsAgainst(stored), view.FaultsAgainst(live))
	return Comparison{failuresFirst(d.changes), unread}, nil
}

type comparison struct {
	model   *model.Model // of the stored catalog
	users   map[*catalog.Column][]model.ID
	guard   *policy.Guard
	live    *catalog.Catalog
	changes []Change
}

func (d *comparison) warn(defKind, name, kind, fix, format string, a ...any) {
	d.changes = append(d.changes, Change{defKind, name, kind, fmt.Sprintf(format, a...), fix, Warn})
}

// addForEach records a change once for each of the definitions.
func (d *comparison) addForEach(ids []model.ID, outcome Outcome, kind, fix, detail string) {
	for _, id := range ids {
		d.changes = append(d.changes, Change{id.Kind, id.Name, kind, detail, fix, outcome})
	}
}

// faults records the definitions that the live catalog alone breaks.
func (d *comparison) faults(before, after []model.Fault) {
	known, mistyped := map[model.Location]bool{}, map[[2]string]bool{}
	for _, f := range before {
		known[f.Location] = true
	}
	for _, c := range d.changes {
		if c.Kind == "type_mismatch" {
			mistyped[[2]string{c.DefKind, c.DefName}] = true
		}
	}
	for _, f := range after {
		c := broken(f, "undo the change in the database, or fix the definition's file and "+reindexFix)
		told := c.Kind == "definition_broken" && mistyped[[2]string{f.Kind, f.Name}]
		if !known[f.Location] && !told {
			d.changes = append(d.changes, c)
		}
	}
}

func (d *comparison) table(was, now *catalog.Table) {
	name := was.String()
	if now == nil {
		if len(d.model.EntitiesOf(was)) == 0 {
			d.warn("table", name, "table_missing", reindexFix, "it is gone, and agents are still told of it")
		}
		return
	}
	d.keys(was, now)
	if !now.IsView() && !now.Distribution.IsLike(was.Distribution) {
		d.warn("table", name, "distribution_changed", reindexFix, "Citus holds it in another way than when it was indexed, so calls that join it may be refused")
	}
	for _, c := range was.Columns {
		d.column(was, c, now.Column(c.Name))
	}
	for _, c := range now.Columns {
		if was.Column(c.Name) == nil && c.Sensitivity != catalog.Public {
			d.warn("column", now.ColumnID(c.Name).String(), "column_added", reindexFix+", then review its tag with sb-store policy",
				"it is new, and would be tagged %s; agents cannot reach it yet", describeTag(c.Tag))
		}
	}
}

func (d *comparison) newTable(t *catalog.Table) {
	var tagged []string
	for _, c := range t.Columns {
		if c.Sensitivity != catalog.Public {
			tagged = append(tagged, catalog.Spell(c.Name))
		}
	}
	if tagged != nil {
		d.warn("table", t.String(), "table_added", reindexFix+", adding --exclude to leave it out",
			"it is new, and has columns that would be tagged (%s); agents cannot reach it yet", text.Few(tagged, 5))
	}
}

func (d *comparison) column(table *catalog.Table, was, now *catalog.Column) {
	name, users := table.ColumnID(was.Name).String(), d.users[was]
	if now == nil {
		if users == nil {
			d.warn("column", name, "column_missing", reindexFix, "it is gone, and agents are still told of it")
		}
		return
	}
	const typeChangeFix = "calls that read it are refused: check what the new type means for the numbers, then " + reindexFix
	types := fmt.Sprintf("%s was %s and is now %s", name, was.DataType, now.DataType)
	switch changed := was.Class() != now.Class(); {
	case changed && users == nil && len(d.model.EntitiesOf(table)) > 0:
		d.changes = append(d.changes, Change{"column", name, "type_mismatch", types, typeChangeFix, Fail})
	case changed && users == nil:
		d.warn("column", name, "type_mismatch", typeChangeFix, "%s", types)
	case changed:
		d.addForEach(users, Fail, "type_mismatch", typeChangeFix, types)
	case was.BaseType != now.BaseType && was.Class() != catalog.Text:
		d.addForEach(users, Warn, "type_mismatch", reindexFix, types)
	case !slices.Equal(was.EnumLabels, now.EnumLabels):
		d.warn("column", name, "enum_changed", reindexFix, "its labels have changed, and filters know only the earlier ones")
	}
	if !was.Nullable && now.Nullable {
		d.addForEach(users, Warn, "nullability_change", "check how NULLs should count, then "+reindexFix, name+" may now be NULL")
	}
	if d.tightens(was, now.Tag) {
		d.warn("column", name, "tag_tightened", reindexFix+" now: until then agents may use it as before",
			"it is served as %s, and would now be tagged %s", d.guard.Tag(was).Sensitivity, describeTag(now.Tag))
	}
}

// tightens reports whether a new tag would take any use from a stored column.
// An override that frees a column gives way only to the floor.
func (d *comparison) tightens(was *catalog.Column, tag catalog.Tag) bool {
	inForce := d.guard.Tag(was)
	if !inForce.Covers(was.Tag) {
		return tag.Categories&catalog.Floor&^was.Categories != 0
	}
	return !inForce.Covers(tag) && d.guard.Blocked(was) == 0
}

func describeTag(t catalog.Tag) string {
	words := string(t.Sensitivity)
	if t.Categories != 0 {
		words += " (" + strings.Join(t.Categories.Names(), ", ") + ")"
	}
	return words
}
