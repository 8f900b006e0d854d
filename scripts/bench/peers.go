//go:build linux

package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/tidwall/gjson"

	"sb/lib/cli"
	"sb/scripts/sales"
)

const (
	malloyPackages = "@malloydata/malloy@0.0.431 @malloydata/db-postgres@0.0.431"
	// Each question is asked in turns for this long, and at least so often.
	questionTime = 3 * time.Second
	fewestTurns  = 3
	// warmUpTurns lets Node compile what is hot.
	warmUpTurns = 1000
)

//go:embed malloy.mjs
var malloyScript []byte

var trivial = sales.Question{
	Name: "a trivial call", Call: `{"name":"store_count"}`, Malloy: "stores -> {aggregate: n is count()}", SQL: []string{"SELECT count(*) FROM stores"},
}

// A peer answers a question. It returns how long it made its client wait, and the values of all rows.
type peer func(sales.Question) (time.Duration, []string)

func (r *rig) besidePeers() {
	r.std.Notef("installing DBHub, which needs Node 22 or later, and Malloy")
	r.project("").run("npm install --prefix " + r.dir + " --engine-strict --no-audit --no-fund " + dbhubPackage + " " + malloyPackages)
	check(os.Setenv("TZ", "UTC")) // in which Node reads a date
	table := cli.NewTable(r.std.Out, "SALES", "QUESTION", "SQL", "DBHUB", "MALLOY", "SB", "SB/SQL", "DBHUB/SB", "MALLOY/SB")
	for _, size := range []int{20_000, 1_000_000} {
		r.std.Notef("timing on %d sales", size)
		r.racePeers(size, func(name string, t []time.Duration) {
			ratio := func(a, b int) string { return fmt.Sprintf("%.2f", t[a].Seconds()/t[b].Seconds()) }
			table.Row(strconv.Itoa(size), name, showTime(t[0]), showTime(t[1]), showTime(t[2]), showTime(t[3]), ratio(3, 0), ratio(1, 3), ratio(2, 3))
		})
	}
	check(table.Flush())
}

// racePeers reports the times of plain SQL, DBHub, Malloy and sb for each question.
func (r *rig) racePeers(size int, report func(name string, times []time.Duration)) {
	p := r.project(fmt.Sprint("sales_", size))
	r.database(p.database, sales.Schema(size))
	check(os.WriteFile(filepath.Join(p.dir, "model.malloy"), []byte(sales.MalloyModel), 0o600))
	check(os.WriteFile(filepath.Join(p.dir, "malloy.mjs"), malloyScript, 0o600))
	p.withStore(sales.Definitions)

	conn := must(pgconn.Connect(r.ctx, r.url+p.database))
	defer conn.Close(r.ctx)
	dbhub := p.serve("bash", "-c", "DSN=$DATABASE_URL?sslmode=disable exec ../node_modules/.bin/dbhub --transport stdio")
	defer dbhub.close()
	malloy := p.start("node", "malloy.mjs")
	defer malloy.close()
	sb := p.serve("sb-mcp")
	defer sb.close()
	peers := []peer{r.askSQL(conn), dbhub.askDBHub, malloy.askMalloy, sb.askSB}

	race(peers, trivial, warmUpTurns, r.commit)
	questions := must(sales.Questions())
	for _, q := range append([]sales.Question{trivial}, questions...) {
		report(q.Name, race(peers, q, fewestTurns, r.commit))
	}
	repeated := questions[1]
	for range 2 { // the first shows that the database has gone quiet
		sb.askSB(repeated)
	}
	report(repeated.Name+", repeated", race(peers, repeated, fewestTurns, func() {}))
}

// race returns the median time of each peer, whose rows must be those of the first.
func race(peers []peer, q sales.Question, turns int, beforeEach func()) []time.Duration {
	times := make([][]time.Duration, len(peers))
	for began := time.Now(); len(times[0]) < turns || time.Since(began) < questionTime; {
		var want []string
		for i, ask := range peers {
			beforeEach()
			took, got := ask(q)
			if i == 0 {
				want = got
			}
			if len(got) == 0 || !slices.Equal(got, want) {
				check(fmt.Errorf("%s: peer %d gives %.500s, and SQL %.500s", q.Name, i, fmt.Sprint(got), fmt.Sprint(want)))
			}
			times[i] = append(times[i], took)
		}
	}
	medians := make([]time.Duration, len(peers))
	for i, t := range times {
		slices.Sort(t)
		medians[i] = t[len(t)/2]
	}
	return medians
}

func (r *rig) askSQL(conn *pgconn.PgConn) peer {
	return func(q sales.Question) (took time.Duration, values []string) {
		began := time.Now()
		results := must(conn.Exec(r.ctx, q.SQL[0]).ReadAll())
		took = time.Since(began)
		for _, value := range slices.Concat(results[0].Rows...) {
			values = append(values, string(value))
		}
		return took, values
	}
}

func (s *session) askDBHub(q sales.Question) (time.Duration, []string) {
	took, result := s.call("execute_sql", `{"sql":`+strconv.Quote(q.SQL[0])+`}`)
	return took, valuesOf(gjson.Get(result.Get("content.0.text").Str, "data.statements.0.rows"))
}

func (s *session) askMalloy(q sales.Question) (time.Duration, []string) {
	began := time.Now()
	reply := s.exchange(strconv.Quote(q.Malloy))
	took := time.Since(began)
	return took, valuesOf(gjson.ParseBytes(reply))
}

func (s *session) askSB(q sales.Question) (total time.Duration, values []string) {
	call := strings.Join(strings.Fields(q.Call), " ")
	for page := call; ; {
		took, result := s.call("get_metric", page)
		data := result.Get("structuredContent.data")
		total, values = total+took, append(values, valuesOf(data.Get("rows"))...)
		if !data.Get("cursor").Exists() {
			return total, values
		}
		page = `{"cursor":` + data.Get("cursor").Raw + "," + call[1:]
	}
}

var midnight = regexp.MustCompile(`T00:00:00(\.000)?Z$`)

// valuesOf returns those of all the rows, with dates as Postgres writes them.
func valuesOf(rows gjson.Result) (values []string) {
	for _, row := range rows.Array() {
		for _, value := range row.ForEach {
			values = append(values, midnight.ReplaceAllString(value.String(), ""))
		}
	}
	return values
}
