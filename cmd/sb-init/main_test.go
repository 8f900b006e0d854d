package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"sb/lib/operate/demo"
	"sb/lib/test/agenttest"
	"sb/lib/test/llmtest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const shop = `
CREATE TABLE customers (id int PRIMARY KEY, email text, password_hash text);
CREATE TABLE products (id int PRIMARY KEY, name text);
CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, product_id int REFERENCES products,
  status text, total numeric, created_at timestamptz);
CREATE TABLE secrets (id int PRIMARY KEY);
INSERT INTO customers VALUES (1, 'a@example.com', 'x');
INSERT INTO products VALUES (1, 'Kettle');
INSERT INTO orders SELECT n, 1, 1, (ARRAY['open', 'paid'])[n % 2 + 1], n, '2026-01-01' FROM generate_series(1, 10) n;`

// A user has a home, a project folder and a database of their own.
type user struct {
	*testing.T
	db        *pgtest.DB
	home, dir string
	env       []string
}

func newUser(t *testing.T, sql string) *user {
	u := &user{T: t, db: pgtest.New(t), home: t.TempDir(), dir: t.TempDir()}
	u.db.Exec(t, sql)
	// The model is not in this cache, and cannot be downloaded.
	u.env = []string{"HOME=" + u.home, "XDG_CONFIG_HOME=" + u.home, "CODEX_HOME=", "CLAUDE_CONFIG_DIR=",
		"SB_CACHE_DIR=" + t.TempDir(), "HF_ENDPOINT=none://", "DATABASE_URL=" + u.db.URL}
	return u
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) run(code int, line string) sbtest.Result {
	u.Helper()
	r := sbtest.Run(u, sbtest.Cmd{Args: strings.Fields(line), Env: u.env, Dir: u.dir})
	if r.Code != code {
		u.Fatalf("%s: exit %d, want %d\n%s%s", line, r.Code, code, r.Stdout, r.Stderr)
	}
	return r
}

func (u *user) read(path ...string) string {
	u.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	u.must(err)
	return string(data)
}

func (u *user) write(path, content string) {
	u.Helper()
	u.must(os.WriteFile(filepath.Join(u.dir, path), []byte(content), 0o600))
}

func (u *user) expect(text string, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if absent, ok := strings.CutPrefix(part, "!"); ok == strings.Contains(text, absent) {
			u.Errorf("want %q of:\n%s", part, text)
		}
	}
}

func (u *user) metrics() string { return u.run(0, "sb-mcp call list_metrics").Stdout }

// ask starts a config's server as a host would, and makes each call that sb-init proposed.
func (u *user) ask(config, story string) {
	u.Helper()
	entry := gjson.Get(config, "mcpServers.schemabrain")
	var env []string
	for name, value := range entry.Get("env").Map() {
		env = append(env, name+"="+value.Str)
	}
	if command := entry.Get("command").Str; command != sbtest.Bin(u, "sb-mcp") {
		u.Errorf("the command is %q", command)
	}
	session := agenttest.Stdio(u, append(env, "HF_ENDPOINT=none://"), agenttest.Strings(entry.Get("args"))...)
	calls := strings.Split(story, "     query ")[1:]
	if len(calls) != 3 {
		u.Errorf("want three questions:\n%s", story)
	}
	for _, call := range calls {
		call, _, _ = strings.Cut(call, "\n")
		if env := session.Call(u, "query", call); env.Get("data.row_count").Int() == 0 {
			u.Errorf("%s gave %s", call, env)
		}
	}
	session.Close()
}

func TestOneCommandGivesAnswers(t *testing.T) {
	t.Parallel()
	u := newUser(t, shop)
	r := u.run(0, "sb-init")
	u.ask(r.Stdout, r.Stderr)
	u.expect(r.Stdout, "!pii-block")
	u.expect(r.Stderr, "customers.password_hash", "customers.email", "keywords alone", "by order status?", "Which product", "this role can write")
	if files, _ := os.ReadDir(u.home); len(files) > 0 {
		t.Errorf("no host was named, yet there is %v", files)
	}
}

func TestRunningAgainLosesNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t, shop)
	u.run(0, "sb-init --host cursor --exclude secrets --pii-block health")
	config := u.read(u.home, ".cursor", "mcp.json")
	u.expect(u.run(0, "sb-init --host cursor").Stderr, "no change", "already wired", "leaving out secrets")

	count := func(name, entity, about string) string {
		return "{version: 1, name: " + name + ", description: " + about + ", entity: " + entity + ", measure: {agg: count, column: id}}"
	}
	u.write("elsewhere.yaml", count("average_order_value", "order", "from elsewhere")+"\n---\n"+count("refund_count", "order", "mine"))
	u.run(0, "sb-store apply elsewhere.yaml")
	edited := count("revenue", "order", "edited")
	u.write("schemabrain/metrics/revenue.yaml", edited)
	u.db.Exec(t, "CREATE TABLE refunds (id int PRIMARY KEY, amount numeric); DROP TABLE customers CASCADE")

	u.expect(u.run(2, "sb-init --host cursor").Stderr, "not confirmed", "refund_amount")
	u.expect(u.metrics(), "!refund_amount")
	u.expect(u.run(0, "sb-init --host cursor --yes").Stderr, "out of date", "kept as stored")
	u.expect(u.metrics(), "refund_amount", "from elsewhere", "mine", "edited", "!secret")
	if u.read(u.dir, "schemabrain/metrics/revenue.yaml") != edited || u.read(u.home, ".cursor", "mcp.json") != config {
		t.Error("a file was overwritten")
	}

	u.dir = t.TempDir()
	u.expect(u.run(2, "sb-init --host cursor --no-embed").Stderr, "already serves")
	u.expect(u.run(0, "sb-init --host cursor --no-embed --yes").Stderr, "mcp.json.bak")
}

func TestFlags(t *testing.T) {
	t.Parallel()
	u := newUser(t, shop)
	for line, message := range map[string]string{
		"--host emacs": "use one of", "--demo --schema a": "takes no", "--env-var postgres://x": "name of a variable",
		"--url-env NOPE": "NOPE is not set", "--from-dbt nope.json": "nope.json", "--source postgres://u:hunter2@h/d": "holds a password",
	} {
		u.expect(u.run(2, "sb-init "+line).Stderr, message, "!hunter2")
	}
	u.env = append(u.env, "PGSSLPASSWORD=hunter2")
	r := u.run(0, "sb-init --skip-index --print-only --host codex --env-var PG --enable-sonnet")
	u.expect(r.Stdout+r.Stderr, "[mcp_servers.schemabrain]", `"--url-env", "PG"`, "--enable-sonnet has no effect", "fill in PGSSLPASSWORD", "!hunter2")
	if files, _ := os.ReadDir(u.dir); len(files) > 0 {
		t.Errorf("nothing was indexed, yet there is %v", files)
	}
	u.expect(u.run(0, "sb-init --no-embed --no-entities").Stderr, "nothing to ask about")
	u.run(0, "sb-init --no-embed --no-metrics --no-joins --emit-yaml-dir out")
	if files, _ := filepath.Glob(filepath.Join(u.dir, "out", "*", "*")); len(files) != 4 {
		t.Errorf("want the four entities, got %v", files)
	}
	u.write("schemabrain/pii_policy.yaml", "{version: 1, block: [], column_overrides: {public.customers.email: {sensitivity: public}}}")
	u.expect(u.run(2, "sb-init --no-embed --skip-index").Stderr, "The policy changes", "+   public.customers.email")
	u.write("schemabrain/bad.yaml", "version: 1\nname: [")
	u.write("schemabrain/unfit.yaml", "{version: 1, name: unfit, entity: order, measure: {agg: sum, column: totl}}")
	u.expect(u.run(1, "sb-init --no-embed --yes").Stderr, "bad.yaml", "unfit.yaml")
}

func TestClaudeIsAskedOnlyWithEnrich(t *testing.T) {
	u := newUser(t, shop)
	server := llmtest.New(t, func(string) llmtest.Reply { return llmtest.Reply{Text: `{"description":"As Claude put it."}`} })
	u.env = append(u.env, "ANTHROPIC_API_KEY="+llmtest.Key)
	u.run(0, "sb-init --no-embed")
	u.expect(u.run(3, "sb-init --no-embed --yes --enrich --metrics-max-cost-usd 0").Stdout, "mcpServers")
	if sent := server.Bodies(); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}
	u.run(0, "sb-init --no-embed --yes --enrich")
	u.expect(u.run(0, "sb-store dump").Stdout, "As Claude put it.")
	u.expect(u.run(0, "sb-mcp call list_entities").Stdout, "As Claude put it.")
	u.expect(strings.Join(server.Bodies(), ""), "email", "!password_hash")
}

// wizard runs sb-init on a terminal. The script has each prompt, then what is
// typed at it. It returns all that was shown.
func (u *user) wizard(code int, script ...string) string {
	u.Helper()
	cmd := exec.CommandContext(u.Context(), sbtest.Bin(u, "sb-init"), "--no-embed")
	cmd.Dir, cmd.Env = u.dir, slices.Concat(os.Environ(), u.env)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
	if errors.Is(err, pty.ErrUnsupported) {
		sbtest.Need(u, "a pseudo-terminal", err)
	}
	u.must(err)
	defer terminal.Close()
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	var screen strings.Builder
	for step := range slices.Chunk(script, 2) {
		for from := screen.Len(); !strings.Contains(screen.String()[from:], step[0]); {
			if _, err := io.CopyN(&screen, terminal, 1); err != nil {
				u.Fatalf("never asked %q:\n%s", step[0], &screen)
			}
		}
		_, err := io.WriteString(terminal, step[1])
		u.must(err)
	}
	_, _ = io.Copy(&screen, terminal) // Linux ends a terminal with an error
	_ = cmd.Wait()
	if cmd.ProcessState.ExitCode() != code {
		u.Fatalf("%v, want %d:\n%s", cmd.ProcessState, code, &screen)
	}
	return screen.String()
}

func TestWizard(t *testing.T) {
	t.Parallel()
	u := newUser(t, shop)
	u.wizard(130, "DATABASE_URL? [y/N]", "\x03")
	u.wizard(2, "DATABASE_URL? [y/N]", "y\r", contactQuestion, "\r", "Apply this?", "perhaps\r", "[Y/n] ", "n\r")
	u.expect(u.metrics(), `"empty"`)

	u.env = append(u.env, "DATABASE_URL=")
	screen := u.wizard(0, "Connection:", "hunter2\r", "Connection:", u.db.URL+"&sslpassword=hunter2\r", "Apply this?", "\r", "Host [manual]:", "Cursor\r")
	u.expect(screen, "malformed", "holds the password", "!hunter2")
	u.ask(u.read(u.home, ".cursor", "mcp.json"), screen)
	u.expect(u.run(0, "sb-doctor").Stdout, "Cursor serves this store", "only its owner can open "+u.home)
}

func TestEnterPicksTheDemo(t *testing.T) {
	u := &user{T: t, home: t.TempDir(), dir: t.TempDir()}
	t.Setenv("SB_CACHE_DIR", t.TempDir())
	defer func() { u.must(demo.Stop(t.Context())) }()
	u.env = []string{"HOME=" + u.home, "XDG_CONFIG_HOME=" + u.home, "DATABASE_URL="}
	sbtest.Bin(t, "sb-mcp")
	screen := u.wizard(0, "Connection:", "\r", "Apply this?", "\r", "Host [manual]:", "\r")
	_, entry, _ := strings.Cut(screen, "MCP settings")
	u.ask(entry, screen)
	if files, _ := os.ReadDir(u.dir); len(files) > 0 {
		t.Errorf("the demo left %v in the working folder", files)
	}
}
