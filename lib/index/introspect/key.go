package introspect

import (
	"slices"
	"strings"

	"sb/lib/catalog"
)

func (r *reader) addUniqueKeys(rows []row) {
	for _, values := range rows {
		var oid string
		var k catalog.UniqueKey
		scan(values, &oid, &k.Index, &k.Primary, &k.Columns)
		rel := r.byOID[oid]
		rel.UniqueKeys = append(rel.UniqueKeys, k)
	}
}

// addForeignKeys keeps the keys between listed tables, each once.
func (r *reader) addForeignKeys(rows []row) {
	onPartitions := map[*relation][]catalog.ForeignKey{}
	for _, values := range rows {
		var fromOID, toOID string
		var k catalog.ForeignKey
		scan(values, &fromOID, &toOID, &k.Name, &k.Columns, &k.TargetColumns)
		from, to := r.byOID[fromOID], r.byOID[toOID]
		if from == nil || to == nil {
			continue
		}
		root := from.root()
		k.Target = to.Relation
		if to.root().UniqueOn(k.TargetColumns) != nil {
			k.Target = to.root().Relation // else the key means that partition alone
		}
		if from == root {
			root.ForeignKeys = appendKey(root.ForeignKeys, k)
			continue
		}
		k.Name = strings.Replace(k.Name, from.Name, root.Name, 1)
		onPartitions[root] = appendKey(onPartitions[root], k)
	}
	for _, rel := range r.relations {
		rel.lift(onPartitions[rel])
		for _, k := range rel.ForeignKeys {
			if rel.listed && !r.byName[k.Target].listed {
				rel.keepAsLineage(k)
			}
		}
		rel.ForeignKeys = slices.DeleteFunc(rel.ForeignKeys, func(k catalog.ForeignKey) bool {
			target := r.byName[k.Target]
			// Columns are missing only for a key made while the catalog was being read.
			return !target.listed || !rel.HasColumns(k.Columns) || !target.HasColumns(k.TargetColumns)
		})
	}
}

// keepAsLineage notes whose values a key to an unlisted table shows, since the
// key itself is left out.
func (rel *relation) keepAsLineage(k catalog.ForeignKey) {
	for i, name := range k.Columns {
		if c := rel.Column(name); c != nil {
			if c.Lineage == nil {
				c.Lineage = &catalog.Lineage{Derivation: catalog.Copied}
			}
			c.Lineage.Sources = append(c.Lineage.Sources, k.Target.ColumnID(k.TargetColumns[i]))
		}
	}
}

// lift gives a table the keys of its partitions. Where partitions point the
// same columns at different tables, no key holds for the whole.
func (rel *relation) lift(keys []catalog.ForeignKey) {
	targets := map[string]int{}
	for _, k := range keys {
		targets[strings.Join(k.Columns, "\x00")]++
	}
	for _, k := range keys {
		if targets[strings.Join(k.Columns, "\x00")] == 1 {
			rel.ForeignKeys = appendKey(rel.ForeignKeys, k)
		}
	}
}

// appendKey adds a key, unless it is there under another name.
func appendKey(keys []catalog.ForeignKey, k catalog.ForeignKey) []catalog.ForeignKey {
	for _, old := range keys {
		if old.Target == k.Target && slices.Equal(old.Columns, k.Columns) && slices.Equal(old.TargetColumns, k.TargetColumns) {
			return keys
		}
	}
	return append(keys, k)
}
