// Package model binds definitions to a catalog: it finds each table and
// column, proves what can be proved of each join, and chooses paths between
// entities. Begin with [New], [Router] and [Scope].
//
// A definition that does not fit the catalog stays in the model with its
// faults, so that a call which needs it is refused, and never answered by
// another path.
package model

import (
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model/semantic"
)

// A Model does not change, and is safe for concurrent use. Its lists are
// sorted by name.
type Model struct {
	Catalog  *catalog.Catalog
	Def      *semantic.Definitions
	Entities Named[*Entity]
	Joins    Named[*Join]
	Bridges  Named[*Bridge]
	Metrics  Named[*Metric]
	// Reverses holds the way back along each join that names it.
	Reverses Named[*Hop]
	Calendar Calendar

	// Breakdowns are those of the policy.
	Breakdowns []*Breakdown

	byTable map[*catalog.Table][]*Entity
	// These are set in the model of a role. See [Model.ForRole].
	whole       *Model
	role        *Role
	hiddenNames hiddenNames
}

// New binds the definitions to the catalog.
func New(cat *catalog.Catalog, defs *semantic.Definitions) *Model {
	m := &Model{Catalog: cat, Def: defs}
	m.bind()
	return m
}

func (m *Model) bind() {
	defs := m.Def
	m.Calendar, m.byTable = bindCalendar(defs.Calendar), map[*catalog.Table][]*Entity{}
	for _, def := range defs.Entities {
		e := m.declareEntity(def)
		m.Entities.add(def.Name, e)
		m.byTable[e.Table] = append(m.byTable[e.Table], e)
	}
	for _, def := range defs.Joins {
		m.Joins.add(def.Name, m.declareJoin(def))
	}
	m.nameReverses()
	m.findBridges()
	for _, def := range defs.Metrics {
		m.Metrics.add(def.Name, m.declareMetric(def))
	}
	// Expressions are bound once all names and hops are known.
	for _, h := range m.Definitions() {
		_ = h.finish() // none is being bound
	}
	for _, e := range m.Entities.All {
		e.bindTime()
	}
	m.spreadFacts()
	m.bindPolicy()
}

// Definitions returns the health of each entity, column, join and metric, and of the calendar.
func (m *Model) Definitions() []*Health {
	all := []*Health{&m.Calendar.Health}
	for _, e := range m.Entities.All {
		all = append(all, &e.Health)
		for _, c := range e.Columns {
			all = append(all, &c.Health)
		}
	}
	for _, j := range m.Joins.All {
		all = append(all, &j.Health)
	}
	for _, mt := range m.Metrics.All {
		all = append(all, &mt.Health)
	}
	return all
}

// EntitiesOf returns the entities that are bound to a table.
func (m *Model) EntitiesOf(t *catalog.Table) []*Entity { return m.byTable[t] }

// Named is a list whose items can be found by name.
type Named[T any] struct {
	All   []T
	Names []string
	index map[string]int
	// folded holds the names in lower case, with -1 where several are alike.
	folded map[string]int
}

func (n *Named[T]) add(name string, item T) {
	if n.index == nil {
		n.index, n.folded = map[string]int{}, map[string]int{}
	}
	lower := strings.ToLower(name)
	_, alike := n.folded[lower]
	n.index[name], n.folded[lower] = len(n.All), len(n.All)
	if alike {
		n.folded[lower] = -1
	}
	n.All, n.Names = append(n.All, item), append(n.Names, name)
}

// Get returns the item of that name, in another letter case if only one fits,
// or else the zero T.
func (n *Named[T]) Get(name string) (item T) {
	if i, ok := n.index[name]; ok {
		return n.All[i]
	}
	if i, ok := n.folded[strings.ToLower(name)]; ok && i >= 0 {
		return n.All[i]
	}
	return item
}

// Near returns the names that name may be a slip for.
func (n *Named[T]) Near(name string) []string { return text.Nearest(name, n.Names, 3) }

// NearColumns returns the spelled names of the columns that name may be a slip for.
func NearColumns(t *catalog.Table, name string) []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = catalog.Spell(c.Name)
	}
	return text.Nearest(name, names, 3)
}

// NearTables returns the names of the tables that r may be a slip for.
func NearTables(cat *catalog.Catalog, r catalog.Relation) []string {
	var names []string
	qualified := map[string][]string{}
	for _, t := range cat.Tables {
		if qualified[t.Name] == nil {
			names = append(names, t.Name)
		}
		qualified[t.Name] = append(qualified[t.Name], t.String())
	}
	var near []string
	for _, name := range text.Nearest(r.Name, names, 3) {
		near = append(near, qualified[name]...)
	}
	return near[:min(len(near), 5)]
}

// DidYouMean ends a message with the first of the names, if there is one.
func DidYouMean(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return " (did you mean " + names[0] + "?)"
}

// Faults returns every fault of the definitions against the catalog.
func (m *Model) Faults() (faults []Fault) {
	for _, h := range m.Definitions() {
		faults = append(faults, h.Faults...)
	}
	return append(faults, m.policyFaults()...)
}
