// Package query turns a request into one SQL query, or into a refusal that says what to
// call instead. It never touches a database. Begin with [Compiler.Compile].
//
// Each stage is a function from one value to a new one, in a package of its own:
//
//	syntax   text of an expression   → a tree
//	bind     a request               → typed expressions over fields, with their paths
//	cells    its confidential part   → the same, over tables of cells
//	planner  those                   → relational steps, from package plan
//	policy   the plan                → the checked plan
//	rewrite  the checked plan        → a faster one
//	cost     that                    → about how long it will take
//	sql      the checked plan        → a statement
//
// This package runs them in turn, and makes answers of the rows and of the errors.
package query

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/query/bind"
	"sb/lib/query/calendar"
	"sb/lib/query/cells"
	"sb/lib/query/plan"
	"sb/lib/query/planner"
	"sb/lib/query/request"
	"sb/lib/query/rewrite"
	"sb/lib/query/sql"
)

// A Compiler compiles requests against one model under one policy. It is safe for
// concurrent use.
type Compiler struct {
	Model *model.Model
	Guard *policy.Guard
	// MaxRows caps every request's limit, unless it is 0.
	MaxRows int
	// DefaultRows, unless it is 0, is the limit of a request that gives none.
	DefaultRows int
	// MaxCost, unless it is 0, refuses a call that is estimated to take longer.
	MaxCost time.Duration
	// Rewrites, unless it is nil, stands in for [rewrite.All].
	Rewrites []rewrite.Rule
}

// ForTenant returns the compiler for one caller of a role, which shares all but their claims with c.
// The error says which claim will not do.
func (c *Compiler) ForTenant(claim func(name string) []string) (*Compiler, error) {
	if !c.Model.HasTenants() {
		return c, nil
	}
	if err := c.Model.CheckClaims(claim); err != nil {
		return nil, err
	}
	own := *c
	own.Guard = c.Guard.WithClaims(claim)
	return &own, nil
}

// ForPerson returns the compiler of the answers that only a person sees, with up to so many rows.
func (c *Compiler) ForPerson(rows int) *Compiler {
	return &Compiler{Model: c.Model, Guard: c.Guard.ForPerson(), MaxRows: rows, DefaultRows: rows, MaxCost: c.MaxCost}
}

// Compiled is a request that is ready to run.
type Compiled struct {
	compiler *Compiler
	request  request.Call
	bound    *bind.Query
	cells    *cells.Readings
	checked  policy.Checked
	// statement is the one to run, and shown the one that the caller may read.
	statement, shown *sql.Statement
	checks           []check
	isLight          bool
	suitsWorkers     bool
}

// Compile compiles a request. Its error is an [*envelope.Error].
func (c *Compiler) Compile(req request.Call) (*Compiled, error) {
	q, err := c.check(req)
	if fault, ok := errors.AsType[*request.Error](err); ok {
		c.suggestNearest(req, fault)
		return nil, c.refuse(req, fault)
	}
	fast := q.rewritten()
	q.isLight = c.isLight(q.bound.Calendar, fast.Query().In)
	if !q.isLight && q.isRuinous(fast.Query().In) {
		return nil, c.refuse(req, q.tooCostly())
	}
	q.statement, q.suitsWorkers = sql.Print(fast), rewrite.SuitsWorkers(fast.Query().In)
	q.shown = q.statement
	if fast.HidesRows() {
		q.shown = sql.PrintForTenant(fast)
	}
	q.shown = q.shown.WithLimit(q.bound.Limit)
	return q, nil
}

func (q *Compiled) rewritten() policy.Checked {
	fast, rules := q.checked, q.compiler.Rewrites
	if rules == nil {
		rules = rewrite.All
	}
	for _, rule := range rules {
		fast = fast.Rewrite(rule.Apply)
	}
	return fast
}

// Fault returns the first reason why a request does not compile, or nil.
func (c *Compiler) Fault(req request.Call) *request.Error {
	_, err := c.check(req)
	fault, _ := errors.AsType[*request.Error](err)
	return fault
}

// CompileJSON is like [Compiler.Compile], for the arguments of a call of either tool. Those of
// query have select.
func (c *Compiler) CompileJSON(arguments []byte) (*Compiled, error) {
	req, err := request.ParseEither(arguments)
	if err != nil {
		return nil, envelopeError(req, err)
	}
	return c.Compile(req)
}

// Parse reads the arguments of a call. Beside an [*envelope.Error] it returns those that
// were in order.
func Parse[C request.Call](arguments []byte) (request.Call, error) {
	req, err := request.Parse[C](arguments)
	if err != nil {
		return req, envelopeError(req, err)
	}
	return req, nil
}

// check runs the stages that can refuse a request. Its error is a [*request.Error].
func (c *Compiler) check(req request.Call) (*Compiled, error) {
	bound, err := c.binder().Bind(req)
	if err != nil {
		return nil, err
	}
	q := &Compiled{compiler: c, request: req, bound: bound}
	err = q.plan()
	if denial, ok := errors.AsType[*policy.Denial](err); ok && denial.IsConfidential {
		if q.cells, err = cells.Read(c.Model, c.Guard, bound); err == nil {
			err = q.plan()
		}
	}
	if denial, ok := errors.AsType[*policy.Denial](err); ok {
		return nil, bind.Denied(q.narrowed(denial), bound.Anchor())
	}
	return q, cmp.Or(bind.Drift(err), err, bound.CheckHaving(c.Guard.DeclaredOnly))
}

// plan plans the bound request, and puts that to the policy.
func (q *Compiled) plan() (err error) {
	c := q.compiler
	planned := planner.Plan(c.Model, q.bound, q.cells, c.shows)
	if q.checked, err = c.Guard.Check(c.Model, planned); err == nil {
		q.checks, err = c.checksOf(planned)
	}
	return err
}

// narrowed returns a denial whose remedy opens only the computed column by which the call reads
// the one at fault, if there is one.
func (q *Compiled) narrowed(d *policy.Denial) *policy.Denial {
	column := q.compiler.Model.Catalog.Column(d.Column)
	if column == nil || q.compiler.Guard.Blocked(column) != 0 || !strings.HasPrefix(d.Remedy, q.compiler.Guard.Opening(d.Column, column)) {
		return d
	}
	for _, f := range q.bound.Reads.Fields {
		if f.Computed != nil && !f.Computed.IsLet && !f.Computed.IsOverridden && slices.ContainsFunc(model.FieldsIn(f.Computed.Value), func(part *model.Field) bool { return part.Column == column }) {
			d.Message += fmt.Sprintf(" %s is computed from it.", f.Ref)
			d.Remedy = q.compiler.Guard.Opening(catalog.ColumnID{Table: f.Entity.Name, Column: f.Column.Name}, nil)
			break
		}
	}
	return d
}

func (c *Compiler) binder() bind.Binder {
	return bind.Binder{Model: c.Model, Guard: c.Guard, MaxRows: c.MaxRows, DefaultRows: c.DefaultRows}
}

// Shows reports whether a reference names a column whose values may be shown.
func (c *Compiler) Shows(ref string) bool {
	t, err := bind.Lookup(c.Model, ref)
	return err == nil && !slices.ContainsFunc(t.Ends, func(e model.End) bool { return !c.Guard.Shows(e.Entity.Field(e.Column)) })
}

func (c *Compiler) shows(column *catalog.Column) bool {
	return c.Guard.Decide(column, policy.Show) == policy.Allow
}

// A Query is SQL that is ready to run, and what must hold for its rows to be right.
type Query struct {
	SQL    string
	Params []string
	// Catalog and Guard are those that it was compiled under. The catalog is the whole, for any role.
	Catalog *catalog.Catalog
	Guard   *policy.Guard
	// Tables and Columns are those that it names. They must still be the ones that were tagged.
	Tables  []*catalog.Table
	Columns []catalog.ColumnID
	// Indexes, ExactKeys and NotNull are as in [sql.Statement].
	Indexes   []catalog.Uniqueness
	ExactKeys [][2]catalog.ColumnID
	NotNull   []catalog.ColumnID
	// Checks are further queries, which must each find no row.
	Checks []Query
	// ReadsDate and ReadsTime are as in [sql.Statement].
	ReadsDate, ReadsTime bool
	// IsLight is set if it is sure to end at once, by its shape and the sizes of its tables.
	IsLight bool
	// SuitsWorkers is as in [rewrite.SuitsWorkers].
	SuitsWorkers bool

	// screened holds, for each place in a row, the screened columns that its text is made from.
	screened [][]catalog.ColumnID
}

// A Key is a hash that two queries share only if they give the same rows, screened alike,
// under one policy and from the same data.
type Key [sha256.Size]byte

// Key returns the query's.
func (q Query) Key() Key {
	h := sha256.New()
	fmt.Fprintf(h, "%q %q %v %v", q.SQL, q.Params, q.screened, q.Guard.IsForPerson())
	for _, check := range q.Checks {
		fmt.Fprintf(h, " %x", check.Key())
	}
	return Key(h.Sum(nil))
}

// newQuery returns one of the forms of a plan's statement.
func (c *Compiler) newQuery(checked policy.Checked, statement *sql.Statement, form func(*sql.Statement) (string, []sql.Param)) Query {
	text, params := form(statement)
	q := Query{SQL: text, Catalog: c.Model.Whole().Catalog, Guard: c.Guard, Columns: checked.Columns(), ReadsDate: statement.ReadsDate, ReadsTime: statement.ReadsTime}
	for _, t := range statement.Tables {
		q.Tables = addOnce(q.Tables, cmp.Or(q.Catalog.Table(t.Relation), t))
	}
	for _, p := range params {
		q.Params = append(q.Params, p.Text)
	}
	return q
}

// print checks and prints a small plan, which needs no rewrite.
func (c *Compiler) print(small plan.Query) (Query, error) {
	checked, err := c.Guard.Check(c.Model, small)
	if err != nil {
		return Query{}, err
	}
	q := c.newQuery(checked, sql.Print(checked), (*sql.Statement).Text)
	q.IsLight = c.isLight(new(calendar.Calendar), small.In)
	return q, nil
}

// Query returns the query to run. It asks for the rows of later pages too, and for one past those,
// to tell whether there are more. It may end with columns that only [Compiled.Answer] reads.
func (q *Compiled) Query() Query {
	run := q.compiler.newQuery(q.checked, q.statement, (*sql.Statement).Probe)
	run.IsLight, run.SuitsWorkers = q.isLight, q.suitsWorkers
	run.Indexes, run.ExactKeys, run.NotNull = q.statement.Indexes, q.statement.ExactKeys, q.statement.NotNull
	for _, o := range q.bound.Last().Shown() {
		run.screened = append(run.screened, q.screenedSources(nil, o))
	}
	for _, check := range q.checks {
		run.Checks = append(run.Checks, check.Query)
	}
	return run
}

func addOnce[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// SQL returns the query with its values written out, for psql.
func (q *Compiled) SQL() string { return q.statement.WithLimit(q.bound.Limit).Script() }

// Categories returns those of all the columns that the query reads.
func (q *Compiled) Categories() catalog.Categories { return q.checked.Categories() }

// Columns returns the stored columns that the query reads.
func (q *Compiled) Columns() []catalog.ColumnID { return q.checked.Columns() }

func (q *Compiled) options() request.Options {
	if req, ok := q.request.(request.Query); ok {
		return req.Options
	}
	return q.request.(request.GetMetric).Options
}

// Anchor returns the name of the entity of the first figure, or of the rows that are listed.
func (q *Compiled) Anchor() string { return q.bound.Anchor().Name }
