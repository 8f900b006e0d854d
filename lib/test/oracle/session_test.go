package oracle

import (
	"regexp"
	"slices"
	"testing"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query"
	tool "sb/lib/query/request"
	"sb/lib/test/sbtest"
)

// skipsAnHour is a zone whose clocks skip the first hour of 2 March.
const skipsAnHour = "AAA3:30BBB,J61/0,J300"

const timesSQL = `CREATE TABLE typed (id serial PRIMARY KEY, d date, t timestamp, z timestamptz, i interval, s text, zs timestamptz[], r tstzrange);
	INSERT INTO typed (d, t, z, i, s, zs, r) SELECT t, t, t, i::interval, t, ARRAY[t::timestamptz], tstzrange(t, NULL)
	FROM (VALUES (timestamp '2024-03-01', '2 days'), ('2024-03-02 00:30', '1 month -30 days'), ('2024-03-02 23:30', '1 hour'), ('2024-03-03 00:30', '1 year'),
		('2024-04-01 00:30', '0'), ('1800-01-01', '-1 day'), ('0044-03-15 BC', '1 day'), ('9998-12-31 23:00', '1 day'), ('9999-01-01', '1 day')) AS v (t, i)`

const moreTimeForms = `to_timestamp(X, 'YYYY-MM-DD HH24:MI'); to_timestamp(X, 'FXYYYY-MM-DD'); to_char(X, 'YYYY-MM-DD HH24:MI TZ OF'); zs; r; X = any(zs);
	zs = '{2024-03-01}'; r = '[2024-03-02 00:30,)'; count(*) over (order by X range '2 days' preceding);
	count(*) over (order by X range 'P2D' preceding); count(*) over (order by X range '1 month' preceding)`

func TestNoFunctionDependsOnTheSessionsZone(t *testing.T) {
	f := newFixture(t, timesSQL)
	f.catalog.Source = catalog.Source{} // so that it serves a copy too
	odd := sbtest.Must(openUnder(t.Context(), newFixture(t, timesSQL).db, skipsAnHour, "DMY"))
	defer odd.Close()
	c, readsClock := f.typedCompiler(&semantic.Calendar{}), regexp.MustCompile(`now|current_timestamp|age\(X\)`)
	stored := f.typedCompiler(&semantic.Calendar{StoredTimeZone: "Asia/Tokyo"})
	for zone, c := range map[string]*query.Compiler{"UTC": c, "Europe/Paris": stored} {
		var compare func(texts []string)
		compare = func(texts []string) {
			request := selecting(zone, append(slices.Clip(texts), "id")...)
			request.OrderBy = []string{"id"}
			plan := sbtest.Must(c.Compile(request))
			want, _, wantErr := ask(t.Context(), f.source, plan)
			got, _, err := ask(t.Context(), odd, plan)
			switch same := got.Get("data.rows").Raw == want.Get("data.rows").Raw; {
			case len(texts) > 1 && (!same || err != nil || wantErr != nil):
				compare(texts[:len(texts)/2])
				compare(texts[len(texts)/2:])
			case !same:
				t.Errorf("%s in %s\n got %s %v\nwant %s %v", texts[0], zone, got.Get("data.rows"), err, want.Get("data.rows"), wantErr)
			}
		}
		for _, form := range slices.DeleteFunc(splitForms(scalarForms+";"+aggregateForms+";"+windowForms+";"+moreTimeForms), readsClock.MatchString) {
			accepted := keep(filled(form, []string{"d", "t", "z", "i", "s", "'2024-03-02'", "date '2024-03-02'"}), func(text string) bool {
				_, err := c.Compile(selecting(zone, text, "id"))
				return err == nil
			})
			for batch := range slices.Chunk(accepted, tool.MaxSelect-2) {
				compare(batch)
			}
		}
	}
}
