package dashboard

import (
	"cmp"
	"net/url"

	"sb/lib/model"
	"sb/lib/model/dictionary"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

type rulesData struct {
	Policy            *policyView
	Roles, Breakdowns definitionTable
}

// rulesPage shows what the policy says beyond the tags of columns.
func rulesPage(r *request) (any, error) {
	p := cmp.Or(r.Definitions.Policy, new(semantic.Policy))
	roles := listDefinitions(dictionary.Roles(p.Roles), func(i int, d *definition) {
		d.Link = "role?name=" + url.QueryEscape(p.Roles[i].Name)
	})
	tagFaults := r.Guard.Faults(r.Model)
	breakdowns := listDefinitions(dictionary.Breakdowns(p.Breakdowns), func(i int, d *definition) {
		b := r.Model.Breakdowns[i]
		d.markBroken(b.Faults)
		d.markBroken(keep(tagFaults, func(f model.Fault) bool { return f.Name == b.ID.Name }))
		if b.Entity != nil {
			d.isAbout(b.Entity.Name)
		}
	})
	data := rulesData{r.Policy, roles.table(r, "roles", nil), breakdowns.table(r, "breakdowns", nil)}
	for _, d := range data.Roles.Rows { // only those of this page are bound
		d.markBroken(r.Model.BindRole(p.Role(d.Name)).Faults)
	}
	return data, nil
}

type roleData struct {
	Definition definitionTable
	Entities   definitionTable
	// Columns are those that the role may use otherwise than the policy alone says.
	Columns paged[roleColumn]
}

type roleColumn struct {
	*column
	Guard *policy.Guard
}

func rolePage(r *request) (any, error) {
	def := r.Definitions.Policy.Role(r.query.Get("name"))
	if def == nil {
		return nil, notFound("The policy has no such role.")
	}
	role, guard := r.Model.BindRole(def), r.Guard.ForRole(def)
	own := listDefinitions(dictionary.Roles([]*semantic.Role{def}), func(_ int, d *definition) { d.markBroken(role.Faults) })
	reach := dictionary.Grid{Header: []string{"Entity", "A caller has"}}
	var columns []roleColumn
	seen := map[*column]bool{}
	for _, e := range r.Model.Entities.All {
		reach.Rows = append(reach.Rows, []string{e.Name, role.Reach(e)})
		for _, c := range r.Policy.byTable[e.Table] {
			if role.Hidden[e] == "" && !seen[c] && c.Computed == nil && differsFor(guard, r.Guard, c) {
				seen[c], columns = true, append(columns, roleColumn{c, guard})
			}
		}
	}
	entities := listDefinitions(reach, func(_ int, d *definition) { d.isAbout(d.Name) })
	return roleData{own.table(r, "role", nil), entities.table(r, "entities", nil), paginate(r, "columns", columns, pageRows)}, nil
}

func differsFor(role, base *policy.Guard, c *column) bool {
	return c.Tag.Categories&role.Block != c.Tag.Categories&base.Block || role.ShowsOnlyOnPage(c.Column) ||
		c.Level < internal && role.Allowed(c.Column) != base.Allowed(c.Column)
}
