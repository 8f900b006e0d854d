package doctor

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
)

const lostKeyFix = "restore the key, or " + reindexFix + " to answer without it"

// keys records the keys that a table has lost.
func (d *comparison) keys(was, now *catalog.Table) {
	name := was.String()
	for _, k := range was.UniqueKeys {
		if was.HasChildren || now.UniqueOn(k.Columns) != nil || !now.HasColumns(k.Columns) {
			continue
		}
		detail := fmt.Sprintf("nothing keeps %s unique any more", columnList(was, k.Columns))
		var entities []model.ID
		for _, e := range d.model.EntitiesOf(was) {
			if slices.Equal(slices.Sorted(slices.Values(names(e.Key()))), slices.Sorted(slices.Values(k.Columns))) {
				entities = append(entities, e.ID)
			}
		}
		d.addForEach(entities, Fail, "key_lost", lostKeyFix, detail)
		if entities == nil {
			d.warn("table", name, "key_lost", lostKeyFix, "%s", detail)
		}
	}
	for _, k := range was.ForeignKeys {
		kept := slices.ContainsFunc(now.ForeignKeys, func(n catalog.ForeignKey) bool {
			return n.Target == k.Target && slices.Equal(n.Columns, k.Columns) && slices.Equal(n.TargetColumns, k.TargetColumns)
		})
		if !kept && now.HasColumns(k.Columns) && d.live.Table(k.Target) != nil {
			d.warn("table", name, "key_lost", lostKeyFix, "%s no longer has a foreign key to %s", columnList(was, k.Columns), k.Target)
		}
	}
}

// proofs records the joins that the server would refuse. It checks each index
// that it relies on by name, so even a renamed one counts as lost.
func (d *comparison) proofs() {
	for _, j := range d.model.Joins.All {
		if j.Forward == nil {
			continue
		}
		for _, hop := range []*model.Hop{j.Forward, j.Forward.Back} {
			if hop.Proof == nil {
				continue
			}
			now := d.live.Table(hop.To.Table.Relation)
			if now == nil || !now.HasColumns(hop.Proof.Columns) {
				continue
			}
			same := func(k catalog.UniqueKey) bool {
				return k.Index == hop.Proof.Index && slices.Equal(k.Columns, hop.Proof.Columns)
			}
			if now.HasChildren || !slices.ContainsFunc(now.UniqueKeys, same) {
				d.addForEach([]model.ID{j.ID}, Fail, "key_lost", lostKeyFix, fmt.Sprintf(
					"it relies on the index %s, which no longer keeps %s unique", catalog.Spell(hop.Proof.Index), columnList(now, hop.Proof.Columns)))
			}
		}
	}
}

func names(columns []*catalog.Column) []string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = c.Name
	}
	return list
}

func columnList(t *catalog.Table, columns []string) string {
	return fmt.Sprintf("%s (%s)", t.Relation, strings.Join(columns, ", "))
}
