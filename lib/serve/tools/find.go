package tools

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/search"
	"sb/lib/serve/envelope"
)

// searchArgs are the arguments of both searches.
type searchArgs struct {
	Query string `json:"query"`
	Limit *int   `json:"limit,omitempty"`
}

const (
	defaultHits = 10
	maxQuery    = 4000 // bytes
)

// bestColumn is the column of a hit that fits the question best, if any does.
type bestColumn struct {
	Name        string `json:"best_column"`
	Description string `json:"best_column_description"`
}

func (st *state) bestColumn(h search.Hit) bestColumn {
	if h.BestColumn == nil {
		return bestColumn{}
	}
	e := cmp.Or(h.Entity, plainEntity(h.Table))
	return bestColumn{h.BestColumn.Name, st.describeText(e.Field(h.BestColumn)).Text}
}

func score(h search.Hit) float64 { return math.Round(h.Score*1e4) / 1e4 }

// A target is what a search looks for: tables or entities.
type target struct {
	rank func(*search.Index, string, []float32, int) search.Result
	// hitOf returns the hit that stands for an entity.
	hitOf func(*model.Entity) search.Hit
}

var (
	tableTarget  = target{(*search.Index).Tables, func(e *model.Entity) search.Hit { return search.Hit{Table: e.Table} }}
	entityTarget = target{(*search.Index).Entities, func(e *model.Entity) search.Hit { return search.Hit{Table: e.Table, Entity: e} }}
)

// find runs a search, by keywords alone if there is no model or no vectors.
func find[T any](c *call, a searchArgs, t target, show func(hit) T) (envelope.Envelope, error) {
	limit := defaultHits
	if a.Limit != nil {
		limit = *a.Limit
	}
	switch {
	case len(a.Query) > maxQuery:
		return envelope.Envelope{}, invalid("query has at most %d bytes.", maxQuery)
	case strings.TrimSpace(a.Query) == "" || limit <= 0:
		return empty([]T{}, "A search needs a query, and a limit above 0."), nil
	}
	if ix := c.service.Indexing; ix != nil {
		c.await(ix.Vectors)
		if err := c.load(); err != nil {
			return envelope.Envelope{}, err
		}
	}

	var vector []float32
	var encode func(string) []float32
	if c.index().HasVectors() {
		if encoder, err := c.service.Encoder(); err != nil {
			c.service.Logf("searching by keywords alone: %v", err)
		} else if encoder != nil {
			vector, encode = encoder.Question(a.Query), encoder.Question
		}
	}
	hits := withExamples(t.rank(c.index(), a.Query, vector, limit).Hits, c.examples().nearest(a.Query, vector, encode), t.hitOf, limit)
	if len(hits) == 0 {
		return empty([]T{}, "Nothing is like that. Try other words."), nil
	}
	env := success(nil)
	shown := make([]T, min(len(hits), 500))
	for i := range shown {
		shown[i] = show(hits[i])
	}
	shown = firstFew(&env, shown, envelope.MaxBytes-2*envelopeRoom, "hits")
	env.Data = shown
	if len(shown) < len(hits) {
		env.Status = envelope.Partial
	}
	if slices.ContainsFunc(hits[:len(shown)], func(h hit) bool { return h.examples != nil }) {
		env.Notes = append(env.Notes, "examples holds the operator's own calls for questions like this. Start from one, and change what your question asks differently.")
	}
	env.Confidence = envelope.Some(confidence(hits[0].Score))
	if vector == nil {
		env.Degrade(envelope.KeywordOnly, "This search went by keywords alone, so try synonyms if the right one is missing.")
	}
	return env, nil
}

func confidence(topScore float64) envelope.Confidence {
	switch {
	case topScore >= 0.8:
		return envelope.High
	case topScore >= 0.5:
		return envelope.Medium
	}
	return envelope.Low
}
