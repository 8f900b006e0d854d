package suggest

import (
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query/syntax"
)

// maxJSONKeys is the most keys that become columns of one entity.
const maxJSONKeys = 20

// addJSONKeys makes a computed column of each harmless key. Such a column is as guarded as its
// document until the policy opens it, which a drafted policy does.
func (a *anchor) addJSONKeys() {
	earlier := a.earlier().Columns
	for _, c := range earlier { // the policy would be left naming a column that is gone
		if c.Expr != "" && a.isOverridden(c.Name) && a.declared(c.Name).Name == "" {
			a.Columns = append(a.Columns, c)
		}
	}
	added := 0
	for _, c := range a.table.Columns {
		if a.guard.Blocked(c) != 0 || !strings.HasPrefix(c.BaseType, "json") || c.Array {
			continue
		}
		for _, k := range c.Keys {
			expr := jsonExpr(c, k)
			if k.Sensitivity != catalog.Public || added == maxJSONKeys {
				continue
			}
			added++
			if slices.ContainsFunc(a.Columns, func(old semantic.Column) bool { return old.Expr == expr }) {
				continue
			}
			own := names.PhraseOf(strings.Join(k.Path, "_"))
			name := a.freeColumnName(own.Snake(), a.words(c.Name).Then(own...).Snake())
			a.Columns = append(a.Columns, semantic.Column{Name: name, Expr: expr})
			a.openJSONKey(name, c, k)
		}
	}
}

func jsonExpr(c *catalog.Column, k *catalog.JSONKey) string {
	last := len(k.Path) - 1
	object := []string{catalog.Spell(c.Name)}
	for _, key := range k.Path[:last] {
		object = append(object, syntax.Quote(key))
	}
	expr := strings.Join(object, " -> ") + " ->> " + syntax.Quote(k.Path[last])
	if k.Type != catalog.JSONText {
		return "(" + expr + ")::" + string(k.Type)
	}
	return expr
}

func (a *anchor) isOverridden(column string) bool {
	p := a.past.policy
	return p != nil && slices.ContainsFunc(p.Overrides, func(o semantic.Override) bool {
		return o.Column == catalog.ColumnID{Table: a.Name, Column: column}
	})
}

// openJSONKey has the drafted policy open a key, or else leaves that to the operator. As an internal
// column it is still screened on the way out.
func (a *anchor) openJSONKey(name string, document *catalog.Column, k *catalog.JSONKey) {
	id := catalog.ColumnID{Table: a.Name, Column: name}
	a.openedKeys = append(a.openedKeys, semantic.Override{Column: id, Tag: catalog.Tag{Sensitivity: catalog.Internal}})
	if a.policyGuard == nil && !a.mayUse(a.table, document, policy.Show) {
		a.reviewJSONKey(id, document, k)
	}
}
