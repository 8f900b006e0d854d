package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"sb/lib/audit"
	"sb/lib/catalog"
	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/operate/hosts"
	"sb/lib/query"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
	"sb/lib/serve/tools"
)

// An agent calls the real server, as a host's would.
type agent struct {
	*checkup
	session *mcp.ClientSession
	calls   int
}

// verifyTimeout is about what hosts allow a call.
const verifyTimeout = time.Minute

func (e *checkup) verify(ctx context.Context) {
	const name = "verify_server"
	if e.view == nil || e.view.Guard == nil {
		e.add(name, Fail, "the server cannot start without the store and its policy", "fix those first")
		return
	}
	ctx, cancel := context.WithTimeout(ctx, verifyTimeout)
	defer cancel()
	start := time.Now()
	session, err := e.startServer(ctx)
	if err != nil {
		e.fault(name, Fail, err, "")
		return
	}
	defer session.Close()
	listed, err := session.ListTools(ctx, nil)
	if offered := len(tools.NewOffer(e.view.Guard.DeclaredOnly, true).Tools); err != nil || len(listed.Tools) != offered {
		e.add(name, Fail, fmt.Sprintf("the server does not list its %d tools", offered), "install sb-mcp and sb-doctor from one release")
		return
	}
	e.pass(name, "sb-mcp lists its %d tools", len(listed.Tools))
	a := &agent{checkup: e, session: session}
	a.browseCatalog(ctx)
	a.askForCheapestMetric(ctx)
	a.askForBlockedColumn(ctx)
	a.checkLogged(ctx, start)
}

// caller is the agent's name in the audit log.
const caller = "sb-doctor"

func (e *checkup) startServer(ctx context.Context) (*mcp.ClientSession, error) {
	program, err := hosts.ServerPath()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, "--store-path", e.StorePath, "--model-dir", e.ModelDir, "--index=false", "--demo=false",
		"--expect-database", e.ExpectedDatabase.String())
	if e.Audit.InPostgres() {
		cmd.Args = append(cmd.Args, "--audit-url-env", string(e.Audit.URLEnv))
	}
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "SB_URL_ENV=") || strings.HasPrefix(pair, "SB_SOURCE=") || strings.HasPrefix(pair, "SB_AUDIT_URL_ENV=")
	})
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = append(cmd.Env, "DATABASE_URL="+e.Connection), &stderr
	client := mcp.NewClient(&mcp.Implementation{Name: caller, Version: cli.Version()}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil { // the transport has waited for the server to exit
		return nil, fmt.Errorf("the server did not start: %s", cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return session, nil
}

// arguments holds those of each call that the agent makes.
type arguments struct {
	Name          string            `json:"name,omitempty"`
	QualifiedName string            `json:"qualified_name,omitempty"`
	Query         string            `json:"query,omitempty"`
	Formulas      []request.Formula `json:"formulas,omitempty"`
}

func (a *agent) call(ctx context.Context, tool string, args arguments) (gjson.Result, error) {
	a.calls++
	result, err := a.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return gjson.Result{}, err
	}
	env := gjson.ParseBytes(envelope.Marshal(result.StructuredContent))
	if fault := env.Get("error"); fault.IsObject() {
		return env, fmt.Errorf("%s: %s", fault.Get("kind"), fault.Get("message"))
	}
	return env, nil
}

// expect makes a call that should be answered.
func (a *agent) expect(ctx context.Context, tool string, args arguments) {
	start := time.Now()
	if env, err := a.call(ctx, tool, args); err != nil {
		a.fault("verify_"+tool, Fail, err, fmt.Sprintf("fix what else fails here, then try sb-mcp call %s with %s", tool, envelope.Marshal(args)))
	} else {
		a.pass("verify_"+tool, "%s in %s for %s", env.Get("status"), time.Since(start).Round(100*time.Microsecond), envelope.Marshal(args))
	}
}

func (a *agent) browseCatalog(ctx context.Context) {
	a.expect(ctx, "list_metrics", arguments{})
	if tables := a.view.Catalog.Tables; len(tables) > 0 {
		a.expect(ctx, "find_relevant_tables", arguments{Query: tables[0].Name})
	}
	if entities := a.view.Model.Entities.Names; len(entities) > 0 {
		a.expect(ctx, "describe_entity", arguments{Name: entities[0]})
	}
}

// askForCheapestMetric asks for the metric that should cost the database least.
// askForCheapestMetric counts an entity's rows where there is no metric.
func (a *agent) askForCheapestMetric(ctx context.Context) {
	type call struct {
		request.GetMetric
		table *catalog.Table
	}
	var metrics, counts []call
	for _, m := range a.view.Model.Metrics.All {
		if m.Anchor != nil && m.Anchor.Table != nil {
			metrics = append(metrics, call{request.GetMetric{Name: m.Name}, m.Anchor.Table})
		}
	}
	for _, e := range a.view.Model.Entities.All {
		if e.Table != nil {
			count := request.Formula{Name: "row_count", Formula: "count(" + catalog.Spell(e.Name) + ".*)"}
			counts = append(counts, call{request.GetMetric{Formulas: []request.Formula{count}}, e.Table})
		}
	}
	cost := func(c call) int64 {
		if !c.table.IsView() && profiled(c.table) {
			return c.table.RowEstimate
		}
		return 1 << 62 // empty, or of unknown size
	}
	cheaper := func(x, y call) int { return cmp.Compare(cost(x), cost(y)) }
	calls := append(slices.SortedStableFunc(slices.Values(metrics), cheaper), slices.SortedStableFunc(slices.Values(counts), cheaper)...)
	compiler := query.Compiler{Model: a.view.Model, Guard: a.view.Guard}
	i := slices.IndexFunc(calls, func(c call) bool {
		_, err := compiler.Compile(c.GetMetric)
		return err == nil
	})
	switch {
	case a.Connection == "":
		a.add("verify_get_metric", Warn, "not tried, as there is no connection string", "set DATABASE_URL")
	case i < 0:
		a.add("verify_get_metric", Warn, "not tried, as no metric can be answered", "run sb-init to draft some, or sb-store apply to load your own")
	default:
		a.expect(ctx, "get_metric", arguments{Name: calls[i].Name, Formulas: calls[i].Formulas})
	}
}

// askForBlockedColumn asks about a blocked column, if there is one.
func (a *agent) askForBlockedColumn(ctx context.Context) {
	for _, t := range a.view.Catalog.Tables {
		for _, c := range t.Columns {
			if a.view.Guard.Blocked(c) == 0 {
				continue
			}
			id := t.ColumnID(c.Name).String()
			if env, _ := a.call(ctx, "describe_column", arguments{QualifiedName: id}); env.Get("error.kind").Str == string(envelope.PIIBlocked) {
				a.pass("verify_refusal", "%s is refused", id)
			} else {
				a.add("verify_refusal", Fail, id+" is blocked, and was not refused as such", "install sb-mcp and sb-doctor from one release")
			}
			return
		}
	}
}

func (a *agent) checkLogged(ctx context.Context, since time.Time) {
	logged, err := a.countLogged(ctx, since)
	if err == nil && logged < a.calls {
		err = fmt.Errorf("only %d of %s are in the audit log", logged, text.Count(a.calls, "call"))
	}
	if err != nil {
		a.fault("verify_audit", Fail, err, "see sb-audit verify")
	} else {
		a.pass("verify_audit", "the audit log has a row for each of the %d calls", a.calls)
	}
}

func (a *agent) countLogged(ctx context.Context, since time.Time) (n int, err error) {
	rows, err := a.listLog(ctx, audit.Filter{Since: since, Limit: 100_000}) // other servers may be writing too
	for _, row := range rows {
		if strings.HasPrefix(row.Caller.Value, caller) {
			n++
		}
	}
	return n, err
}
