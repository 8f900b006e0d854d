package plan_test

import (
	"errors"
	"testing"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// orders returns an entity that has one customer, by a unique index, and many labels.
func orders() (order *model.Entity, toCustomer, toLabels model.Path) {
	cat, defs := new(catalog.Catalog), new(semantic.Definitions)
	for _, name := range []string{"customer", "label", "order"} {
		table := &catalog.Table{Relation: catalog.Relation{Schema: "public", Name: name}, UniqueKeys: []catalog.UniqueKey{{Columns: []string{"id"}}}}
		for _, column := range []string{"id", "parent_id", "n"} {
			table.Columns = append(table.Columns, &catalog.Column{Name: column, BaseType: "int4", Nullable: true})
		}
		cat.Tables = append(cat.Tables, table)
		defs.Entities = append(defs.Entities, &semantic.Entity{Header: semantic.Header{Name: name}, Table: table.Relation, Identity: []string{"id"}})
	}
	for _, ends := range [][2]string{{"order", "customer"}, {"label", "order"}} {
		defs.Joins = append(defs.Joins, &semantic.Join{
			Header: semantic.Header{Name: ends[0]}, Source: ends[0], Target: ends[1], On: []semantic.JoinKey{{Source: "parent_id", Target: "id"}},
		})
	}
	order = model.New(cat, defs).Entities.Get("order")
	return order, model.Path{order.Hops[0]}, model.Path{order.Hops[1]}
}

func column(s *plan.Scan, name string) *plan.Column { return s.Column(s.Entity.Table.Column(name)) }

func one(value expr.Expr) []plan.Assignment { return []plan.Assignment{plan.Assign("x", value)} }

func TestAnAggregateOverRepeatedRowsCannotBeBuilt(t *testing.T) {
	entity, toCustomer, toLabels := orders()
	order := plan.NewScan(entity, nil)
	labelled, bought := plan.Joined{Anchor: order, Rows: order}, plan.Joined{Anchor: order, Rows: order}
	label, customer := labelled.Reach(toLabels), bought.Reach(toCustomer)
	sum := one(expr.Sum.Of(column(order, "n")))
	twice := plan.NewUnion("twice", []*plan.Column{plan.NewColumn("n", expr.Bigint)}, plan.Branch{In: order}, plan.Branch{In: order})

	for name, c := range map[string]struct {
		rows             plan.Step
		anchor           plan.Anchor
		groups, measures []plan.Assignment
	}{
		"across a to-many join":                {labelled.Rows, order, nil, sum},
		"grouped by a column of the many side": {labelled.Rows, order, one(column(label, "n")), sum},
		"grouped by a key that may be NULL":    {labelled.Rows, order, one(column(label, "id")), sum},
		"beneath a filter":                     {plan.Where(labelled.Rows, expr.NotNull(column(label, "n"))), order, nil, sum},
		"a count of rows":                      {labelled.Rows, order, nil, one(expr.Count.Of())},
		"within arithmetic":                    {labelled.Rows, order, nil, one(expr.Negate.Of(sum[0].Value))},
		"a parent's value, once for each row":  {bought.Rows, customer, nil, one(expr.Sum.Of(column(customer, "n")))},
		"a cross join":                         {&plan.Join{Left: order, Right: plan.NewScan(entity, nil)}, order, nil, sum},
		"one table stacked on itself":          {twice, order, nil, sum},
		"no anchor":                            {order, nil, nil, sum},
	} {
		if _, err := plan.NewAggregate(c.rows, c.anchor, c.groups, c.measures); !errors.Is(err, plan.ErrRepeatedRows) {
			t.Errorf("%s: got %v", name, err)
		}
	}

	defer func() {
		if err, _ := recover().(error); !errors.Is(err, plan.ErrRepeatedRows) {
			t.Errorf("a rewrite could put repeated rows beneath an aggregate: %v", err)
		}
	}()
	plan.MustAggregate(order, order, nil, sum).WithInputs([]plan.Step{labelled.Rows})
}

func TestAnAggregateNamesTheIndexesThatItRestsOn(t *testing.T) {
	entity, toCustomer, toLabels := orders()
	order := plan.NewScan(entity, nil)
	joined := plan.Joined{Anchor: order, Rows: order}
	groups, sum := one(column(joined.Reach(toCustomer), "n")), one(expr.Sum.Of(column(order, "n")))

	a := plan.Measure(joined, groups, sum)
	if proof := a.Proof(); a.In() != joined.Rows || len(proof) != 1 || proof[0].Table.Name != "customer" {
		t.Errorf("a to-one join has the proof %v, over %T", proof, a.In())
	}
	joined.Reach(toLabels)
	if a := plan.Measure(joined, groups, sum); a.In() == joined.Rows || a.Proof() != nil {
		t.Errorf("a to-many join has the proof %v, over %T", a.Proof(), a.In())
	}
	if _, err := plan.NewAggregate(joined.Rows, order, groups, one(expr.Max.Of(column(order, "n")))); err != nil {
		t.Errorf("repeats do not change a maximum, and yet: %v", err)
	}
}
