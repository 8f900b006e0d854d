package dashboard

import (
	"net/url"
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/dictionary"
	"sb/lib/operate/doctor"
	"sb/lib/store"
)

// A definition is a row of one of the data dictionary's grids.
type definition struct {
	Name, Description string
	// Cells lie between those two.
	Cells []cell
	// Link is where its name leads, if anywhere.
	Link  string
	Marks []mark

	entities []string // that it is about
	text     string   // for searching
}

type cell struct{ Header, Text string }

// A mark says why agents get no answer from a definition.
type mark struct {
	// Label is broken, refused or drifted.
	Label, Text string
	// Column is set on a refusal that another tag of that column would end.
	Column *column
}

func (d *definition) mark(m mark) {
	d.Marks, d.text = append(slices.Clip(d.Marks), m), d.text+" "+strings.ToLower(m.Label+" "+m.Text)
}

func (d *definition) markBroken(faults []model.Fault) {
	for _, f := range faults {
		d.mark(mark{Label: "broken", Text: f.Traced()})
	}
}

// isAbout lists the definition under the entities, and links it to the first.
func (d *definition) isAbout(entities ...string) {
	d.entities = entities
	if len(entities) > 0 {
		d.Link = "entity?name=" + url.QueryEscape(entities[0])
	}
}

// definitions are all those of one kind, in the model's order.
type definitions struct {
	header []string
	rows   []*definition
}

// listDefinitions has complete fill in what the grid does not say of its i-th row.
func listDefinitions(g dictionary.Grid, complete func(i int, d *definition)) definitions {
	list := definitions{header: slices.DeleteFunc(slices.Clone(g.Header), func(h string) bool { return h == "Description" })}
	for i, row := range g.Rows {
		d := &definition{Name: row[0], Description: strings.Join(row[len(list.header):], ""), text: strings.ToLower(strings.Join(row, " "))}
		for j, header := range list.header[1:] {
			d.Cells = append(d.Cells, cell{header, row[j+1]})
		}
		complete(i, d)
		list.rows = append(list.rows, d)
	}
	return list
}

func listEntities(v *store.View) definitions {
	return listDefinitions(dictionary.Entities(v.Definitions.Entities), func(i int, d *definition) {
		e := v.Model.Entities.All[i]
		d.isAbout(e.Name)
		d.markBroken(e.Faults)
		for _, c := range e.Columns {
			d.markBroken(c.Faults)
		}
	})
}

func listJoins(v *store.View) definitions {
	return listDefinitions(dictionary.Joins(v.Definitions.Joins), func(i int, d *definition) {
		j := v.Model.Joins.All[i]
		d.markBroken(j.Faults)
		if j.Forward != nil {
			d.isAbout(j.Forward.From.Name, j.Forward.To.Name)
		}
	})
}

func (v *view) listMetrics() definitions {
	faults := map[string]store.MetricFault{}
	for _, f := range v.metricFaults() {
		faults[f.Metric] = f
	}
	return listDefinitions(dictionary.Metrics(v.Definitions.Metrics), func(_ int, d *definition) {
		var entities []string
		for _, e := range v.graph.anchors[d.Name] {
			entities = append(entities, e.Name)
		}
		d.isAbout(entities...)
		switch f, fails := faults[d.Name]; {
		case !fails:
		case !f.IsRefusal():
			d.mark(mark{Label: "broken", Text: f.Reason})
		case v.Policy != nil:
			c := v.Policy.byID[f.Column]
			if c != nil && f.Denial != nil { // the column's page has the remedy
				f.Reason = f.Denial.WithoutOverride()
			}
			d.mark(mark{"refused", f.Reason, c})
		}
	})
}

// withDrift returns the list with a mark on each definition that the database broke, as of the last comparison.
func (d *Dashboard) withDrift(r *request, kind defs.Kind, list definitions) definitions {
	last, _, _ := d.liveDrift.state()
	if last.of(r.view) == nil {
		return list
	}
	details := map[string][]string{}
	for _, c := range last.Changes {
		if c.Outcome == doctor.Fail && c.DefKind == string(kind) {
			details[c.DefName] = append(details[c.DefName], c.Detail)
		}
	}
	list.rows = slices.Clone(list.rows)
	for i, row := range list.rows {
		for _, detail := range details[row.Name] {
			list.rows[i] = new(*list.rows[i])
			list.rows[i].mark(mark{Label: "drifted", Text: detail})
		}
	}
	return list
}

type definitionTable struct {
	Header []string
	paged[*definition]
}

// table returns a page of those that pass the test, which may be nil.
func (d definitions) table(r *request, key string, test func(*definition) bool) definitionTable {
	if test != nil {
		d.rows = keep(d.rows, test)
	}
	return definitionTable{d.header, paginate(r, key, d.rows, pageRows)}
}

func isMarked(d *definition) bool { return d.Marks != nil }

type definitionsData struct {
	Title, About, Query string
	// Marked counts those with a mark, which are all that is shown with OnlyMarked.
	Marked     int
	OnlyMarked bool
	Table      definitionTable
}

func (d definitions) page(r *request, title, about string) (any, error) {
	words, onlyMarked := r.search(), r.param("marked") != ""
	table := d.table(r, "page", func(d *definition) bool { return words.matches(d.text) && (!onlyMarked || isMarked(d)) })
	return definitionsData{title, about, r.param("q"), len(keep(d.rows, isMarked)), onlyMarked, table}, nil
}

func (d *Dashboard) entitiesPage(r *request) (any, error) {
	return d.withDrift(r, defs.Entity, r.entities).page(r, "Entities", "The business names of tables, by which an agent asks.")
}

func (d *Dashboard) joinsPage(r *request) (any, error) {
	return d.withDrift(r, defs.Join, r.joins).page(r, "Joins", "The only ways from one entity to another.")
}

func (d *Dashboard) metricsPage(r *request) (any, error) {
	return d.withDrift(r, defs.Metric, r.metrics()).page(r, "Metrics", "The numbers that an agent can ask for. A mark says why one gives no answer.")
}
