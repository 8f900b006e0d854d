package model

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sb/lib/model/semantic"
	"sb/lib/query/expr"
)

// A Role is a role's definition, with what it reaches of the whole model. Whatever a fault puts in
// doubt is hidden.
type Role struct {
	Def *semantic.Role
	// Hidden says, of each entity that the role does not reach, why not.
	Hidden map[*Entity]string
	// Rows holds the paths that keep each entity to the caller's rows. One that is shared may have none.
	Rows map[*Entity][]*RowPath
	Health

	// rules holds each rule as a path that starts at its column.
	rules []*RowPath
}

// BindRole finds what a role reaches.
func (m *Model) BindRole(def *semantic.Role) *Role {
	r := &Role{Def: def, Hidden: map[*Entity]string{}, Rows: map[*Entity][]*RowPath{}, Health: Health{ID: ID{"policy", "roles." + def.Name}}}
	listed, shared := r.entities("entities", m, def.Entities), r.entities("shared", m, def.Shared)
	for _, e := range m.Entities.All {
		if def.Entities != nil && listed[e] == "" && shared[e] == "" {
			r.Hidden[e] = "it is not among the role's entities"
		}
	}
	if def.Rows != nil {
		r.bindRows(m, shared)
	}
	for r.hideDependents(m) {
	}
	for _, e := range m.Entities.All {
		if key := cmp.Or(shared[e], listed[e]); key != "" && r.Hidden[e] != "" && r.Broken() == nil {
			r.faultf(key, "the role cannot reach %s: %s", e.Name, r.Hidden[e])
		}
	}
	return r
}

// Reach says in words which of an entity's rows a caller has, or why none.
func (r *Role) Reach(e *Entity) string {
	var rules []string
	for _, p := range r.Rows[e] {
		rules = append(rules, p.String())
	}
	switch {
	case r.Hidden[e] != "":
		return "hidden, as " + r.Hidden[e]
	case r.Def.Rows == nil:
		return "all rows"
	}
	return cmp.Or(strings.Join(rules, " and "), "shared")
}

// entities returns the key at which each entity of a list stands.
func (r *Role) entities(key string, m *Model, names []string) map[*Entity]string {
	keys := map[*Entity]string{}
	for i, name := range names {
		at := key + "." + strconv.Itoa(i)
		keys[r.entity(at, m, name)] = at
	}
	return keys
}

func (r *Role) hide(e *Entity, why string) { r.Hidden[e] = cmp.Or(r.Hidden[e], why) }

func (r *Role) bindRows(m *Model, shared map[*Entity]string) {
	for _, rule := range r.Def.Rows {
		r.bindRule(m, rule)
	}
	for _, e := range m.Entities.All {
		unbound := slices.IndexFunc(r.Def.Rows, func(rule semantic.RowRule) bool {
			return !slices.ContainsFunc(r.Rows[e], func(p *RowPath) bool { return p.Rule.Claim == rule.Claim || p.Joins == nil })
		})
		switch {
		case unbound >= 0 && shared[e] == "":
			r.hide(e, fmt.Sprintf("it is not under shared, and no declared joins lead from it to-one to %s", r.Def.Rows[unbound].Column))
		case unbound < 0 && shared[e] != "":
			r.faultf(shared[e], "%s reaches %s, so the role's rows rule applies to it, and it cannot be shared", e.Name, r.Rows[e][0].Rule.Column)
		}
	}
}

// bindRule gives a path to each entity that the role is to have, and that reaches the rule's column.
func (r *Role) bindRule(m *Model, rule semantic.RowRule) {
	key := "rows." + rule.Column.String()
	var f *Field
	if e := r.entity(key, m, rule.Column.Owner); e != nil && !r.fault(key, e.Broken()) {
		f = r.ownField(key, e, rule.Column.Column)
	}
	if f == nil {
		for _, e := range m.Entities.All {
			r.hide(e, "the role has a fault")
		}
		return
	}
	router, reported := newRowRouter(rule, f), map[error]bool{}
	r.rules = append(r.rules, router.end)
	for _, e := range m.Entities.All {
		if r.Hidden[e] != "" {
			continue
		}
		switch path, err := router.pathFrom(e); {
		case err != nil && !reported[err]:
			reported[err] = r.fault(key, err)
			fallthrough
		case err != nil:
			r.hide(e, err.Error())
		case path != nil:
			r.Rows[e] = append(r.Rows[e], path)
		}
	}
}

// hideDependents hides the entities whose conditions need a hidden one, and reports whether there were any.
func (r *Role) hideDependents(m *Model) (found bool) {
	for _, e := range m.Entities.All {
		if needed := r.lacks(&e.Reads); needed != nil && r.Hidden[e] == "" {
			r.Hidden[e], found = fmt.Sprintf("its conditions need %s, which the role does not reach", needed.Name), true
		}
	}
	return found
}

// lacks returns a hidden entity that some expressions need, or nil.
func (r *Role) lacks(reads *Reads) *Entity {
	needed := slices.Clone(reads.Entities)
	along := func(p Path) {
		for _, h := range p {
			needed = append(needed, h.From, h.To)
			for _, key := range h.Join.Reads.Fields {
				needed = append(needed, key.Entity)
			}
		}
	}
	for _, p := range reads.Paths {
		along(p)
	}
	for _, f := range reads.Fields {
		needed = append(needed, f.Entity)
		if c := f.Entity.Defined(f.Column); c != nil {
			for _, split := range c.Splits {
				along(split.Path)
			}
		}
	}
	if i := slices.IndexFunc(needed, func(e *Entity) bool { return r.Hidden[e] != "" }); i >= 0 {
		return needed[i]
	}
	return nil
}

// mayLeave reports whether a hop can lead from one of the caller's rows to someone else's.
func (r *Role) mayLeave(h *Hop) bool {
	return slices.ContainsFunc(r.Rows[h.To], func(far *RowPath) bool {
		return !slices.ContainsFunc(r.Rows[h.From], func(near *RowPath) bool { return near.Rule == far.Rule && near.Joins != nil && near.Joins[0] == h })
	})
}

// reachesColumn reports whether the role has all that a column is computed from or split by.
func (r *Role) reachesColumn(c *Column) bool {
	return r.lacks(&c.Reads) == nil && r.lacks(&Reads{Fields: c.Splits}) == nil
}

// CheckClaims returns why a caller's claims give no rows in the model of their role, or nil. It
// names no column and no value.
func (m *Model) CheckClaims(claim func(name string) []string) error {
	for _, p := range m.role.rules {
		values := claim(p.Rule.Claim)
		if len(values) == 0 || slices.Contains(values, "") {
			return fmt.Errorf("the role %s needs the claim %s", m.role.Def.Name, p.Rule.Claim)
		}
		if len(values) > maxClaimValues {
			return fmt.Errorf("the claim %s has over %d values", p.Rule.Claim, maxClaimValues)
		}
		if _, err := p.Condition(values); err != nil {
			return fmt.Errorf("a value of the claim %s is not of the type that the role %s needs", p.Rule.Claim, m.role.Def.Name)
		}
	}
	return nil
}

// maxClaimValues is the most tenants that one caller may have.
const maxClaimValues = expr.MaxTerms / 5
