// Package semantic holds what an operator defines: entities, the joins between
// them, metrics over them, and the policy on personal data. Begin with
// [Definitions].
package semantic

import (
	"errors"
	"time"

	"sb/lib/catalog"
)

// Definitions is a set of definitions. Each list is sorted by name.
type Definitions struct {
	Entities []*Entity `json:"entities,omitempty"`
	Joins    []*Join   `json:"joins,omitempty"`
	Metrics  []*Metric `json:"metrics,omitempty"`
	// Waiting lists the joins under suggested/. They are not served, and only help to explain a refusal.
	Waiting []WaitingJoin `json:"waiting_joins,omitempty"`
	// Examples have no say in any answer.
	Examples []*Examples `json:"examples,omitempty"`
	// Calendar and Policy are nil where there is none.
	Calendar *Calendar `json:"calendar,omitempty"`
	Policy   *Policy   `json:"policy,omitempty"`
}

// Header is what every entity, join and metric begins with.
type Header struct {
	Name        string    `json:"name"`
	Description string    `json:"description,omitempty"`
	Origin      Origin    `json:"origin"`
	Inference   Inference `json:"inference_method"`
}

// Origin says who wrote a definition.
type Origin string

// The origins.
const (
	Manual    Origin = "manual"
	Suggested Origin = "suggested"
	DBTImport Origin = "dbt_import"
)

// Inference says what a definition rests on.
type Inference string

// The inference methods.
const (
	ManuallyAuthored Inference = "manually_authored"
	FromConstraint   Inference = "fk_constraint"
	FromDBT          Inference = "dbt_import"
	FromLLM          Inference = "llm_suggested"
	FromQueryLog     Inference = "observed_in_query_log"
	FromNames        Inference = "name_match"
)

// IsGuess reports whether what the method gave was neither declared nor written by a person.
func (m Inference) IsGuess() bool { return m == FromLLM || m == FromQueryLog || m == FromNames }

// An Entity gives a business name to the rows of a table or view.
type Entity struct {
	Header
	Table    catalog.Relation `json:"table"`
	Identity []string         `json:"identity"`
	Group    string           `json:"group,omitempty"`
	// Filters hold wherever the entity is used. They are on its own columns.
	Filters []Filter `json:"filters,omitempty"`
	// Where is a condition that holds likewise. It may reach to-one.
	Where string `json:"where,omitempty"`
	// Time names the column that dates the entity's rows.
	Time     string   `json:"time,omitempty"`
	Synonyms []string `json:"synonyms,omitempty"`
	// Columns are in the order in which they were written.
	Columns []Column `json:"columns,omitempty"`
}

// A Column says more of one of an entity's stored columns or, with Expr, defines a
// computed one.
type Column struct {
	Name        string   `json:"name"`
	Expr        string   `json:"expr,omitempty"`
	Description string   `json:"description,omitempty"`
	Unit        string   `json:"unit,omitempty"`
	Synonyms    []string `json:"synonyms,omitempty"`
	// SplitBy lists the columns across whose values this one does not add up. It is
	// nil where nothing is said, and empty where the column is said to have none.
	SplitBy []Ref `json:"split_by,omitzero"`
	// Additive is false of a level, a rate or a copy, and nil where nothing is said.
	Additive *bool `json:"additive,omitempty"`
}

// A Join links two entities, or an entity to itself, by equal columns.
type Join struct {
	Header
	Source      string      `json:"source_entity"`
	Target      string      `json:"target_entity"`
	On          []JoinKey   `json:"on"`
	Cardinality Cardinality `json:"cardinality,omitempty"`
	// Default settles a tie between paths.
	Default bool `json:"default,omitempty"`
	// Where is what else a pair of rows must pass.
	Where string `json:"where,omitempty"`
	// Reverse names the way from target to source.
	Reverse string `json:"reverse,omitempty"`
}

// A WaitingJoin is a join that the operator has yet to accept or turn down.
type WaitingJoin struct {
	Name   string `json:"name"`
	Source string `json:"source_entity"`
	Target string `json:"target_entity"`
}

// A JoinKey pairs a column of the source entity with one of the target.
type JoinKey struct {
	Source string `json:"source"`
	Target string `json:"target"`
}

// Cardinality is what the operator says of a join, read from source to target.
// It guides the choice of a path; only an index proves it. It may be empty.
type Cardinality string

// The cardinalities.
const (
	OneToOne   Cardinality = "one_to_one"
	OneToMany  Cardinality = "one_to_many"
	ManyToOne  Cardinality = "many_to_one"
	ManyToMany Cardinality = "many_to_many"
)

// A Calendar gives the defaults for time. Each field may be zero.
type Calendar struct {
	// TimeZone and StoredTimeZone are UTC or an Area/City. The second is the zone in
	// which timestamps that have none were written.
	TimeZone       string `json:"time_zone,omitempty"`
	StoredTimeZone string `json:"stored_time_zone,omitempty"`
	// WeekStart is a day's name in lower case.
	WeekStart       string     `json:"week_start,omitempty"`
	FiscalYearStart time.Month `json:"fiscal_year_start,omitempty"`
}

// A Ref names a column through an entity, or through a join for one role of an
// entity: invoice.status.
type Ref struct {
	Owner  string `json:"owner"`
	Column string `json:"column"`
}

// ParseRef reads owner.column, either part of which may be in double quotes.
func ParseRef(s string) (Ref, error) {
	parts, err := catalog.SplitName(s)
	if err != nil {
		return Ref{}, err
	}
	if len(parts) != 2 {
		return Ref{}, errors.New("a column is named as entity.column")
	}
	return Ref{parts[0], parts[1]}, nil
}

// String leaves out an owner that is empty, as in a formula that names no entity.
func (r Ref) String() string {
	if r.Owner == "" {
		return catalog.Spell(r.Column)
	}
	return catalog.Spell(r.Owner) + "." + catalog.Spell(r.Column)
}
