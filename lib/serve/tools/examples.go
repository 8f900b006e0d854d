package tools

import (
	"cmp"
	"encoding/json"
	"slices"

	"sb/lib/model"
	"sb/lib/query/request"
	"sb/lib/search"
	"sb/lib/serve/envelope"
)

// The most examples that one search offers, and their room in its answer.
const (
	offeredExamples = 3
	examplesRoom    = envelope.MaxBytes / 2
)

// An example is one of the operator's, as an agent is shown it.
type example struct {
	Question  string          `json:"question"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`

	anchor     *model.Entity
	similarity float64
}

// An exampleIndex holds the examples that the policy lets agents see. The others have no say even in
// the ranking.
type exampleIndex struct {
	all       []example
	questions *search.Questions
}

func (st *state) indexExamples() *exampleIndex {
	var all []example
	var questions []string
	for _, list := range st.Model.Def.Examples {
		for _, e := range list.Items {
			if anchor, err := st.OfferExample(e); err == nil {
				all = append(all, example{Question: e.Question, Tool: request.ToolOf(e.Call), Arguments: e.Call, anchor: st.Model.Entities.Get(anchor)})
				questions = append(questions, e.Question)
			}
		}
	}
	if all == nil {
		return nil
	}
	return &exampleIndex{all, search.NewQuestions(questions)}
}

// nearest is like [search.Questions.Nearest]. A nil index has none.
func (ix *exampleIndex) nearest(question string, vector []float32, encode func(string) []float32) (found []example) {
	if ix == nil {
		return nil
	}
	for _, near := range ix.questions.Nearest(question, vector, encode, offeredExamples) {
		e := ix.all[near.Index]
		e.similarity = near.Similarity
		found = append(found, e)
	}
	return fitting(found, examplesRoom)
}

// A hit is what a search found, with the examples that are about it.
type hit struct {
	search.Hit
	examples []example
}

// withExamples gives each example to the hit that it is about, which it adds if the search passed
// over it: the question may be in words that only the example knows.
func withExamples(found []search.Hit, examples []example, hitOf func(*model.Entity) search.Hit, limit int) []hit {
	hits := make([]hit, len(found))
	for i, h := range found {
		hits[i].Hit = h
	}
	for _, e := range examples {
		about := hitOf(e.anchor)
		i := slices.IndexFunc(hits, func(h hit) bool { return h.Table == about.Table && h.Entity == about.Entity })
		if i < 0 {
			i, hits = len(hits), append(hits, hit{Hit: about})
		}
		hits[i].Score, hits[i].examples = max(hits[i].Score, e.similarity), append(hits[i].examples, e)
	}
	if examples != nil {
		slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(b.Score, a.Score) })
	}
	return hits[:min(len(hits), limit)]
}

// noteExamples points to the examples, which an agent that lists a small catalog would never find.
func (st *state) noteExamples(env *envelope.Envelope) {
	if st.examples() != nil {
		env.Notes = append(env.Notes, "The operator has written example calls. Give the user's question to find_relevant_entities for the nearest ones.")
	}
}
