package query

import (
	"regexp"
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/bind"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
)

// Mask returns a request for the audit log, with no value that stands beside a column whose
// values may not be shown, or beside a name that is not known. With no compiler it masks all.
func (c *Compiler) Mask(call request.Call) request.Call {
	m := &masker{Compiler: c, shown: map[string]bool{}}
	switch req := call.(type) {
	case request.Query:
		req = req.Clone()
		if c != nil {
			m.owner = c.Model.Entities.Get(req.From)
		}
		for _, t := range req.Texts() {
			*t.Value = m.argument(t)
		}
		return req
	case request.GetMetric:
		tooMany := len(req.Filters) > request.MaxFilters // which are refused, and not worth resolving
		req = req.Mask(func(column string) bool { return c != nil && !tooMany && c.Shows(column) })
		for i, f := range req.Formulas {
			req.Formulas[i].Formula = m.argument(request.Text{Value: &f.Formula})
			m.shown[strings.ToLower(f.Name)] = req.Formulas[i].Formula == f.Formula
		}
		return req
	}
	return call
}

// MaskDefinition is like [Compiler.Mask], for an expression in a definition, which an agent is
// to be shown. The entity owns its bare names, and may be nil.
func (c *Compiler) MaskDefinition(owner *model.Entity, text string) string {
	if text == "" {
		return ""
	}
	return (&masker{Compiler: c, owner: owner, shown: map[string]bool{}}).argument(request.Text{Value: &text})
}

// A masker goes by the text alone, since most of what is refused cannot be bound.
type masker struct {
	*Compiler
	owner *model.Entity
	// shown says, of each name that the request has defined so far, whether its values may be shown.
	shown map[string]bool
	// aliases has an item for each exists so far, within which names may mean other rows.
	aliases []string
	// hidden lists the places to mask in the text at hand, and read counts the bytes so far.
	hidden []syntax.Span
	read   int
}

// anyValue finds what may be a value in a text that cannot be parsed.
var anyValue = regexp.MustCompile(`(?s)'[^']*('|$)|"[^"]*("|$)|[^\s(),]*[\d@][^\s(),]*`)

func (m *masker) argument(t request.Text) string {
	text := *t.Value
	m.hidden, m.read = nil, m.read+len(text)
	items, err := parseAny(t)
	if err != nil || m.Compiler == nil || m.read > request.MaxText {
		return anyValue.ReplaceAllString(text, "'"+request.Masked+"'")
	}
	for _, it := range items {
		shows := m.visit(it.X)
		if name := strings.ToLower(it.Alias); name != "" {
			earlier, known := m.shown[name]
			m.shown[name] = shows && (earlier || !known)
		}
	}
	slices.SortFunc(m.hidden, func(a, b syntax.Span) int { return b.Start - a.Start })
	for _, place := range slices.Compact(m.hidden) {
		text = text[:place.Start] + "'" + request.Masked + "'" + text[place.End:]
	}
	return text
}

// parseAny reads the expressions in any argument, each with the name that it defines.
func parseAny(t request.Text) (items []syntax.Item, err error) {
	switch {
	case strings.HasPrefix(t.Argument, "let"):
		let, err := syntax.ParseLet(*t.Value)
		if err != nil {
			return nil, err
		}
		return []syntax.Item{{X: let.X, Alias: let.Name.Parts[len(let.Name.Parts)-1]}}, nil
	case strings.Contains(t.Argument, "order_by"):
		orders, err := syntax.ParseOrders(*t.Value)
		for _, o := range orders {
			items = append(items, syntax.Item{X: o.X})
		}
		return items, err
	}
	return syntax.ParseItems(*t.Value)
}

// visit marks what to mask in a tree, and reports whether all its names may be shown. The parts of
// a condition are judged each alone.
func (m *masker) visit(n syntax.Node) (shows bool) {
	if name, ok := n.(*syntax.Name); ok {
		shows = name.Star || syntax.Keyword(n) != "" || m.shows(name)
		if !shows && name.Quoted && len(name.Parts) == 1 { // it may be a value in the wrong quotes
			m.hidden = append(m.hidden, name.Span)
		}
		return shows
	}
	exists, isExists := n.(*syntax.Exists)
	if isExists {
		m.aliases = append(m.aliases, strings.ToLower(exists.Alias))
	}
	shows = true
	for _, operand := range n.Operands() {
		shows = m.visit(operand) && shows
	}
	call, isCall := n.(*syntax.Call)
	if shows || isExists || isCall && slices.Contains([]string{syntax.And, syntax.Or, syntax.Not}, call.Func) {
		return shows
	}
	if isCall && call.Func == "count" { // which shows none of the values
		return true
	}
	for node := range syntax.Walk(n) {
		if l, ok := node.(*syntax.Literal); ok && l.End > l.Start {
			m.hidden = append(m.hidden, l.Span)
		}
	}
	return false
}

// shows reports whether a name is known, and no column that it could stand for is guarded.
func (m *masker) shows(name *syntax.Name) bool {
	column, rows := name.Parts[len(name.Parts)-1], model.RowsOf(name)
	shown, known := m.shown[strings.ToLower(column)]
	if known && !shown {
		return false
	}
	entities := m.Model.Entities.All
	if len(rows) == 0 {
		isUnit := slices.Contains(semantic.AllGrains, semantic.Grain(strings.TrimSuffix(column, "s")))
		known = known || isUnit || column == bind.TimeKey || m.Model.Metrics.Get(column) != nil
		if m.owner != nil && m.aliases == nil && (model.Scope{}).HasColumn(m.owner, column) {
			entities = []*model.Entity{m.owner}
		}
	} else if e := m.Model.EntityOfRows(rows[len(rows)-1]); e != nil && !slices.Contains(m.aliases, strings.ToLower(e.Name)) {
		entities = []*model.Entity{e}
	}
	for _, e := range entities {
		if (model.Scope{}).HasColumn(e, column) {
			if !m.Guard.Shows(e.Field(e.Column(column))) {
				return false
			}
			known = true
		}
	}
	return known
}
