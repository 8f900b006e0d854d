package catalog

import "testing"

func TestWalkForeignKeysStaysAmongTheTablesEntered(t *testing.T) {
	c := new(Catalog)
	for name, targets := range map[string]string{"a": "bcx", "b": "ad", "c": "e", "d": "", "e": ""} {
		table := &Table{Relation: Relation{Name: name}}
		for _, target := range targets {
			table.ForeignKeys = append(table.ForeignKeys, ForeignKey{Target: Relation{Name: string(target)}})
		}
		c.Tables = append(c.Tables, table)
	}
	var visited string
	for v := range c.WalkForeignKeys(c.Table(Relation{Name: "a"}), func(t *Table) bool { return t.Name != "c" }) {
		visited += v.Node.Name
	}
	if visited != "abd" {
		t.Errorf("visited %s", visited)
	}
}
