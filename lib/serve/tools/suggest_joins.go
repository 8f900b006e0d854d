package tools

import (
	"cmp"
	"iter"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/graph"
	"sb/lib/model/semantic"
	"sb/lib/serve/envelope"
)

type suggestJoinsArgs struct {
	Tables  []string `json:"tables"`
	MaxHops *int     `json:"max_hops,omitempty"`
}

type suggestedJoins struct {
	Paths       []joinPath  `json:"paths"`
	Unreachable [][2]string `json:"unreachable_pairs"`
	Tokens      int         `json:"token_estimate"`
}

type joinPath struct {
	Start      string     `json:"start_qualified_name"`
	End        string     `json:"end_qualified_name"`
	Hops       int        `json:"hops"`
	Edges      []joinEdge `json:"edges"`
	Confidence float64    `json:"confidence"`
	// SharedParent is a table that the path climbs to, and comes down from again.
	SharedParent string `json:"shared_parent,omitempty"`
	Tokens       int    `json:"token_estimate"`
}

type joinEdge struct {
	Name         string   `json:"fk_name"`
	Left         string   `json:"left_qualified_name"`
	LeftColumns  []string `json:"left_columns"`
	Right        string   `json:"right_qualified_name"`
	RightColumns []string `json:"right_columns"`
	Confidence   float64  `json:"confidence"`
	Via          string   `json:"via"`
	// Where is what else a defined join asks of a pair of rows.
	Where string `json:"where,omitempty"`
}

const (
	defaultHops   = 6
	maxJoinTables = 12
)

func suggestJoins(c *call, a suggestJoinsArgs) (envelope.Envelope, error) {
	tables, err := c.tablesToJoin(a.Tables)
	if err != nil {
		return envelope.Envelope{}, err
	}
	hops := defaultHops
	if a.MaxHops != nil {
		hops = *a.MaxHops
		if hops <= 0 {
			return envelope.Envelope{}, invalid("max_hops is 1 or more.").Try("suggest_joins", suggestJoinsArgs{Tables: a.Tables})
		}
	}

	d := &suggestedJoins{Unreachable: [][2]string{}}
	for i, start := range tables[:len(tables)-1] {
		paths := c.explore(start, tables[i+1:], hops)
		for _, end := range tables[i+1:] {
			if paths[end] != nil {
				d.Paths = append(d.Paths, c.describePath(paths[end]))
			} else {
				a, b := start.String(), end.String()
				d.Unreachable = append(d.Unreachable, [2]string{min(a, b), max(a, b)})
			}
		}
	}
	slices.SortFunc(d.Paths, func(a, b joinPath) int {
		return cmp.Or(cmp.Compare(a.Hops, b.Hops), cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	slices.SortFunc(d.Unreachable, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })

	env, found := success(d, "describe_table"), len(d.Paths)+len(d.Unreachable)
	env.Trust(semantic.FromConstraint)
	if slices.ContainsFunc(d.Paths, func(p joinPath) bool { return p.SharedParent != "" }) {
		env.Notes = append(env.Notes, "A path with a shared_parent pairs up all rows that have the same parent, which is rarely what is meant.")
	}
	d.Unreachable = firstFew(&env, d.Unreachable, 2*sideRoom, "unreachable pairs")
	d.Paths = firstFew(&env, d.Paths, envelope.MaxBytes-2*envelopeRoom-len(envelope.Marshal(d.Unreachable)), "paths")
	if len(d.Paths)+len(d.Unreachable) < found {
		env.Status = envelope.Partial
	}
	d.Tokens = tokens(d)
	return env, nil
}

func (st *state) tablesToJoin(names []string) ([]*catalog.Table, error) {
	if len(names) > maxJoinTables {
		return nil, invalid("tables has at most %d names.", maxJoinTables).Try("suggest_joins", suggestJoinsArgs{Tables: names[:maxJoinTables]})
	}
	var tables []*catalog.Table
	for _, name := range names {
		t, err := st.table(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(tables, t) {
			tables = append(tables, t)
		}
	}
	switch len(tables) {
	case 0:
		return nil, invalid("Give tables: two or more names, as schema.table.")
	case 1:
		return nil, envelope.Errorf(envelope.MalformedName, "tables needs two or more different tables.").
			Try("find_relevant_tables", searchArgs{Query: tables[0].Name})
	}
	return tables, nil
}

// explore returns the shortest path of links from start to each of the ends that lies
// within that many hops.
func (st *state) explore(start *catalog.Table, ends []*catalog.Table, hops int) map[*catalog.Table][]link {
	paths := map[*catalog.Table][]link{}
	for v := range graph.Walk(start, func(v *graph.Visit[*catalog.Table, link]) iter.Seq2[link, *catalog.Table] {
		return graph.Edges(st.links()[v.Node], func(l link) (*catalog.Table, bool) { return l.to, v.Depth < hops })
	}) {
		if slices.Contains(ends, v.Node) {
			paths[v.Node] = v.Path()
		}
		if len(paths) == len(ends) {
			break
		}
	}
	return paths
}

func (st *state) describePath(path []link) joinPath {
	p := joinPath{Start: path[0].from.String(), End: path[len(path)-1].to.String(), Hops: len(path), Confidence: 1}
	for i, l := range path {
		edge := joinEdge{l.name, l.from.String(), l.fromColumns, l.to.String(), l.toColumns, 1, "foreign_key", ""}
		if l.join != nil {
			edge.Via, edge.Where = "defined_join", st.expression(nil, l.join.Def.Where)
		}
		if i > 0 && l.incoming && !path[i-1].incoming && path[i-1].join == nil && p.SharedParent == "" {
			p.SharedParent = edge.Left
		}
		p.Edges = append(p.Edges, edge)
	}
	p.Tokens = tokens(p)
	return p
}
