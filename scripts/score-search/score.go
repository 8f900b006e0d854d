package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sb/lib/catalog"
	"sb/lib/cli/text"
)

const limit = 15

type question struct {
	Text string `json:"question"`
	// Tables are spelled schema.table, without quotes.
	Tables []string `json:"tables"`
}

// A score has, for each question, how many hits it takes to have all its
// tables: more than the limit if one is missing.
type score []int

// within returns the percentage of questions that need at most n hits.
func (s score) within(n int) float64 {
	missed := func(depth int) bool { return depth > n }
	return 100 * float64(len(slices.DeleteFunc(slices.Clone(s), missed))) / float64(len(s))
}

func scoreSet(ctx context.Context, r rig, set string, chosen []variant) ([]score, error) {
	questions, err := readQuestions(set + ".jsonl")
	if err != nil {
		return nil, err
	}
	stream, err := r.introspect(ctx, set+".sql.gz")
	if err != nil {
		return nil, err
	}
	scores := make([]score, len(chosen))
	for i, v := range chosen {
		var changed bytes.Buffer
		var names map[string]catalog.Relation
		err := catalog.Pipe(bytes.NewReader(stream), &changed, func(cat *catalog.Catalog) error {
			names = v.apply(cat)
			return nil
		})
		if err != nil {
			return nil, err
		}
		session, err := r.serve(ctx, changed.Bytes(), !v.noModel)
		if err != nil {
			return nil, err
		}
		scores[i], err = ask(ctx, session, questions, names)
		if err := errors.Join(err, session.Close()); err != nil {
			return nil, err
		}
	}
	return scores, nil
}

func readQuestions(path string) ([]question, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var questions []question
	for records := json.NewDecoder(text.NewReader(file)); records.More(); {
		var q question
		if err := records.Decode(&q); err != nil {
			return nil, fmt.Errorf("question %d: %w", len(questions)+1, err)
		}
		questions = append(questions, q)
	}
	if questions == nil {
		return nil, errors.New("there are no questions")
	}
	return questions, nil
}

// ask puts each question to the server. Names gives each labelled table's name
// in its store.
func ask(ctx context.Context, session *mcp.ClientSession, questions []question, names map[string]catalog.Relation) (score, error) {
	s := make(score, len(questions))
	for i, q := range questions {
		hits, err := findTables(ctx, session, q.Text)
		if err != nil {
			return nil, fmt.Errorf("question %d: %w", i+1, err)
		}
		for _, table := range q.Tables {
			name, ok := names[table]
			if !ok {
				return nil, fmt.Errorf("question %d: the database has no table %s", i+1, table)
			}
			at := slices.Index(hits, name.String())
			if at < 0 {
				at = limit
			}
			s[i] = max(s[i], at+1)
		}
	}
	return s, nil
}
