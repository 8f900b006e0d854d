package query_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query"
	"sb/lib/query/bind"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
	"sb/lib/query/planner"
	"sb/lib/query/request"
	"sb/lib/query/rewrite"
	"sb/lib/query/syntax"
	"sb/lib/test/sbtest"
)

// TestTheArchitecturePageShowsEachStage runs the page's request through the stages, and
// expects each value to stand there as a block.
func TestTheArchitecturePageShowsEachStage(t *testing.T) {
	page := string(sbtest.Must(os.ReadFile("../../docs/architecture.md")))
	_, rest, _ := strings.Cut(page, "```json\n")
	arguments, _, _ := strings.Cut(rest, "```")
	_, agent := shop(t)
	snapshot := sbtest.Must(agent.Server.Store.Snapshot(t.Context()))
	c := query.Compiler{Model: model.New(snapshot.Catalog, snapshot.Definitions), Guard: policy.NewGuard(snapshot.Catalog, policy.Rules{})}

	req := sbtest.Must(request.Parse[request.GetMetric]([]byte(arguments)))
	bound := sbtest.Must(bind.Binder{Model: c.Model, Guard: c.Guard}.Bind(req))
	planned := planner.Plan(c.Model, bound, nil, nil)
	checked := sbtest.Must(c.Guard.Check(c.Model, planned))
	fast := checked
	for _, rule := range rewrite.All {
		fast = fast.Rewrite(rule.Apply)
	}
	m, answer := bound.Measures[0], agent.Call(t, "get_metric", arguments)
	filter := semantic.Filter{Column: sbtest.Must(semantic.ParseRef(req.Filters[0].Column)), Op: req.Filters[0].Operator(), Values: sbtest.Must(req.Filters[0].Texts())}
	for stage, value := range map[string]string{
		"parse": fmt.Sprintf("measure  %s\nfilter   %s\n", writeTree(sbtest.Must(m.Metric.Def.Measure.Syntax())), writeTree(sbtest.Must(filter.Syntax()))),
		"bind": fmt.Sprintf("anchor   %s\nmeasure  %s\ngroup    %s\nwhere    %s\n",
			m.Anchor.Name, writeTyped(m.Call), writeTyped(m.View.Groups[0]), writeTyped(m.View.Where)),
		"plan":    writePlan(planned.In, ""),
		"check":   "reads  " + list(checked.Columns(), func(id catalog.ColumnID) string { return id.Table + "." + id.Column }) + "\n",
		"rewrite": writePlan(fast.Query().In, ""),
		"print":   answer.Get("data.sql_skeleton").Str + "\n",
		"answer":  fmt.Sprintf("status   %s\nrows     %s\n", answer.Get("status"), answer.Get("data.rows")),
	} {
		if !strings.Contains(page, "\n"+value+"```") {
			t.Errorf("the page does not show what %s gives:\n%s", stage, value)
		}
	}
}

func list[T any](items []T, write func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = write(item)
	}
	return strings.Join(texts, ", ")
}

func writeTree(n syntax.Node) string {
	switch n := n.(type) {
	case *syntax.Name:
		return "Name(" + strings.Join(n.Parts, ".") + ")"
	case *syntax.Literal:
		return "Literal(" + n.Text + ")"
	}
	return fmt.Sprintf("Call(%s: %s)", n.(*syntax.Call).Func, list(n.Operands(), writeTree))
}

func writeTyped(e expr.Expr) string {
	text := fmt.Sprintf("%s, of type %s", writeExpr(e), e.Type())
	if path := expr.All[*model.Field](e)[0].Path; path != nil {
		text += ", by " + path.String()
	}
	return text
}

func writeExpr(e expr.Expr) string {
	switch e := e.(type) {
	case *model.Field:
		return e.Ref.String()
	case *expr.Literal:
		return e.Text
	case *plan.Column:
		if e.Scan != nil {
			return e.Scan.Entity.Name + "." + e.Name
		}
		return e.Name
	}
	call := e.(*expr.Call)
	switch {
	case call.Func == expr.Equal || call.Func == expr.GreaterOrEqual:
		return writeExpr(call.Args[0]) + " " + call.Func.Name + " " + writeExpr(call.Args[1])
	case call.Distinct:
		return call.Func.Name + "(distinct " + list(call.Args, writeExpr) + ")"
	}
	return call.Func.Name + "(" + list(call.Args, writeExpr) + ")"
}

func writePlan(s plan.Step, indent string) string {
	pair := func(p plan.Pair) string { return writeExpr(p.Left) + " = " + writeExpr(p.Right) }
	var detail string
	switch s := s.(type) {
	case *plan.Scan:
		detail = s.Entity.Name
	case *plan.Filter:
		detail = writeExpr(s.Condition)
	case *plan.Join:
		detail = "on " + list(s.On, pair)
	case *plan.SemiJoin:
		detail = "found, on " + list(s.On, pair)
	case *plan.First:
		detail = "per " + list(s.Per, writeExpr)
	case *plan.Aggregate:
		detail = list(plan.Values(s.Measures()), writeExpr) + " by " + list(plan.Values(s.Groups()), writeExpr)
	case *plan.Merge:
		detail = list(s.Parts[0].Values, func(v plan.Value) string { return v.Column.Name })
	case *plan.Limit:
		detail = fmt.Sprint(s.Count, " by ", writeExpr(s.Order[0].Expr))
	}
	text := strings.TrimRight(indent+strings.TrimPrefix(fmt.Sprintf("%T %s", s, detail), "*plan."), " ") + "\n"
	for _, in := range s.Inputs() {
		text += writePlan(in, indent+"  ")
	}
	return text
}
