package oracle

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query"
	"sb/lib/query/expr"
	tool "sb/lib/query/request"
	"sb/lib/serve/envelope"
	"sb/lib/source"
)

// typedColumns gives a type and a value for each column of the table that every function is run on.
var typedColumns = [][2]string{
	{"boolean", "t"}, {"smallint", "2"}, {"integer", "2"}, {"bigint", "2"}, {"numeric", "1.5"}, {"money", "2"}, {"real", "1.5"}, {"float8", "1.5"}, {"positive", "2"},
	{"text", "2"}, {"varchar(9)", "2"}, {"char(3)", "2"}, {`text COLLATE "POSIX"`, "2"}, {"text COLLATE " + caselessCollation, "2"}, {citext, "2"}, {"address", "2"},
	{"mood", "2"}, {"temper", "2"}, {"date", "2024-03-01"}, {"timestamp", "2024-03-01"}, {"timestamptz", "2024-03-01"}, {"time", "12:00"}, {"timetz", "12:00Z"},
	{"interval", "2 days"}, {"uuid", "00000000-0000-0000-0000-000000000002"}, {"json", "[2]"}, {"jsonb", "[2]"}, {"bytea", "2"}, {"inet", "10.0.0.2"},
	{"integer[]", "{2}"}, {"text[]", "{2}"}, {citext + "[]", "{2}"}, {"mood[]", "{2}"}, {"json[]", "{2}"}, {"int4range", "[1,2)"}, {"point", "(1,2)"}, {"pair", "(1,2)"},
}

var constants = []string{"2", "1.5", "'2'", "'2024-03-01'", "null", "true", "date '2024-03-01'", "interval '2 days'", "now()"}

// In these forms, X and Y stand for each column and each constant.
const (
	scalarForms = `X; X + Y; X - Y; X * Y; X / Y; X % Y; X ^ Y; -X; div(X, Y); mod(X, 2); power(X, 2); pow(2, X); abs(X); sign(X); round(X); round(X, Y);
		trunc(X); trunc(X, 1); floor(X); ceil(X); ceiling(X); sqrt(X); ln(X); log(X); log10(X); exp(X); width_bucket(X, 0, 10, 5); width_bucket(1, 0, X, X);
		X = Y; X < Y; X <> X; X in (Y, Y); X between X and X; X is distinct from Y; X is null; X is true; X is not false; not X; X and X; X or true; X = any(Y);
		X like Y; X ilike Y; X ~ '2'; X ~* '2'; X !~ '2'; X !~* '2'; contains(X, Y); starts_with(X, '2');
		coalesce(X, Y); greatest(X, Y); least(X, X); nullif(X, Y); case when true then X else Y end; case X when X then X end; case when X then 1 end;
		X::int; X::numeric; X::numeric(9, 1); X::float; X::real; X::text; X::boolean; X::date; X::timestamp; X::timestamptz; X::time; X::interval; X::uuid; X::jsonb;
		X || Y; concat(X, X); concat(X, 'a', 1); lower(X); upper(X); initcap(X); trim(X); btrim(X, Y); ltrim(X, X); rtrim(X); length(X); char_length(X); reverse(X);
		left(X, 1); right('a', X); substr(X, 1); substring('a', X, X); position(X in Y); strpos(X, X); split_part(X, Y, 1); split_part('a', 'b', X);
		replace(X, Y, X); translate(X, Y, 'a'); lpad(X, 3); rpad('a', 3, X);
		date_trunc('second', X); date_trunc('hour', X); date_trunc('week', X); date_trunc('decade', X); date_trunc('fiscal_year', X); date(X);
		extract(epoch from X); extract(second from X); extract(day from X); extract(week from X); extract(isoyear from X); date_part('century', X);
		to_char(X, 'YYYY 99'); to_date(X, 'YYYY'); to_date('2', X); to_timestamp(X); to_timestamp(X, 'YYYY'); make_date(X, X, 1); age(X); age(X, Y);
		X at time zone 'Asia/Tokyo'; X < current_date; X < current_timestamp; X < now();
		X -> 'a'; X -> 0; X ->> 'a'; X -> 0 ->> 1; jsonb_typeof(X); jsonb_array_length(X); cardinality(X)`
	aggregateForms = `count(X); count(distinct X); sum(X); sum(distinct X); avg(X); min(X); max(distinct X); stddev(X); stddev_samp(X); stddev_pop(X); variance(X);
		var_samp(X); var_pop(X); corr(X, Y); regr_slope(X, X); bool_and(X); every(X); bool_or(X); string_agg(X, ','); string_agg(distinct X, ','); string_agg('a', ',' order by X);
		median(X); percentile(X, 0.9); percentile_cont(0.9) within group (order by X desc); percentile_disc(0.9) within group (order by X);
		mode() within group (order by X); first(X order by X); last(1 order by X); count(*) filter (where X)`
	windowForms = `count(X) over (); sum(X) over (); avg(X) over (); min(X) over (); max(X) over (order by X); stddev(X) over (); corr(X, X) over (); bool_or(X) over ();
		string_agg(X, ',') over (); row_number() over (partition by X); rank() over (order by X); dense_rank() over (order by X desc); percent_rank() over (order by X);
		cume_dist() over (order by X); ntile(X) over (); lag(X) over (); lag(1, X) over (); lead(X, 1, Y) over (); first_value(X) over (); last_value(X) over (); nth_value(X, 1) over ();
		count(*) over (order by X range Y preceding); count(*) over (order by 1 rows X preceding); count(*) over (order by X groups 1 preceding)`
)

func splitForms(forms string) []string { return each(strings.Split(forms, ";"), strings.TrimSpace) }

func typedTableSQL() string {
	var columns []string
	for i, c := range typedColumns {
		columns = append(columns, fmt.Sprintf("c%d %s DEFAULT '%s'", i, c[0], c[1]))
	}
	return textTypesSQL + `;
		CREATE TYPE mood AS ENUM ('2'); CREATE TYPE pair AS (x int, y int);
		CREATE DOMAIN positive AS int; CREATE DOMAIN temper AS mood; CREATE DOMAIN address AS ` + citext + `;
		CREATE TABLE typed (id int PRIMARY KEY, ` + strings.Join(columns, ", ") + `);
		INSERT INTO typed (id) VALUES (1), (2)`
}

var holes = []*regexp.Regexp{regexp.MustCompile(`\bX\b`), regexp.MustCompile(`\bY\b`)}

// instances returns a form with each column and constant in each of its places.
func instances(form string) []string {
	arguments := slices.Clone(constants)
	for i := range typedColumns {
		arguments = append(arguments, fmt.Sprint("c", i))
	}
	return filled(form, arguments)
}

// filled returns a form with each of the arguments in each of its places.
func filled(form string, arguments []string) []string {
	texts := []string{form}
	for _, hole := range holes {
		if hole.MatchString(form) {
			texts = slices.Concat(each(texts, func(text string) []string {
				return each(arguments, func(argument string) string { return hole.ReplaceAllLiteralString(text, argument) })
			})...)
		}
	}
	return texts
}

// Whatever types the binder accepts, Postgres must accept the SQL. Only the data may be at fault.
func TestEveryFunctionRunsOnEveryType(t *testing.T) {
	f := newFixture(t, typedTableSQL())
	for _, name := range expr.Names() {
		if !regexp.MustCompile(`\b` + name + `\b`).MatchString(scalarForms + aggregateForms + windowForms) {
			t.Errorf("no form calls %s", name)
		}
	}
	for _, form := range splitForms(scalarForms + ";" + aggregateForms + ";" + windowForms) {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			c, isAggregate := f.typedCompiler(nil), slices.Contains(splitForms(aggregateForms), form)
			accepted := keep(instances(form), func(text string) bool {
				_, err := c.Compile(selecting("UTC", text))
				return err == nil
			})
			if len(accepted) == 0 {
				t.Fatal("no type is accepted")
			}
			for batch := range slices.Chunk(accepted, tool.MaxSelect-2) {
				f.runEach(t, batch, func(texts []string) (*query.Compiled, error) { return c.Compile(selecting("UTC", texts...)) })
				switch {
				case holes[1].MatchString(form): // of which there are too many
				case isAggregate: // whose results are then merged with another's
					f.runEach(t, batch, func(texts []string) (*query.Compiled, error) {
						return c.Compile(selecting("UTC", append(slices.Clip(texts), "total(count(*))", "id")...))
					})
				default:
					f.runEach(t, batch, f.groupedByDefined)
				}
			}
		})
	}
}

func selecting(zone string, texts ...string) tool.Query {
	q := tool.Query{From: "typed", Options: tool.Options{TimeZone: zone}}
	for i, text := range texts {
		q.Select = append(q.Select, fmt.Sprintf("%s as item%d", text, i))
	}
	return q
}

func (f fixture) typedCompiler(calendar *semantic.Calendar, computed ...semantic.Column) *query.Compiler {
	typed := &semantic.Entity{Header: header("typed"), Table: catalog.Relation{Schema: "public", Name: "typed"}, Identity: []string{"id"}, Columns: computed}
	defs := &semantic.Definitions{Entities: []*semantic.Entity{typed}, Calendar: calendar}
	return &query.Compiler{Model: model.New(f.catalog, defs), Guard: policy.NewGuard(f.catalog, policy.Rules{})}
}

// groupedByDefined compiles a count by some computed columns, whose constants are not bound, under another calendar.
func (f fixture) groupedByDefined(texts []string) (*query.Compiled, error) {
	var columns []semantic.Column
	for i, text := range texts {
		columns = append(columns, semantic.Column{Name: fmt.Sprint("computed", i), Expr: text})
	}
	calendar := &semantic.Calendar{TimeZone: "Europe/Paris", StoredTimeZone: "Asia/Tokyo", WeekStart: "sunday", FiscalYearStart: 2}
	names := each(columns, func(c semantic.Column) string { return c.Name })
	return f.typedCompiler(calendar, columns...).Compile(selecting("", append(names, "count(*)")...))
}

// runEach runs some expressions in one call. If that fails, it looks for those that fail alone.
func (f fixture) runEach(t *testing.T, texts []string, compile func([]string) (*query.Compiled, error)) {
	plan, err := compile(texts)
	if err == nil {
		var answer gjson.Result
		answer, _, err = ask(t.Context(), f.source, plan)
		if err == nil && !gjson.Valid(answer.Raw) {
			err = fmt.Errorf("the answer is no JSON: %s", answer.Raw)
		}
	}
	failure, isFailure := errors.AsType[*source.Error](err)
	switch {
	case err == nil:
	case len(texts) > 1:
		f.runEach(t, texts[:len(texts)/2], compile)
		f.runEach(t, texts[len(texts)/2:], compile)
	case !isFailure:
		t.Errorf("%s: %v", withTypes(texts[0]), err)
	case failure.Kind != envelope.InvalidArgument:
		t.Errorf("%s: %v\nin %s", withTypes(texts[0]), errors.Join(err, f.db.Server.Exec(t.Context(), f.db.Name, plan.SQL())), plan.SQL())
	}
}

// withTypes writes each column as its type.
func withTypes(text string) string {
	for i, c := range slices.Backward(typedColumns) {
		text = strings.ReplaceAll(text, fmt.Sprint("c", i), "<"+c[0]+">")
	}
	return text
}
