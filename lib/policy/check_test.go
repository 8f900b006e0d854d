package policy_test

import (
	"errors"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
	"sb/lib/query/sql"
)

// A staff is a scan of a table that has one column of each sensitivity, named for it.
type staff struct {
	*plan.Scan
	model *model.Model
}

func newStaff() staff {
	table := &catalog.Table{Relation: catalog.Relation{Schema: "public", Name: "staff"}}
	for _, s := range []catalog.Sensitivity{catalog.Public, catalog.Confidential, catalog.PII} {
		table.Columns = append(table.Columns, &catalog.Column{Name: string(s), BaseType: "text", Tag: catalog.Tag{Sensitivity: s}})
	}
	m := model.New(&catalog.Catalog{Tables: []*catalog.Table{table}}, &semantic.Definitions{
		Entities: []*semantic.Entity{{Header: semantic.Header{Name: "staff"}, Table: table.Relation, Identity: []string{"public"}}},
	})
	return staff{plan.NewScan(m.Entities.All[0], nil), m}
}

func (s staff) column(name string) *plan.Column { return s.Column(s.Entity.Table.Column(name)) }

func (s staff) check(rows plan.Step, shown ...*plan.Column) (policy.Checked, error) {
	return policy.NewGuard(s.model.Catalog, policy.Rules{}).Check(s.model, plan.Query{In: rows, Columns: plan.Carry(shown...)})
}

func wantDenied(t *testing.T, err error, why string) {
	t.Helper()
	if denial, ok := errors.AsType[*policy.Denial](err); !ok || !strings.Contains(denial.Message, why) {
		t.Errorf("got %v, want a denial with %q", err, why)
	}
}

// A novelStep and a novelLeaf are what someone might add, and forget to tell the policy of.
type (
	novelStep struct{ plan.Step }
	novelLeaf struct{ expr.Expr }
)

func TestAStepThatThePolicyDoesNotKnowIsDenied(t *testing.T) {
	s := newStaff()
	open := s.column("public")
	if _, err := s.check(s.Scan, open); err != nil {
		t.Fatalf("the plan is denied even without the step: %v", err)
	}
	for _, rows := range []plan.Step{
		novelStep{s.Scan},
		plan.Where(novelStep{s.Scan}, expr.NotNull(open)),
		&plan.Merge{Parts: []plan.Part{{In: plan.MustAggregate(novelStep{s.Scan}, nil, nil, nil)}}},
		plan.Where(s.Scan, expr.NotNull(novelLeaf{open})),
	} {
		_, err := s.check(rows)
		wantDenied(t, err, "has no rule for policy_test.novel")
	}
}

func TestEveryWayOutOfAPlanIsChecked(t *testing.T) {
	s := newStaff()
	name, other := s.column("pii"), plan.NewScan(s.Entity, nil)
	copied := plan.Assign("copy", expr.Lower.Of(name))
	for why, rows := range map[string]plan.Step{
		"shown":             &plan.Project{In: s.Scan, Columns: []plan.Assignment{copied}},
		"shown,":            plan.NewUnion("u", []*plan.Column{copied.Column}, plan.Branch{In: s.Scan, Values: plan.Exprs(name)}),
		"grouped by":        plan.MustAggregate(s.Scan, nil, plan.Carry(name), nil),
		"returned as a min": plan.MustAggregate(s.Scan, nil, nil, []plan.Assignment{plan.Assign("m", expr.Min.Of(name))}),
		"sorted by":         &plan.Limit{In: s.Scan, Order: []expr.Order{{Expr: name}}, Count: 1},
		"filtered with ne":  &plan.SemiJoin{Left: other, Right: plan.Where(s.Scan, expr.In.Of(name, expr.TextParam("a")))},
	} {
		_, err := s.check(rows)
		wantDenied(t, err, "staff.pii cannot be "+why)
	}
	_, err := s.check(plan.MustAggregate(s.Scan, nil, plan.Carry(s.column("confidential")), nil))
	wantDenied(t, err, "staff.confidential cannot be grouped by") // only a merge can drop small groups
}

func TestARewriteCannotReadAColumnThatWasNotChecked(t *testing.T) {
	s := newStaff()
	checked, err := s.check(s.Scan, s.column("public"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), "the policy has not seen") {
			t.Errorf("printing it gave %v", err)
		}
	}()
	sql.Print(checked.Rewrite(func(rows plan.Step) plan.Step { return plan.Where(rows, expr.NotNull(s.column("pii"))) }))
}
