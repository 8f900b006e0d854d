package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sb/lib/cli/text"
	"sb/lib/index/shape"
	"sb/lib/model/semantic"
	"sb/lib/query"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
	"sb/lib/serve/tools"
	"sb/lib/source"
)

// exampleTimeout limits an example's call, and again its SQL.
var exampleTimeout = 30 * time.Second

// A finding is what is wrong with one example. Its words hold no value from the database.
type finding struct {
	outcome      Outcome
	message, fix string
}

// checkExamples runs each example's call, and compares its rows with those of its SQL.
func (e *checkup) checkExamples(ctx context.Context) {
	const name = "examples"
	compiler := e.compiler()
	compiler.DefaultRows = request.MaxLimit
	checks, ran, compared := len(e.Checks), 0, 0
	for _, list := range e.view.Definitions.Examples {
		for i, x := range list.Items {
			label := fmt.Sprintf("example %d of %s", i+1, list.Name)
			if _, err := compiler.OfferExample(x); err == nil {
				label += fmt.Sprintf(" (%s)", text.Clip(x.Question, 80))
			}
			if f := e.runExample(ctx, compiler, x); f != nil && ctx.Err() == nil {
				e.add(name, f.outcome, label+": "+f.message, f.fix)
			}
			ran++
			if x.SQL != "" {
				compared++
			}
		}
	}
	if ran > 0 && len(e.Checks) == checks {
		e.pass(name, "%s ran, and the %d with SQL gave the same rows", text.Count(ran, "example"), compared)
	}
}

func (e *checkup) runExample(ctx context.Context, compiler *query.Compiler, x semantic.Example) *finding {
	if err := compiler.ExampleFault(x); err != nil {
		return &finding{Fail, "its call does not compile: " + shape.Scrub(err.Error()), "fix the call, and run sb-store apply"}
	}
	compiled, err := compiler.CompileJSON(x.Call)
	if err != nil {
		return &finding{Warn, "the policy refuses its call, so it was not run: " + shape.Scrub(err.Error()), "change the call or the policy, or delete the example"}
	}
	got, f := e.runCall(ctx, compiled)
	switch {
	case f != nil:
		return f
	case x.SQL == "" && got.Empty:
		return &finding{Warn, "its call finds no rows", "check the values in the call; if that is right, give the example its sql"}
	case x.SQL == "":
		return nil
	case got.Cut:
		return &finding{Warn, fmt.Sprintf("its call has over %d rows, which are not compared", request.MaxLimit), "narrow the call and its SQL"}
	}
	want, f := e.runSQL(ctx, x.SQL)
	if f != nil {
		return f
	}
	difference := differ(got, want)
	if difference == "" {
		return nil
	}
	if again, f := e.runCall(ctx, compiled); f == nil && differ(got, again.Rows) != "" {
		return &finding{Warn, "the data changed while its call and its SQL were compared", "give both a period that is over"}
	}
	return &finding{Fail, difference, "see which is right: sb-compile prints the call's SQL, and psql shows the rows of both"}
}

func (e *checkup) runCall(ctx context.Context, compiled *query.Compiled) (query.Raw, *finding) {
	result, err := e.db.Read(ctx, tools.SourceQuery(compiled.Query(), exampleTimeout))
	if err != nil {
		return query.Raw{}, &finding{Fail, "its call failed: " + err.Error(), "sb-compile prints the call's SQL, to try in psql"}
	}
	return compiled.Raw(result.Rows), nil
}

// runSQL runs the operator's SQL as a subquery, in which nothing but one query can stand. Like
// every read it has a read-only transaction, which is rolled back.
func (e *checkup) runSQL(ctx context.Context, sql string) ([][]*string, *finding) {
	wrapped := fmt.Sprintf("SELECT * FROM (\n%s\n) AS example LIMIT %d", sql, request.MaxLimit+1)
	result, err := e.db.Read(ctx, source.Query{SQL: wrapped, Timeout: exampleTimeout})
	if err == nil {
		return result.Rows, nil
	}
	// Postgres's own message can quote a row, and ours are worded for the compiler's queries.
	why := err.Error()
	switch failure, _ := errors.AsType[*source.Error](err); {
	case failure.SQLState == "42601", failure.SQLState == "0A000":
		why = "it is not one valid query that only reads"
	case failure.Kind == envelope.SchemaDrift, failure.Kind == envelope.InternalError:
		why = "Postgres refused it with SQLSTATE " + failure.SQLState
	}
	return nil, &finding{Fail, "its SQL failed: " + why, "run it in psql, which gives the whole message"}
}
