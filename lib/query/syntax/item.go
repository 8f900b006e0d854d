package syntax

// An Item is an expression in a select list.
type Item struct {
	X Node
	// Alias is the name after "as", or "".
	Alias string
}

// ParseItems reads expressions with commas between them. Each may be given a name.
func ParseItems(text string) ([]Item, error) {
	return parse(newParser(text), func(p *parser) []Item { return separated(p, p.item) })
}

func (p *parser) item() Item {
	item := Item{X: p.expression()}
	explicit := p.keywords("as")
	if ahead := p.scanner; !explicit && (ahead.keywords("asc") || ahead.keywords("desc") || ahead.keywords("from")) {
		return item
	}
	item.Alias, _ = p.identifier()
	if explicit && item.Alias == "" {
		p.expected("a name")
	}
	return item
}

// ParseOrders reads the keys of a sort, with commas between them.
func ParseOrders(text string) ([]Order, error) { return parse(newParser(text), (*parser).orders) }

func (p *parser) orders() []Order { return separated(p, p.order) }

func (p *parser) order() Order {
	o := Order{X: p.nested(p.expression)}
	o.Descending = !p.keywords("asc") && p.keywords("desc")
	o.NullsFirst = !p.keywords("nulls", "last") && p.keywords("nulls", "first")
	return o
}

// A Let defines a column: customer.spend = sum(order.total).
type Let struct {
	Name *Name
	X    Node
}

// ParseLet reads a let.
func ParseLet(text string) (Let, error) {
	return parse(newParser(text), func(p *parser) Let {
		name := p.name()
		if name.Star || p.sign("=") == "" {
			p.fail("write entity.name = expression")
		}
		return Let{name, p.expression()}
	})
}

// separated reads one thing or more, with commas between.
func separated[T any](p *parser, read func() T) []T {
	list := []T{read()}
	for p.sign(",") != "" {
		list = append(list, read())
	}
	return list
}
