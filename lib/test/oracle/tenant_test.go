package oracle

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query"
	"sb/lib/test/sbtest"
)

// TestTenantOracle gives Postgres the rows of all tenants, and the oracle only those of the caller.
func TestTenantOracle(t *testing.T) {
	seen := newTally()
	var failures atomic.Int32
	play := func(newWorld func(dice, string) *world, try func(*stage) ([]byte, error)) {
		eachWorld(t, max(*cases/10, 1), newWorld, func(s *stage) bool {
			whole := newWorld(dice{rand.New(rand.NewPCG(s.seed, 0))}, "")
			if s.isForQuery && s.checkDefinitions() != nil || !s.becomeTenant(whole, seen) {
				return true
			}
			for range casesPerWorld {
				if arguments, err := try(s); err != nil {
					t.Errorf("-seed %d: %v\nrequest: %s\nrole: %+v\n%s", s.seed, err, arguments, *s.compiler.Model.Role().Def, s.background(arguments))
					return failures.Add(1) < maxFailures
				}
			}
			return true
		})
	}
	play(newWorld, func(s *stage) ([]byte, error) {
		req := s.newRequest(s.dice, s.usable)
		err := s.try(req, seen)
		return req.arguments(), err
	})
	play(newQueryWorld, func(s *stage) ([]byte, error) {
		q := s.newQuery(s.dice)
		err := s.tryQuery(q, seen)
		return q.arguments(), err
	})
	t.Log(seen)
	if *cases >= defaultCases && (seen.counts["right"] < *cases/10 || seen.counts[heldByJoins] == 0) {
		t.Error("the run proves too little")
	}
}

const heldByJoins = "tenants: entities that are held by joins"

// becomeTenant draws a role with rows, compiles under it, and takes the rows of all other tenants
// from the oracle. Whole is a copy of the world. It reports whether it found a role with no fault.
func (s *stage) becomeTenant(whole *world, seen *tally) (found bool) {
	for range 10 {
		rule := rowRule{world: whole, entity: pick(s.dice, whole.entities...)}
		columns := rule.entity.table.columnsWhere(func(c *column) bool { return c.sqlType == "text" || c.sqlType == "integer" || c.sqlType == "smallint" })
		if len(columns) == 0 {
			continue
		}
		rule.column = pick(s.dice, columns...)
		rule.values = some(s.dice, 1+len(rule.column.pool)/2, keep(rule.column.pool, func(v value) bool { return spell(v, rule.column.kind) != "" }))
		role := rule.role(s.compiler.Model)
		own, ok := rule.ownRows(role)
		if !ok {
			continue
		}
		for i, e := range s.entities {
			kept := *e.table
			kept.rows = keep(kept.rows, func(r row) bool { return slices.Contains(own[i], r.id()) })
			e.table = &kept
			if paths := role.Rows[s.compiler.Model.Entities.Get(e.name)]; paths != nil && paths[0].Joins != nil {
				seen.add(heldByJoins)
			}
		}
		claim := each(rule.values, func(v value) string { return spell(v, rule.column.kind) })
		ofRole := &query.Compiler{Model: s.compiler.Model.ForRole(role.Def), Guard: s.compiler.Guard.ForRole(role.Def), Rewrites: s.compiler.Rewrites}
		s.compiler = sbtest.Must(ofRole.ForTenant(func(string) []string { return claim }))
		seen.add("tenants")
		return true
	}
	return false
}

// A rowRule says that the caller has the rows of an entity in which a column has one of some values.
type rowRule struct {
	*world
	entity *entity
	column *column
	values []value
}

// role shares each entity that the rule does not hold for.
func (t rowRule) role(m *model.Model) *model.Role {
	def := &semantic.Role{Name: "tenant", Rows: []semantic.RowRule{{Column: semantic.Ref{Owner: t.entity.name, Column: t.column.name}, Claim: "c"}}}
	held := m.BindRole(def).Rows
	def.Shared = each(keep(m.Entities.All, func(e *model.Entity) bool { return held[e] == nil }), func(e *model.Entity) string { return e.Name })
	return m.BindRole(def)
}

// ownRows returns the ids of the caller's rows in each entity's table, by the role's paths. It
// returns false if the role has a fault, or if the oracle cannot tell.
func (t rowRule) ownRows(role *model.Role) (ids [][]int, ok bool) {
	if role.Broken() != nil {
		return nil, false
	}
	defer func() {
		switch cause := recover().(type) {
		case nil, undecided, repeatedKey:
		default:
			panic(fmt.Sprint(cause))
		}
	}()
	paths := map[string]model.Path{}
	for e, found := range role.Rows {
		paths[e.Name] = found[0].Joins
	}
	return each(t.entities, func(e *entity) []int {
		joins, isHeld := paths[e.name]
		return each(keep(e.table.rows, func(r row) bool { return !isHeld || t.owns(r, each(joins, t.hop)) }), row.id)
	}), true
}

func (t rowRule) hop(h *model.Hop) hop {
	return hop{t.joins[slices.IndexFunc(t.joins, func(j *join) bool { return j.name == h.Join.Name })], h != h.Join.Forward}
}

// owns reports whether a row leads to the caller's rows, and to nobody else's.
func (t rowRule) owns(r row, p path) bool {
	if c := t.holder(p); c != nil {
		return slices.ContainsFunc(t.values, func(v value) bool { return equal(r[c], v) })
	}
	met := t.meets(p[0], r)
	if t.isOfTable(p) {
		met = keep(p[0].far().table.rows, func(far row) bool {
			return t.pairs(p[0].join, ifElse(p[0].back, far, r), ifElse(p[0].back, r, far))
		})
	}
	return len(met) > 0 && all(met, func(far row) bool { return t.owns(far, p[1:]) })
}

// isOfTable reports whether the first hop of a path may end at a row that its entity leaves out.
func (t rowRule) isOfTable(p path) bool {
	far := p[0].far()
	return far.where == nil && far.filters == nil || len(p) == 1 && p[0].isProven() && far.table.provesUnique([]*column{t.column})
}

// holder returns the column at the start of a path that is a copy of the rule's, or nil.
func (t rowRule) holder(p path) *column {
	if len(p) == 0 {
		return t.column
	}
	further := t.holder(p[1:])
	i := slices.Index(p[0].farKeys(), further)
	if i < 0 || p[0].where != nil || !t.isOfTable(p) {
		return nil
	}
	near := p[0].reversed().farKeys()[i]
	if near.computed != nil {
		panic(undecided("whether a computed key is a copy depends on the type that the compiler gives it"))
	}
	isWhole := func(c *column) bool { return c.kind == numberKind && c.sqlType != "numeric" }
	return ifElse(near.sqlType == further.sqlType || isWhole(near) && isWhole(further), near, nil)
}
