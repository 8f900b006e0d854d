package dashboard

import (
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/model/dictionary"
	"sb/lib/query/expr"
	"sb/lib/store"
)

// A definition is an entity, join or metric in the data dictionary's words.
type definition struct {
	Name, Description string
	// Cells lie between those two.
	Cells []string
	// Entities are those that it is about. The first is where its name leads.
	Entities []string
	Faults   []model.Fault

	text string // for searching
}

// definitions are all those of one kind, in the model's order.
type definitions struct {
	header []string
	rows   []*definition
}

func listDefinitions(g dictionary.Grid, about func(i int) ([]string, []model.Fault)) definitions {
	last := len(g.Header) - 1
	list := definitions{header: g.Header[:last]}
	for i, row := range g.Rows {
		entities, faults := about(i)
		list.rows = append(list.rows, &definition{row[0], row[last], row[1:last], entities, faults, strings.ToLower(strings.Join(row, " "))})
	}
	return list
}

func listEntities(v *store.View) definitions {
	return listDefinitions(dictionary.Entities(v.Definitions.Entities), func(i int) ([]string, []model.Fault) {
		e := v.Model.Entities.All[i]
		return []string{e.Name}, faultsOf(e)
	})
}

// faultsOf returns the entity's own faults, and those of its columns.
func faultsOf(e *model.Entity) []model.Fault {
	faults := slices.Clone(e.Faults)
	for _, c := range e.Columns {
		faults = append(faults, c.Faults...)
	}
	return faults
}

func listJoins(v *store.View) definitions {
	return listDefinitions(dictionary.Joins(v.Definitions.Joins), func(i int) ([]string, []model.Fault) {
		j := v.Model.Joins.All[i]
		if j.Forward == nil {
			return nil, j.Faults
		}
		return []string{j.Forward.From.Name, j.Forward.To.Name}, j.Faults
	})
}

func listMetrics(v *store.View) definitions {
	return listDefinitions(dictionary.Metrics(v.Definitions.Metrics), func(i int) ([]string, []model.Fault) {
		m := v.Model.Metrics.All[i]
		if m.Anchor != nil {
			return []string{m.Anchor.Name}, m.Faults
		}
		var aggregated []string
		for _, r := range expr.All[*model.Reading](m.Value) {
			if r.Of.Metric == m {
				aggregated = append(aggregated, r.Of.Anchor.Name)
			}
		}
		return aggregated, m.Faults
	})
}

type definitionTable struct {
	Header []string
	paged[*definition]
}

func (d definitions) table(r *request, key string, test func(*definition) bool) definitionTable {
	return definitionTable{d.header, paginate(r, key, keep(d.rows, test), pageRows)}
}

type definitionsData struct {
	Title, About, Query string
	Table               definitionTable
}

func (d definitions) page(r *request, title, about string) (any, error) {
	words := r.search()
	return definitionsData{title, about, r.param("q"), d.table(r, "page", func(d *definition) bool { return words.matches(d.text) })}, nil
}

func entitiesPage(r *request) (any, error) {
	return r.entities.page(r, "Entities", "The business names of tables, by which an agent asks.")
}

func joinsPage(r *request) (any, error) {
	return r.joins.page(r, "Joins", "The only ways from one entity to another.")
}

func metricsPage(r *request) (any, error) {
	return r.metrics.page(r, "Metrics", "The numbers that an agent can ask for.")
}

type entityData struct {
	*model.Entity
	Picture                    *picture
	Definition, Joins, Metrics definitionTable
	AllFaults                  []model.Fault
	// These two are nil without a table or a policy.
	Columns *paged[*column]
	Defined *definitionTable
}

func entityPage(r *request) (any, error) {
	e, err := r.entity(r.query.Get("name"))
	if err != nil {
		return nil, err
	}
	about := func(d *definition) bool { return slices.Contains(d.Entities, e.Name) }
	data := entityData{
		Entity:     e,
		AllFaults:  faultsOf(e),
		Picture:    r.neighbourhood(e, "entity?name="),
		Definition: r.entities.table(r, "entity", about),
		Joins:      r.joins.table(r, "joins", about),
		Metrics:    r.metrics.table(r, "metrics", about),
	}
	if e.Table != nil && r.Policy != nil {
		data.Columns = new(paginate(r, "columns", r.Policy.byTable[e.Table], pageRows))
		defined := listDefinitions(dictionary.DefinedColumns(r.Model, r.Policy.Guard, e), func(int) ([]string, []model.Fault) { return nil, nil })
		data.Defined = new(defined.table(r, "defined", func(*definition) bool { return true }))
	}
	return data, nil
}

func (r *request) entity(name string) (*model.Entity, error) {
	if e := r.Model.Entities.Get(name); e != nil {
		return e, nil
	}
	return nil, notFound("There is no entity " + dictionary.OneLine(name) + model.DidYouMean(r.Model.Entities.Near(name)) + ".")
}
