package bind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
	"sb/lib/serve/envelope"
)

// This file reads the arguments of query into a statement.

func (b Binder) newStatement(options request.Options, offset, defaultLimit int) (*statement, error) {
	cal, err := readCalendar(options, b.Model.Calendar.Clock)
	if err != nil {
		return nil, err
	}
	cursor := request.Cursor{Offset: offset}
	if options.Cursor != "" {
		if cursor, err = request.ParseCursor(options.Cursor); err != nil {
			return nil, err
		}
	}
	scope := model.Scope{Model: b.Model, Clock: cal.Clock, Reads: new(model.Reads)}
	return &statement{options: options, calendar: cal, scope: scope, cursor: cursor, defaultLimit: defaultLimit}, nil
}

func (b Binder) readQuery(req request.Query) (*statement, error) {
	if b.Guard.DeclaredOnly {
		return nil, request.Errorf(envelope.UnknownName, "The operator allows only declared metrics, so there is no tool query. Use get_metric.")
	}
	if err := req.Check(); err != nil {
		return nil, err
	}
	st, err := b.newStatement(req.Options, req.Offset, request.DefaultRows)
	if err != nil {
		return nil, err
	}
	for i, stage := range req.Stages() {
		read, err := readStage(request.StagePrefix(i), stage)
		if err != nil {
			return nil, err
		}
		st.stages = append(st.stages, read)
	}
	for _, read := range []func() error{
		st.readVia, func() error { return st.readFrom(req.From) }, func() error { return st.readLets(req.Let) }, st.inferFrom,
		func() error { return st.expandStars(b.Guard) },
	} {
		if err := read(); err != nil {
			return nil, err
		}
	}
	return st, nil
}

func readStage(prefix string, s *request.Stage) (*clauses, error) {
	c := &clauses{distinct: s.Distinct, limit: valueOf(s.Limit)}
	selected := s.Select
	if selected == nil {
		selected = []string{"*"}
	}
	for i, text := range selected {
		from := source{request.Item(prefix+"select", i), text}
		items, err := syntax.ParseItems(text)
		if err != nil {
			return nil, from.fault(err)
		}
		for _, it := range items {
			c.items = append(c.items, &item{phrase: phrase{from, it.X}, name: it.Alias, isNamed: it.Alias != ""})
		}
	}
	for i, text := range s.OrderBy {
		from := source{request.Item(prefix+"order_by", i), text}
		orders, err := syntax.ParseOrders(text)
		if err != nil {
			return nil, from.fault(err)
		}
		for _, o := range orders {
			c.order = append(c.order, ordering{phrase{from, o.X}, o.Descending, o.NullsFirst})
		}
	}
	if n := max(len(c.items), len(c.order)); n > request.MaxSelect {
		return nil, request.TooMany("items in select or in order_by", n, request.MaxSelect)
	}
	var whereErr, havingErr error
	c.where, whereErr = readCondition(source{prefix + "where", s.Where})
	c.having, havingErr = readCondition(source{prefix + "having", s.Having})
	return c, cmp.Or(whereErr, havingErr)
}

func readCondition(from source) ([]condition, error) {
	if strings.TrimSpace(from.text) == "" {
		return nil, nil
	}
	tree, err := syntax.Parse(from.text)
	if err != nil {
		return nil, from.fault(err)
	}
	return []condition{{phrase: phrase{from, tree}}}, nil
}

func (st *statement) readFrom(name string) error {
	if name = strings.TrimSpace(name); name == "" {
		return nil
	}
	entities := &st.scope.Model.Entities
	if st.from = cmp.Or(entities.Get(name), entities.Get(strings.Trim(name, `"`))); st.from != nil {
		st.scope.Owner = st.from
		return Drift(st.from.Broken())
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(" \t\n,\"", r) })
	first := append(words, "")[0]
	first = first[strings.LastIndex(first, ".")+1:] // past any schema
	unknown := st.scope.Model.UnknownEntity(first)
	err := request.Errorf(envelope.UnknownName, "In from: %v.", unknown).Like(unknown.Near...).See("list_entities")
	if len(words) > 1 {
		err = request.Invalid("from is one entity, with no alias and no JOIN. Name a column of any related entity, as customer.country, and the join is found.").See("list_entities")
	}
	if meant := cmp.Or(entities.Get(first), entities.Get(append(unknown.Near, "")[0])); meant != nil {
		err.MendQuery(func(r *request.Query) { r.From = meant.Name })
	}
	return err
}

func (st *statement) readLets(texts []string) error {
	for i, text := range texts {
		from := source{request.Item("let", i), text}
		let, err := syntax.ParseLet(text)
		if err == nil {
			err = st.bindLet(from, let)
		}
		if err != nil {
			return from.fault(err)
		}
	}
	return nil
}

func (st *statement) bindLet(from source, let syntax.Let) error {
	parts, e := let.Name.Parts, st.from
	if len(parts) == 2 {
		if e = st.scope.Model.Entities.Get(parts[0]); e == nil {
			return syntax.At(let.Name, st.scope.Model.UnknownEntity(parts[0]))
		}
	}
	if e == nil || len(parts) > 2 || len(parts[len(parts)-1]) > request.MaxName {
		return syntax.At(let.Name, errors.New("write entity.name = expression, with a name of at most 63 bytes"))
	}
	scope := st.scope
	scope.Argument = from.argument
	column, err := scope.Let(e, parts[len(parts)-1], let.X)
	if err == nil {
		err = st.scope.Model.CheckRollups(column.Value)
	}
	if err != nil {
		return syntax.At(let.X, err)
	}
	st.scope.Lets = append(st.scope.Lets, column)
	return nil
}

// expandStars writes out each entity.* in the first stage as the columns that may be shown.
func (st *statement) expandStars(guard *policy.Guard) error {
	var items []*item
	for _, it := range st.stages[0].items {
		star, ok := it.tree.(*syntax.Name)
		if !ok || !star.Star {
			items = append(items, it)
			continue
		}
		rows := *star
		if rows.Parts == nil {
			rows.Parts = []string{st.scope.Owner.Name}
		}
		_, place, err := st.scope.Root(&rows)
		if err == nil {
			err = place.Entity.Broken()
		}
		if err == nil && it.isNamed {
			err = fmt.Errorf("%s is several columns, and takes no name", star)
		}
		if err != nil {
			return it.fault(syntax.At(star, err))
		}
		columns := place.Entity.AllColumns()
		shown := slices.DeleteFunc(slices.Clone(columns), func(c *catalog.Column) bool { return !guard.Shows(place.Entity.Field(c)) })
		if len(shown) == 0 {
			shown = columns[:min(len(columns), 1)] // which the policy refuses, with its reason
		}
		for _, c := range shown {
			name := &syntax.Name{Parts: append(slices.Clip(rows.Parts), c.Name), Quoted: true}
			items = append(items, &item{phrase: phrase{source{argument: it.argument}, name}})
		}
		st.omitted += len(columns) - len(shown)
	}
	if len(items) > request.MaxColumns {
		return request.TooMany("columns", len(items), request.MaxColumns)
	}
	st.stages[0].items = items
	return nil
}

// written returns a phrase as the request has it.
func (p phrase) written() string {
	if name, ok := p.tree.(*syntax.Name); ok {
		return name.String()
	}
	place := p.tree.Place()
	return strings.Join(strings.Fields(p.text[place.Start:place.End]), " ")
}
