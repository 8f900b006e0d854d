package search

import (
	"math"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model"
	"sb/lib/model/semantic"
)

// A field is a kind of place in which a document can hold a word.
type field uint8

const (
	titleField  field = iota // the name of a table or entity, or a synonym
	metricField              // a metric's, likewise
	columnField              // a column's, likewise
	schemaField
	aboutField  // what is written about the table, an entity or a metric
	detailField // what is written about a column, and its enum labels
	fieldCount
)

// A document is what can be found: a table, or an entity with its table.
type document struct {
	table      *catalog.Table
	entity     *model.Entity
	popularity float32 // from 0 to 1
	isCopy     bool
	labels     []label
}

// A label is one text of a document. It may belong to a column, which a hit can
// then name, or to a metric.
type label struct {
	field  field
	phrase int32 // the text's number in the corpus
	text   string
	column *catalog.Column
	metric *semantic.Metric
}

// documents describes each table and each entity. A table also goes by the
// names of its entities, their columns and their metrics.
func documents(m *model.Model, hidden func(*catalog.Column) bool) (tables, entities []*document) {
	cat := m.Catalog
	popular := popularity(cat.Queries)
	describe := func(t *catalog.Table) *document {
		d := &document{table: t, popularity: popular[t.Relation]}
		d.addTable(hidden)
		return d
	}
	byTable := make(map[*catalog.Table]*document, len(cat.Tables))
	for _, t := range cat.Tables {
		byTable[t] = describe(t)
		tables = append(tables, byTable[t])
	}
	metrics := metricsByEntity(m.Def)
	for _, e := range m.Entities.All {
		table := byTable[e.Table]
		if table == nil {
			continue
		}
		d := describe(table.table)
		d.entity = e
		d.addEntity(e, metrics[e.Name], hidden)
		table.addEntity(e, metrics[e.Name], hidden)
		entities = append(entities, d)
	}
	return tables, entities
}

func (d *document) add(l label, texts ...string) {
	for _, l.text = range texts {
		if l.text != "" {
			d.labels = append(d.labels, l)
		}
	}
}

func (d *document) addTable(hidden func(*catalog.Column) bool) {
	t := d.table
	d.labels = make([]label, 0, len(t.Columns)+2)
	d.add(label{field: titleField}, title(t.Name))
	d.add(label{field: aboutField}, t.Comment, t.Description)
	if t.Schema != "public" {
		d.add(label{field: schemaField}, t.Schema)
	}
	for _, c := range t.Columns {
		if hidden(c) {
			d.add(label{field: columnField}, c.Name)
			continue
		}
		d.add(label{field: columnField, column: c}, c.Name)
		d.add(label{field: detailField, column: c}, c.Comment, c.Description, strings.Join(c.EnumLabels, " "))
	}
}

// title leaves out a word that gives only the table's kind, so that a question
// about customers has the whole of dim_customer's.
func title(name string) string {
	if first, rest, _ := strings.Cut(name, "_"); rest != "" && names.Tables().TitlePrefixes[strings.ToLower(first)] {
		return rest
	}
	return name
}

func (d *document) addEntity(e *model.Entity, metrics []*semantic.Metric, hidden func(*catalog.Column) bool) {
	d.add(label{field: titleField}, e.Name)
	d.add(label{field: titleField}, e.Def.Synonyms...)
	d.add(label{field: aboutField}, e.Def.Description)
	for _, c := range e.Columns {
		if c.Broken() == nil {
			d.addDefinedColumn(c, slices.ContainsFunc(e.Field(c.Column).Stored(), hidden))
		}
	}
	for _, m := range metrics {
		d.add(label{field: metricField, metric: m}, m.Name)
		d.add(label{field: metricField, metric: m}, m.Synonyms...)
		d.add(label{field: aboutField, metric: m}, m.Description)
	}
}

// addDefinedColumn adds what an entity says of a column, beyond what its table does.
func (d *document) addDefinedColumn(c *model.Column, isHidden bool) {
	column := c.Column
	if isHidden || c.IsComputed() && d.entity == nil { // a table has no such column to name
		column = nil
	}
	if c.IsComputed() {
		d.add(label{field: columnField, column: column}, c.Name)
	}
	if !isHidden {
		d.add(label{field: columnField, column: column}, c.Def.Synonyms...)
		d.add(label{field: detailField, column: column}, c.Def.Description)
	}
}

// metricsByEntity lists each entity's metrics. A formula counts for every
// entity beneath it.
func metricsByEntity(defs *semantic.Definitions) map[string][]*semantic.Metric {
	anchors := defs.Anchors()
	byEntity := map[string][]*semantic.Metric{}
	for _, m := range defs.Metrics {
		for _, entity := range anchors[m.Name] {
			byEntity[entity] = append(byEntity[entity], m)
		}
	}
	return byEntity
}

// popularity rates each table from 0 to 1 by the logarithm of its observed reads.
func popularity(queries []*catalog.Query) map[catalog.Relation]float32 {
	calls := map[catalog.Relation]float64{}
	most := 1.0
	for _, q := range queries {
		for _, t := range q.Tables {
			calls[t] += float64(max(q.Calls, 0))
			most = max(most, calls[t])
		}
	}
	rating := make(map[catalog.Relation]float32, len(calls))
	for t, n := range calls {
		rating[t] = float32(math.Log1p(n) / math.Log1p(most))
	}
	return rating
}
