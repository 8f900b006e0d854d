// Package agenttest lets a test play an agent against a real database: in the
// test's own process with [New], or over MCP with the real server with [Stdio] or [Listen].
package agenttest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/cli/sibling"
	"sb/lib/index"
	"sb/lib/model/defs"
	"sb/lib/policy"
	"sb/lib/policy/identity"
	"sb/lib/serve"
	"sb/lib/serve/envelope"
	"sb/lib/serve/tools"
	"sb/lib/store"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// An Agent calls the tools of a server that lasts as long as the test.
type Agent struct {
	// StorePath is in a folder of its own.
	StorePath string
	Server    *serve.Server

	db     *pgtest.DB
	store  *store.Store
	log    *sbtest.Buffer
	caller *identity.Identity
}

// New indexes a database, without vectors, applies the documents of yaml, and
// serves the store as sb-mcp does by default, but for what the options change.
func New(t testing.TB, db *pgtest.DB, yaml string, options ...func(*serve.Options)) *Agent {
	t.Helper()
	a := &Agent{StorePath: filepath.Join(t.TempDir(), "schemabrain.db"), db: db, log: new(sbtest.Buffer)}
	var err error
	a.store, err = store.Create(a.StorePath)
	must(t, "create the store", err)
	t.Cleanup(func() { must(t, "close the store", a.store.Close()) })
	a.Reindex(t)
	if yaml != "" {
		must(t, "apply the definitions", a.Apply(t, yaml))
	}

	opts := serve.Options{
		StorePath: a.StorePath, Connection: db.URL,
		Timeout: 30 * time.Second, MaxCost: 30 * time.Second, MaxRows: 10_000, Logf: a.logf,
	}
	opts.Rules.MinGroupSize = policy.DefaultMinGroupSize
	for _, change := range options {
		change(&opts)
	}
	a.Server, err = serve.Open(t.Context(), opts)
	must(t, "open the server", err)
	t.Cleanup(func() { must(t, "close the server", a.Server.Close()) })
	return a
}

// Reindex loads the database's catalog into the store again, as its superuser.
// Any schemas replace those of the last time.
func (a *Agent) Reindex(t testing.TB, schemas ...string) {
	t.Helper()
	stages := a.pipeline(t)
	stages.Schemas = schemas
	if err := stages.Index(t.Context(), a.db.URL); err != nil {
		t.Fatalf("index: %v\n%s", err, a.Log())
	}
}

// ApplyFolder applies the definitions in a folder, which must be valid.
func (a *Agent) ApplyFolder(t testing.TB, dir string) {
	t.Helper()
	if err := a.pipeline(t).Apply(t.Context(), dir); err != nil {
		t.Fatalf("apply %s: %v\n%s", dir, err, a.Log())
	}
}

func (a *Agent) pipeline(t testing.TB) *index.Pipeline {
	bin := sbtest.BinDir(t)
	return &index.Pipeline{Programs: sibling.Runner{Dir: bin, Stderr: a.log}, Store: a.store}
}

// Apply applies the documents of yaml, as sb-store apply would.
func (a *Agent) Apply(t testing.TB, yaml string) error {
	t.Helper()
	return a.apply(t, yaml, store.ApplyOptions{})
}

// OpenAll applies the documents of yaml with a policy that makes every column public.
func (a *Agent) OpenAll(t testing.TB, yaml string) {
	t.Helper()
	snapshot, err := a.store.Snapshot(t.Context())
	must(t, "read the store", err)
	yaml += "\n---\nversion: 1\nblock: []\ncolumn_overrides:\n"
	for _, table := range snapshot.Catalog.Tables {
		for _, c := range table.Columns {
			yaml += "  " + policy.OverrideLine(table.ColumnID(c.Name), catalog.Public, 0) + "\n"
		}
	}
	must(t, "apply the definitions", a.apply(t, yaml, store.ApplyOptions{ForceDowngrade: true}))
}

func (a *Agent) apply(t testing.TB, yaml string, options store.ApplyOptions) error {
	t.Helper()
	path := filepath.Join(t.TempDir(), "definitions.yaml")
	must(t, "write the definitions", os.WriteFile(path, []byte(yaml), 0o600))
	set, err := defs.Read(path)
	if err == nil {
		_, err = a.store.Apply(t.Context(), set, options)
	}
	return err
}

// As returns an agent of the same server whose user has a role, with claims written as KEY=VALUE.
func (a *Agent) As(t testing.TB, role string, claims ...string) *Agent {
	t.Helper()
	other := *a
	other.caller = &identity.Identity{Role: role}
	for _, claim := range claims {
		must(t, "read a claim", other.caller.Claims.Set(claim))
	}
	return &other
}

// Context returns that of the agent's calls, which says who its user is.
func (a *Agent) Context(t testing.TB) context.Context {
	return identity.NewContext(t.Context(), a.caller)
}

// Call returns the envelope of one call, and fails the test if it is malformed.
func (a *Agent) Call(t testing.TB, tool, arguments string) gjson.Result {
	t.Helper()
	reply := a.Server.Call(a.Context(t), tools.Request{Tool: tool, Arguments: []byte(arguments), Caller: t.Name()})
	return checked(t, string(reply.JSON))
}

// ToolOf returns the tool that takes the arguments: query if they have select, and otherwise get_metric.
func ToolOf(arguments string) string {
	if gjson.Get(arguments, "select").Exists() {
		return "query"
	}
	return "get_metric"
}

// Rows calls query or get_metric and returns each row's values joined by "|", with NULL
// as "null". It fails the test unless the call gives data.
func (a *Agent) Rows(t testing.TB, arguments string) []string {
	t.Helper()
	env := a.Call(t, ToolOf(arguments), arguments)
	if !env.Get("data.rows").IsArray() {
		t.Fatalf("%s gave no data: %s\n%s", arguments, env.Get("error"), a.Log())
	}
	var rows []string
	for _, row := range env.Get("data.rows").Array() {
		var values []string
		for _, v := range row.ForEach {
			if v.Type == gjson.String {
				v.Raw = v.Str
			}
			values = append(values, v.Raw)
		}
		rows = append(rows, strings.Join(values, "|"))
	}
	return rows
}

// Log returns what the operator has been told so far.
func (a *Agent) Log() string { return a.log.String() }

func (a *Agent) logf(format string, args ...any) { fmt.Fprintf(a.log, format+"\n", args...) }

var envelopeKeys = []string{
	"status", "data", "error", "confidence", "provenance", "follow_up_hints", "degradation_reason", "notes", "charter_version", "token_estimate",
}

func checked(t testing.TB, encoded string) gjson.Result {
	t.Helper()
	if !gjson.Valid(encoded) {
		t.Fatalf("the envelope is not JSON: %.2000s", encoded)
	}
	if len(encoded) > envelope.MaxBytes {
		t.Errorf("the envelope has %d bytes: %.500s", len(encoded), encoded)
	}
	env := gjson.Parse(encoded)
	if keys := Strings(env.Get("@keys")); !slices.Equal(keys, envelopeKeys) {
		t.Errorf("the envelope has the keys %v, want %v", keys, envelopeKeys)
	}
	return env
}

// Strings returns the items of a JSON list as text.
func Strings(list gjson.Result) []string {
	var items []string
	for _, item := range list.Array() {
		items = append(items, item.String())
	}
	return items
}

func must(t testing.TB, what string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", what, err)
	}
}
