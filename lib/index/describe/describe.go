// Package describe has a model describe the tables and columns of a catalog.
// [Tables] is the whole of it.
package describe

import (
	"context"
	_ "embed"
	"errors"
	"slices"

	"sb/lib/catalog"
	"sb/lib/draft/llm"
	"sb/lib/policy"
)

var (
	//go:embed instructions.txt
	instructions string
	//go:embed answer.schema.json
	schema string
)

// The likely lengths of the descriptions, in tokens.
const tableTokens, columnTokens = 80, 35

type answer struct {
	Description string `json:"description"`
	Columns     []struct {
		Name        string `json:"name"`
		Description string `json:"description"`
	} `json:"columns"`
}

// Check implements [llm.Answer].
func (a answer) Check() error {
	if llm.Prose(a.Description) == "" {
		return errors.New("the description is empty, too long, or holds what a description may not")
	}
	return nil
}

// A job is a table whose metadata is not what it was described from.
type job struct {
	table *catalog.Table
	parts []llm.Table
	hash  string
}

// Tables describes each table of cat that has no current description there or
// in earlier, which may be nil. It returns how many descriptions of columns it
// had to discard. After [llm.ErrUnfinished], each table is either described or
// as it was.
func Tables(ctx context.Context, client *llm.Client, cat, earlier *catalog.Catalog, guard *policy.Guard) (discarded int, err error) {
	if err := llm.RequireTags(cat); err != nil {
		return 0, err
	}
	var jobs []job
	var questions []llm.Question
	for _, t := range cat.Tables {
		j := job{table: t, parts: llm.Outline(t, guard)}
		asked := j.questions()
		j.hash = client.Hash(asked...)
		if j.parts != nil && t.DescribedFrom != j.hash && !j.reuse(earlier) {
			jobs, questions = append(jobs, j), append(questions, asked...)
		}
	}
	answers, err := llm.Ask[answer](ctx, client, llm.Task{Instructions: instructions, Schema: schema}, questions)
	for _, j := range jobs {
		if own := answers[:len(j.parts)]; !slices.Contains(own, nil) {
			discarded += j.apply(own)
		}
		answers = answers[len(j.parts):]
	}
	return discarded, err
}

func (j job) questions() []llm.Question {
	var questions []llm.Question
	for _, part := range j.parts {
		questions = append(questions, llm.Question{About: part.Name, Data: part, Tokens: tableTokens + columnTokens*int64(len(part.Columns))})
	}
	return questions
}

// reuse copies the table's descriptions from a catalog, if they are current.
func (j job) reuse(earlier *catalog.Catalog) bool {
	if earlier == nil {
		return false
	}
	was := earlier.Table(j.table.Relation)
	if was == nil || was.DescribedFrom != j.hash {
		return false
	}
	j.replaceDescriptions(was.Description)
	for _, old := range was.Columns {
		if c := j.table.Column(old.Name); c != nil {
			c.Description = old.Description
		}
	}
	return true
}

func (j job) apply(answers []*answer) (discarded int) {
	j.replaceDescriptions(llm.Prose(answers[0].Description))
	for i, a := range answers {
		for _, c := range a.Columns {
			asked := slices.ContainsFunc(j.parts[i].Columns, func(sent llm.Column) bool { return sent.Name == c.Name })
			if prose := llm.Prose(c.Description); asked && prose != "" {
				j.table.Column(c.Name).Description = prose
			} else {
				discarded++
			}
		}
	}
	return discarded
}

// replaceDescriptions replaces all that was said of the table with its own description.
func (j job) replaceDescriptions(description string) {
	j.table.Description, j.table.DescribedFrom = description, j.hash
	for _, c := range j.table.Columns {
		c.Description = ""
	}
}
