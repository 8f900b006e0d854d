package dashboard

import (
	"net/url"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/dictionary"
)

type entityData struct {
	*model.Entity
	Definition     *definition
	Picture        *picture
	Joins, Metrics definitionTable
	// These two are nil without a table or a policy.
	Columns *paged[*column]
	Defined *definitionTable
}

func (d *Dashboard) entityPage(r *request) (any, error) {
	e, err := r.entity(r.query.Get("name"))
	if err != nil {
		return nil, err
	}
	about := func(d *definition) bool { return slices.Contains(d.entities, e.Name) }
	data := entityData{
		Entity:     e,
		Definition: keep(d.withDrift(r, defs.Entity, r.entities).rows, about)[0],
		Picture:    r.neighbourhood(e, "entity?name="),
		Joins:      d.withDrift(r, defs.Join, r.joins).table(r, "joins", about),
		Metrics:    d.withDrift(r, defs.Metric, r.metrics()).table(r, "metrics", about),
	}
	if e.Table != nil && r.Policy != nil {
		data.Columns = new(paginate(r, "columns", r.Policy.columnsOf(e), pageRows))
		defined := listDefinitions(dictionary.DefinedColumns(r.Model, r.Guard, e), func(_ int, d *definition) {
			id, _ := catalog.ParseColumnID(d.Name)
			if r.Policy.byID[id] == nil {
				id = e.Table.ColumnID(id.Column)
			}
			d.Link = "column?name=" + url.QueryEscape(id.String())
		})
		data.Defined = new(defined.table(r, "defined", nil))
	}
	return data, nil
}

func (r *request) entity(name string) (*model.Entity, error) {
	if e := r.Model.Entities.Get(name); e != nil {
		return e, nil
	}
	return nil, notFound("There is no entity " + dictionary.OneLine(name) + model.DidYouMean(r.Model.Entities.Near(name)) + ".")
}
