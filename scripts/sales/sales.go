// Package sales holds the shop that the benchmarks of queries share, and the questions that they ask of it.
package sales

import (
	_ "embed"
	"fmt"

	"go.yaml.in/yaml/v3"
)

var (
	// Definitions describes the shop to sb.
	//go:embed definitions.yaml
	Definitions string
	// MalloyModel describes it to Malloy.
	//go:embed model.malloy
	MalloyModel string

	//go:embed schema.sql
	schema string
	//go:embed cases.yaml
	cases []byte
)

// Schema returns the SQL that makes a shop with so many sales.
func Schema(rows int) string { return fmt.Sprintf("SET bench.rows = %d;\n%s", rows, schema) }

// A Question is written as the arguments of get_metric, in Malloy, and in SQL. The first SQL is the usual one.
type Question struct {
	Name, Call, Malloy string
	SQL                []string
}

// Questions returns them all.
func Questions() (questions []Question, _ error) {
	err := yaml.Unmarshal(cases, &questions)
	return questions, err
}
