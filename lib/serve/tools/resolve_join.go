package tools

import (
	"cmp"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/query/sql"
	"sb/lib/serve/envelope"
)

type resolveJoinArgs struct {
	A    string `json:"entity_a"`
	B    string `json:"entity_b"`
	Name string `json:"name,omitempty"`
}

type joinInfo struct {
	joinHead
	// On is empty for a bridge, whose keys are those of its two joins.
	On []keyPair `json:"on"`
	// SQL is null unless equal stored columns are all that the join asks for.
	SQL    envelope.OrNull[string] `json:"sql_skeleton"`
	Tokens int                     `json:"token_estimate"`
}

type keyPair struct {
	Source string `json:"source_column"`
	Target string `json:"target_column"`
	// Each of these is set if its column is computed.
	SourceExpression string `json:"source_expression,omitempty"`
	TargetExpression string `json:"target_expression,omitempty"`
}

func resolveJoin(c *call, args resolveJoinArgs) (envelope.Envelope, error) {
	a, err := c.entity("entity_a", args.A)
	if err != nil {
		return envelope.Envelope{}, err
	}
	b, err := c.entity("entity_b", args.B)
	if err != nil {
		return envelope.Envelope{}, err
	}

	d := &joinInfo{On: []keyPair{}}
	var path model.Path
	if bridge := c.Model.Bridges.Get(args.Name); bridge != nil && bridges(bridge, a, b) {
		d.joinHead, path = summarizeBridge(bridge), bridge.Path
	} else {
		j, err := joinBetween(a, b, args.Name)
		if err != nil {
			return envelope.Envelope{}, err
		}
		d.joinHead, path = c.summarizeJoin(j), model.Path{j.Forward}
		for _, k := range j.Forward.Keys {
			d.On = append(d.On, keyPair{k.From.Name, k.To.Name, c.computation(j.Forward.From, k.From), c.computation(j.Forward.To, k.To)})
		}
	}
	var clauses []string
	for _, h := range path {
		if err := h.Join.Broken(); err != nil || len(h.Keys) == 0 {
			return envelope.Envelope{}, drifted(cmp.Or(err, h.To.Broken(), h.From.Broken()))
		}
		clauses = append(clauses, joinClause(h))
	}
	env := success(d, "describe_entity")
	env.Trust(d.Inference)
	if slices.ContainsFunc(path, func(h *model.Hop) bool { return h.Where != nil || hasComputedKey(h) }) {
		env.Notes = append(env.Notes, "There is no sql_skeleton, since a join here has a where or a computed key. Every call that takes the join applies those.")
	} else {
		d.SQL = envelope.Some(strings.Join(clauses, "\n"))
	}
	d.On = firstFew(&env, d.On, 3*sideRoom, "keys")
	d.Tokens = tokens(d)
	return env, nil
}

// computation returns the expression of one of an entity's columns, or "" if it is stored or redacted.
func (st *state) computation(e *model.Entity, c *catalog.Column) string {
	if f := e.Field(c); f.Computed != nil && st.allows(f, policy.Describe) {
		return st.expression(e, f.Computed.Def.Expr)
	}
	return ""
}

func hasComputedKey(h *model.Hop) bool {
	return slices.ContainsFunc(h.Keys, func(k model.KeyPair) bool {
		return h.From.Field(k.From).Computed != nil || h.To.Field(k.To).Computed != nil
	})
}

func bridges(bridge *model.Bridge, a, b *model.Entity) bool {
	from, to := bridge.Path[0].From, bridge.Path[1].To
	return from == a && to == b || from == b && to == a
}

func joinBetween(a, b *model.Entity, name string) (*model.Join, error) {
	var joins []*model.Join
	var names []string
	for _, h := range a.Hops {
		if h.To == b {
			joins, names = append(joins, h.Join), append(names, h.Join.Name)
		}
	}
	isNamed := func(j *model.Join) bool {
		return strings.EqualFold(j.Name, name) || name != "" && strings.EqualFold(j.Def.Reverse, name)
	}
	if i := slices.IndexFunc(joins, isNamed); i >= 0 {
		return joins[i], nil
	}
	var err *envelope.Error
	switch choices := strings.Join(names, ", "); {
	case len(joins) == 0:
		err = envelope.Errorf(envelope.NoCanonicalJoin, "No join leads straight from %s to %s. A call finds longer paths by itself.", a.Name, b.Name)
		if a.Table == b.Table {
			return nil, err.Try("list_joins", envelope.NoArgs{})
		}
		return nil, err.Try("suggest_joins", suggestJoinsArgs{Tables: []string{a.Table.String(), b.Table.String()}})
	case name == "" && len(joins) == 1:
		return joins[0], nil
	case name == "":
		err = envelope.Errorf(envelope.AmbiguousJoin, "Several joins link %s and %s: %s. Choose one with name.", a.Name, b.Name, choices)
	case len(joins) == 1:
		err = envelope.Errorf(envelope.JoinNameMismatch, "The join between %s and %s is %s, not %.80q.", a.Name, b.Name, choices, name)
	default:
		err = envelope.Errorf(envelope.UnknownJoinName, "None of the joins between %s and %s is %.80q. They are %s.", a.Name, b.Name, name, choices)
	}
	return nil, err.Near(names...).Try("resolve_join", resolveJoinArgs{a.Name, b.Name, names[0]})
}

func joinClause(h *model.Hop) string {
	from, to := sql.Ident(h.From.Name), sql.Ident(h.To.Name)
	if h.From == h.To {
		to = sql.Ident(h.Join.Name)
	}
	tests := make([]string, len(h.Keys))
	for i, k := range h.Keys {
		tests[i] = sql.KeyEquality(k, from, to)
	}
	return "JOIN " + sql.Table(h.To.Table.Relation) + " AS " + to + " ON " + strings.Join(tests, " AND ")
}
