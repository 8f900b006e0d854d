// Package search ranks tables and entities for a question in plain words.
//
// A score adds keyword evidence to the cosine between the question's vector and
// the table's, and then spreads along joins, so that a table which the question
// needs but never names still comes up. Begin with [NewIndex].
package search

import (
	"slices"
	"sync"

	"sb/lib/catalog"
	"sb/lib/model"
)

// An Index searches one catalog. It is safe for concurrent use.
type Index struct {
	tables, entities func() *corpus // built when first searched
	hasVectors       bool
}

// A Hit is one table or entity that was found.
type Hit struct {
	Table *catalog.Table
	// Entity is set by [Index.Entities] only.
	Entity *model.Entity
	// Score is from 0 to 1. The first hit's is the result's confidence.
	Score float64
	// BestColumn is the column that shares most with the question, or nil. That of an
	// entity may be computed.
	BestColumn *catalog.Column
	// Metrics names the entity's metrics that matched, the best first.
	Metrics []string
}

// A Result lists hits from the best. It has none when the question seems to be
// about something else than the database.
type Result struct {
	Hits []Hit
	// Confidence, from 0 to 1, is the chance that the database has what the
	// question asks about. Under 0.5 is low.
	Confidence float64
}

// NewIndex indexes a catalog and its definitions. A column that hidden reports, or that is
// computed from one, counts by its name alone, and is never a hit's best column.
func NewIndex(m *model.Model, hidden func(*catalog.Column) bool) *Index {
	tables, entities := documents(m, hidden)
	layout := sync.OnceValue(func() *layout { return newLayout(m.Catalog, m.Def) })
	return &Index{
		tables:     sync.OnceValue(func() *corpus { return newCorpus(tables, layout) }),
		entities:   sync.OnceValue(func() *corpus { return newCorpus(entities, layout) }),
		hasVectors: slices.ContainsFunc(tables, func(d *document) bool { return len(d.table.Vector) > 0 }),
	}
}

// HasVectors reports whether a question's vector would be of any use.
func (ix *Index) HasVectors() bool { return ix.hasVectors }

// Tables returns at most limit tables. The vector is the question's, of unit
// length, or nil to search by keywords alone.
func (ix *Index) Tables(question string, vector []float32, limit int) Result {
	return ix.tables().search(question, vector, limit)
}

// Entities is like [Index.Tables], but returns entities. It also finds one by
// its metrics.
func (ix *Index) Entities(question string, vector []float32, limit int) Result {
	return ix.entities().search(question, vector, limit)
}
