package dashboard

import (
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/model/dictionary"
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

func listDefinitions(g dictionary.Grid, about func(i int) ([]string, model.Health)) definitions {
	last := len(g.Header) - 1
	list := definitions{header: g.Header[:last]}
	for i, row := range g.Rows {
		entities, health := about(i)
		list.rows = append(list.rows, &definition{row[0], row[last], row[1:last], entities, health.Faults, strings.ToLower(strings.Join(row, " "))})
	}
	return list
}

func listEntities(v *store.View) definitions {
	return listDefinitions(dictionary.Entities(v.Definitions.Entities), func(i int) ([]string, model.Health) {
		e := v.Model.Entities.All[i]
		return []string{e.Name}, e.Health
	})
}

func listJoins(v *store.View) definitions {
	return listDefinitions(dictionary.Joins(v.Definitions.Joins), func(i int) ([]string, model.Health) {
		j := v.Model.Joins.All[i]
		if j.Forward == nil {
			return nil, j.Health
		}
		return []string{j.Forward.From.Name, j.Forward.To.Name}, j.Health
	})
}

func listMetrics(v *store.View) definitions {
	return listDefinitions(dictionary.Metrics(v.Definitions.Metrics), func(i int) ([]string, model.Health) {
		m := v.Model.Metrics.All[i]
		if m.Anchor == nil {
			return nil, m.Health
		}
		return []string{m.Anchor.Name}, m.Health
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
	// Columns is nil without a table or a policy.
	Columns *paged[*column]
}

func entityPage(r *request) (any, error) {
	e, err := r.entity(r.query.Get("name"))
	if err != nil {
		return nil, err
	}
	about := func(d *definition) bool { return slices.Contains(d.Entities, e.Name) }
	data := entityData{
		Entity:     e,
		Picture:    r.neighbourhood(e, "entity?name="),
		Definition: r.entities.table(r, "entity", about),
		Joins:      r.joins.table(r, "joins", about),
		Metrics:    r.metrics.table(r, "metrics", about),
	}
	if e.Table != nil && r.Policy != nil {
		data.Columns = new(paginate(r, "columns", r.Policy.byTable[e.Table], pageRows))
	}
	return data, nil
}

func (r *request) entity(name string) (*model.Entity, error) {
	if e := r.Model.Entities.Get(name); e != nil {
		return e, nil
	}
	return nil, notFound("There is no entity " + dictionary.OneLine(name) + model.DidYouMean(r.Model.Entities.Near(name)) + ".")
}
