package request

import (
	"slices"
	"strconv"
	"strings"
)

// Query holds the arguments of query. Its own stage is the first.
type Query struct {
	Let  []string `json:"let,omitempty"`
	From string   `json:"from,omitempty"`
	Stage
	Then []Stage `json:"then,omitempty"`
	Options
	Offset  int  `json:"offset,omitempty"`
	Explain bool `json:"explain,omitempty"`
}

// A Stage makes a result of rows: of the entities', or of those of the stage before.
type Stage struct {
	Select   []string `json:"select,omitempty"`
	Where    string   `json:"where,omitempty"`
	Having   string   `json:"having,omitempty"`
	OrderBy  []string `json:"order_by,omitempty"`
	Distinct bool     `json:"distinct,omitempty"`
	Limit    *int     `json:"limit,omitempty"`
	// GroupBy is no argument. It is read so that a refusal can show our way.
	GroupBy []string `json:"group_by,omitempty" args:"hidden"`
}

// The limits of a query, beside those of each expression.
const (
	MaxSelect  = 50  // items in a stage
	MaxColumns = 400 // once entity.* is written out
	MaxLets    = 20
	MaxThen    = 5
	MaxText    = 30_000 // bytes, in all expressions
	MaxTerms   = 20_000 // in all expressions, with all that they name written out
	MaxPaths   = 60

	DefaultRows = 100
)

// Tool implements [Call].
func (Query) Tool() string { return "query" }

// Stages returns them all, from the first.
func (r *Query) Stages() []*Stage {
	stages := []*Stage{&r.Stage}
	for i := range r.Then {
		stages = append(stages, &r.Then[i])
	}
	return stages
}

// Clone returns a copy that can be changed.
func (r Query) Clone() Query {
	r.Let, r.Then, r.Options = slices.Clone(r.Let), slices.Clone(r.Then), r.clone()
	for _, s := range r.Stages() {
		s.Select, s.OrderBy = slices.Clone(s.Select), slices.Clone(s.OrderBy)
	}
	return r
}

// A Text is one string of a query that holds expressions.
type Text struct {
	// Argument says which: "then[0].select[1]".
	Argument string
	Value    *string
}

// Texts returns all of the query's, in the order in which names are defined.
func (r *Query) Texts() []Text {
	texts := listed("let", r.Let)
	for i, s := range r.Stages() {
		at := StagePrefix(i)
		texts = slices.Concat(texts, listed(at+"select", s.Select), []Text{{at + "where", &s.Where}, {at + "having", &s.Having}},
			listed(at+"order_by", s.OrderBy), listed(at+"group_by", s.GroupBy))
	}
	return texts
}

func listed(argument string, list []string) []Text {
	texts := make([]Text, len(list))
	for i := range list {
		texts[i] = Text{Item(argument, i), &list[i]}
	}
	return texts
}

// Item names one item of an argument that is a list.
func Item(argument string, i int) string { return argument + "[" + strconv.Itoa(i) + "]" }

// StagePrefix returns what stands before the name of an argument of a stage, counted from 0.
func StagePrefix(stage int) string {
	if stage == 0 {
		return ""
	}
	return Item("then", stage-1) + "."
}

// Edit replaces part of one of the query's texts.
func (r *Query) Edit(argument string, start, end int, with string) {
	for _, t := range r.Texts() {
		if t.Argument == argument {
			*t.Value = (*t.Value)[:start] + with + (*t.Value)[end:]
		}
	}
}

// Check refuses a query that is too large, or is written as SQL would have it.
func (r Query) Check() error {
	bytes := 0
	for _, t := range r.Texts() {
		bytes += len(*t.Value)
	}
	limits := []limit{{"lets", len(r.Let), MaxLets}, {"stages in then", len(r.Then), MaxThen}, {"bytes of expressions", bytes, MaxText}, {"joins in via", len(r.Via), MaxVia}}
	if err := checkLimits(limits...); err != nil {
		return err
	}
	if r.Offset < 0 {
		return Invalid("offset cannot be negative.").MendQuery(func(r *Query) { r.Offset = 0 })
	}
	if r.Select == nil {
		return Invalid(`Say what to show, as in {"select":["order.status","count(order.*)"]}.`).See("list_entities")
	}
	for i, s := range r.Stages() {
		switch {
		case s.GroupBy != nil:
			return Invalid("There is no group_by: each item of select that is no aggregate is a group.").MendQuery(func(r *Query) { r.Stages()[i].selectGroups() })
		case s.Limit != nil && (*s.Limit < 1 || *s.Limit > MaxLimit && i == len(r.Then)):
			return Invalid("%slimit is from 1 to %d.", StagePrefix(i), MaxLimit).MendQuery(func(r *Query) { r.Stages()[i].Limit = nil })
		}
	}
	return nil
}

// selectGroups moves to select what group_by names and select does not.
func (s *Stage) selectGroups() {
	selected := strings.Join(s.Select, ",")
	missing := slices.DeleteFunc(slices.Clone(s.GroupBy), func(group string) bool {
		_, notPosition := strconv.Atoi(group)
		return notPosition == nil || strings.Contains(selected, strings.TrimSpace(group))
	})
	s.Select, s.GroupBy = append(missing, s.Select...), nil
}
