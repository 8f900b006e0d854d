package search_test

import (
	"fmt"
	"slices"
	"testing"

	"sb/lib/search"
	"sb/lib/search/embed"
	"sb/lib/test/sbtest"
)

var worked = []string{
	"How much was paid in each month of 2025?",
	"How long do customers take to pay, by region?",
	"What are our receivables, by plan?",
	"How many customers have churned?",
}

func wantNearest(t *testing.T, encode func(string) []float32, best map[string]int) {
	t.Helper()
	questions := search.NewQuestions(worked)
	for question, want := range best {
		var vector []float32
		if encode != nil {
			vector = encode(question)
		}
		got := append(questions.Nearest(question, vector, encode, 3), search.Near{Index: -1})
		if got[0].Index != want {
			t.Errorf("%s: got %v, want %d first", question, got, want)
		}
	}
}

func TestNearestQuestionByKeywords(t *testing.T) {
	wantNearest(t, nil, map[string]int{"customer churn": 3, "receivable": 2, "monthly amounts paid in 2025": 0, "tickets that are still open": -1, "": -1})
}

func TestNearestQuestionByMeaning(t *testing.T) {
	encoder := sbtest.Must(embed.Load(sbtest.Model(t)))
	wantNearest(t, encoder.Question, map[string]int{
		"What is our churn?": 3, "average payment delay per region": 1, "monthly payments last year": 0, "Which API keys were revoked?": -1,
	})
}

func BenchmarkNearestQuestion(b *testing.B) {
	texts := slices.Repeat(worked, 250)
	for i := range texts {
		texts[i] += fmt.Sprint(" in area ", i)
	}
	questions := search.NewQuestions(texts)
	for b.Loop() {
		questions.Nearest("How many customers churned in each region?", nil, nil, 3)
	}
}
