//go:build linux

package faults

import (
	"os/exec"
	"strings"
	"testing"

	"sb/lib/audit"
	"sb/lib/serve/envelope"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// says runs a command line with more variables, and checks its exit status and a part of its output.
func (r *rig) says(env []string, line string, code int, want string) {
	r.Helper()
	got := sbtest.Run(r, sbtest.Cmd{Args: strings.Fields(line), Env: append(r.env(), env...), Dir: r.dir})
	if got.Code != code || !strings.Contains(got.Stdout+got.Stderr, want) {
		r.Errorf("%s: %+v, want exit status %d and %q", line, got, code, want)
	}
}

func logAt(url string) []string { return []string{"SB_AUDIT_URL_ENV=LOG", "LOG=" + url} }

func TestNoCommandTakesTheStoreForALogThatMoved(t *testing.T) {
	r, log := newRig(t), pgtest.New(t)
	shared, inPostgres := logAt(log.URL), "the Postgres database "+log.Name
	r.ok("", "sb-store", "apply", r.write("roles.yaml", "{version: 1, roles: {robot: {}}}"))
	r.says(nil, "sb-store token add acme --role robot", 0, "in the store")
	r.says(shared, "sb-audit setup", 0, inPostgres)
	r.says(shared, "sb-store token add typo --role robo", 2, "no role")
	r.says(shared, "sb-store token add acme --role robot", 0, inPostgres)
	for _, line := range []string{"sb-store token revoke acme", "sb-store token list", "sb-audit verify", "sb-audit list", "sb-audit archive --before 0s", "sb-dashboard"} {
		r.says(nil, line, 2, "have moved to Postgres")
	}
	r.says(shared, "sb-audit verify", 0, inPostgres)
	r.says(shared, "sb-audit verify --audit-url-env none", 0, "in the store")
	r.says(shared, "sb-store token revoke acme", 0, "revoked the token acme in "+inPostgres)
	r.says(nil, "sb-store token revoke acme --audit-url-env none", 2, "revoked already")
	r.says(append(shared, "SB_ARCHIVE_DIR=vault"), "sb-audit archive --before 0s", 0, "of "+inPostgres+" on ")
}

func TestTailWaitsForTheLog(t *testing.T) {
	r, log := newRig(t), pgtest.Server(t)
	shared := logAt(log.URL)
	r.ok("", "sb-store", "apply", r.write("roles.yaml", "{version: 1, roles: {robot: {}}}"))
	r.says(shared, "sb-audit setup", 0, "")
	r.says(shared, "sb-store token add earlier --role robot", 0, "")

	var out sbtest.Buffer
	tail := exec.CommandContext(t.Context(), sbtest.Bin(t, "sb-audit"), "tail")
	tail.Env, tail.Stdout, tail.Stderr = shared, &out, &out
	r.must(tail.Start())
	t.Cleanup(func() { _ = tail.Wait() }) // it was killed
	await := func(text string) {
		sbtest.Eventually(t, text, func() bool { return strings.Contains(out.String(), text) })
	}
	await("earlier")
	r.must(log.Server.Stop(t.Context()))
	await("waiting for the log")
	r.must(log.Server.Restart(t.Context()))
	r.says(shared, "sb-store token add later --role robot", 0, "")
	await("later")
	if got := out.String(); strings.Count(got, "earlier") != 1 || !strings.Contains(got, "the log is back") {
		t.Errorf("tail printed\n%s", got)
	}
}

func TestTheLogThroughPgBouncer(t *testing.T) {
	r, log := rigOn(t, pgtest.New(t)), pgtest.New(t)
	r.throughPgBouncer()
	r.setUp()
	r.ok("", "sb-store", "apply", r.write("roles.yaml", "{version: 1, roles: {robot: {}}}"))
	log.Exec(t, "GRANT CREATE ON SCHEMA public TO analyst")
	pooled := strings.Replace(r.conn, "/"+r.db.Name+"?", "/"+log.Name+"?", 1)
	shared := logAt(pooled)
	r.says(shared, "sb-audit setup", 0, "created")
	r.says(shared, "sb-store token add acme --role robot", 0, "sb_")

	t.Setenv("LOG", pooled)
	var writers [2]*audit.Log
	for i := range writers {
		writers[i] = sbtest.Must(audit.Location{URLEnv: "LOG"}.Open(t.Context(), ""))
		defer writers[i].Close()
	}
	for i := range 6 {
		r.must(writers[i%2].Append(t.Context(), audit.Entry{Tool: "query", Status: envelope.Success}))
	}
	r.says(shared, "sb-mcp call --role robot list_metrics", 0, "takings")
	r.says(shared, "sb-audit list --caller robot --search list_metrics", 0, "list_metrics")
	r.says(shared, "sb-store token revoke acme", 0, "revoked")
	r.says(shared, "sb-audit archive --before 0s --archive-dir vault", 0, "moved rows 1 to 8")
	r.says(shared, "sb-audit verify", 0, "intact: 10 rows")
}
