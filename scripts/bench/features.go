//go:build linux

package main

import (
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"sb/lib/cli"
	"sb/scripts/sales"
)

var (
	//go:embed delivery/schema.sql
	deliverySchema string
	//go:embed delivery/definitions.yaml
	deliveryDefinitions string
	//go:embed delivery/questions.yaml
	deliveryQuestions []byte
)

// A feature is a question that needs one, as a call of query and as SQL.
type feature struct {
	Name, Call, SQL string
	// Tenant is set if a tenant asks it, and Pools if its rows are not those of the SQL.
	Tenant, Pools bool
}

const asTenant = "--role shopkeeper --claim shop=7"

var featureCommands = []string{
	"mkdir drafted && sb-init --yes --no-embed --store-path drafted/schemabrain.db # sb-init --no-embed",
	"sb-store policy --role shopkeeper",
	"sb-store docs",
	"sb-doctor",
}

func (r *rig) features() {
	questions := cli.NewTable(r.std.Out, "ORDERS", "QUESTION", "SQL", "STDIO", "HTTP", "SHELL", "HTTP/SQL")
	orders := []int{10_000, 2_000_000}
	r.sideBySide([]string{"10,000 ORDERS", "2,000,000 ORDERS"}, func(i int, report report) {
		p := r.delivery(orders[i])
		p.timeFeatures(func(row ...string) { questions.Row(append([]string{strconv.Itoa(orders[i])}, row...)...) })
		p.timeCommands(report, featureCommands...)
	})
	check(questions.Flush())
}

// delivery makes the delivery service's database, and a store for it.
func (r *rig) delivery(orders int) project {
	p := r.project(fmt.Sprint("delivery_", orders))
	r.database(p.database, fmt.Sprintf("SET bench.rows = %d;\n%s", orders, deliverySchema))
	return p.withStore(deliveryDefinitions)
}

// timeFeatures asks each question in SQL, and through each interface.
func (p project) timeFeatures(report func(row ...string)) {
	conn := must(pgconn.Connect(p.ctx, p.url+p.database))
	defer conn.Close(p.ctx)
	stdio := p.serve("sb-mcp")
	defer stdio.close()
	web := p.listen("exec sb-mcp --listen 127.0.0.1:$PORT --max-requests-per-minute 0")
	defer web.stop()
	analyst, tenant := p.output("sb-store token add analyst --role analyst"), p.output("sb-store token add tenant "+asTenant)

	var features []feature
	check(yaml.Unmarshal(deliveryQuestions, &features))
	for _, f := range features {
		call, token, flags := strings.Join(strings.Fields(f.Call), " "), analyst, []string{"call"}
		if f.Tenant {
			token, flags = tenant, append(flags, strings.Fields(asTenant)...)
		}
		peers := []peer{
			p.askSQL(conn),
			answering(func() gjson.Result { return web.post(token, call) }),
			answering(func() gjson.Result { return gjson.Parse(p.execute("sb-mcp", append(flags, "query", call)...)) }),
			answering(func() gjson.Result { return stdio.query(call) }),
		}
		if f.Tenant { // stdio has no roles
			peers = peers[:3]
		}
		if f.Pools {
			peers[0] = withRowsOf(peers[1], peers[0])
		}
		times := race(peers, sales.Question{Name: f.Name, SQL: []string{f.SQL}}, fewestTurns, p.commit)
		shown := slices.Repeat([]string{"-"}, 4)
		for i, t := range times {
			shown[i] = showTime(t)
		}
		report(f.Name, shown[0], shown[3], shown[1], shown[2], fmt.Sprintf("%.2f", times[1].Seconds()/times[0].Seconds()))
	}
}

// answering makes a peer of a function that returns an envelope.
func answering(ask func() gjson.Result) peer {
	return func(q sales.Question) (time.Duration, []string) {
		began := time.Now()
		answer := ask()
		took := time.Since(began)
		if answer.Get("error").IsObject() {
			check(fmt.Errorf("%s: %s", q.Name, answer.Get("error.message")))
		}
		return took, valuesOf(answer.Get("data.rows"))
	}
}

// withRowsOf returns a peer that takes as long as one, and gives the rows of another.
func withRowsOf(rows, timed peer) peer {
	values := sync.OnceValue(func() []string { _, values := rows(sales.Question{}); return values })
	return func(q sales.Question) (time.Duration, []string) {
		took, _ := timed(q)
		return took, values()
	}
}

// post returns the envelope of a call of query.
func (s *webServer) post(token, call string) gjson.Result {
	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"query","arguments":` + call + `}}`
	req := must(http.NewRequestWithContext(s.ctx, http.MethodPost, "http://"+s.address+"/mcp", strings.NewReader(body)))
	req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	resp, err := http.DefaultClient.Do(req)
	check(err)
	defer resp.Body.Close()
	return gjson.GetBytes(must(io.ReadAll(resp.Body)), "result.structuredContent")
}

// output returns what a shell line prints.
func (p project) output(line string) string { return strings.TrimSpace(p.execute("bash", "-c", line)) }

// execute runs a program, and returns what it has printed. If it prints nothing, it must have failed.
func (p project) execute(program string, args ...string) string {
	out, err := p.program(program, args...).Output()
	if len(out) == 0 {
		check(fmt.Errorf("%s %q prints nothing: %w", program, args, err))
	}
	return string(out)
}
