//go:build linux

package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"sb/lib/catalog"
	"sb/lib/store"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// install returns a folder with a copy of sb-mcp, and links to these programs.
func install(t *testing.T, programs ...string) string {
	t.Helper()
	dir := t.TempDir()
	// Another process writes the copy: a file that was open for writing in this
	// one, while a parallel test started a program, could not be run.
	if got := sbtest.Run(t, sbtest.Cmd{Args: []string{"/bin/cp", sbtest.Bin(t, "sb-mcp"), dir}}); got.Code != 0 {
		t.Fatalf("%+v", got)
	}
	for _, name := range programs {
		sbtest.Check(t, os.Symlink(sbtest.Bin(t, name), filepath.Join(dir, name)))
	}
	return dir
}

func TestStagesAreFoundThroughALink(t *testing.T) {
	db, dir := database(t), t.TempDir()
	write(t, filepath.Join(dir, "schemabrain", "all.yaml"), definitions)
	link := filepath.Join(dir, "server")
	sbtest.Check(t, os.Symlink(sbtest.Bin(t, "sb-mcp"), link))
	got := sbtest.Run(t, sbtest.Cmd{
		Args: []string{link, "call", "--index", "get_metric", `{"name":"billed"}`},
		Env:  append(noModel(t), "PATH=", "DATABASE_URL="+db.URL), Dir: dir,
	})
	if got.Code != 0 || !strings.Contains(got.Stdout, `"billed":12`) || strings.Count(got.Stdout, "\n") != 1 {
		t.Errorf("%+v", got)
	}
}

func TestAFailureIsToldOnce(t *testing.T) {
	db := database(t)
	path := agenttest.New(t, db, definitions).StorePath
	elsewhere := pgtest.New(t)
	for cause, c := range map[string]sbtest.Cmd{
		"there is no sb-tag in":    {Args: []string{filepath.Join(install(t, "sb-introspect", "sb-store"), "sb-mcp")}, Env: []string{"DATABASE_URL=" + db.URL}},
		`"missing" does not exist`: {Args: []string{"sb-mcp"}, Env: []string{"DATABASE_URL=" + db.Server.URL("missing")}},
		"a store holds one":        {Args: []string{"sb-mcp"}, Env: []string{"DATABASE_URL=" + elsewhere.URL}},
	} {
		c.Args = append(c.Args, "--index", "--store-path", path, "call", "list_metrics")
		got := sbtest.Run(t, c)
		if got.Code != 2 || !strings.Contains(got.Stderr, cause) || strings.Count("\n"+got.Stderr, "\nsb-") != 1 {
			t.Errorf("want one message, with %q: %+v", cause, got)
		}
	}
}

func TestStagesKeepTheScopeAndIgnoreStrayVariables(t *testing.T) {
	db := database(t)
	path := agenttest.New(t, db, definitions).StorePath
	env := append(noModel(t), "DATABASE_URL="+db.URL, "SB_STORE_PATH="+path)
	run := func(stdin string, args ...string) string {
		t.Helper()
		got := sbtest.Run(t, sbtest.Cmd{Args: args, Stdin: stdin, Env: env})
		if got.Code != 0 {
			t.Fatalf("%s: %+v", args, got)
		}
		return got.Stdout
	}
	run(run(run("", "sb-introspect", "--schema", "public", "--exclude", "old_*", "--no-sample"), "sb-tag"), "sb-store")
	sbtest.Check(t, os.Mkdir(store.DefinitionsDir(path), 0o700))
	run("", "sb-mcp", "call", "--index", "list_metrics") // an empty folder is no failure

	write(t, filepath.Join(store.DefinitionsDir(path), "n.yaml"), "{version: 1, name: n, entity: invoice, measure: {agg: count, column: id}}")
	env = append(env, "SB_PRUNE=true", "SB_QUIET=maybe", "SB_URL_ENV=SB_SHOP", "SB_SHOP="+db.URL, "DATABASE_URL="+db.Server.URL("missing"))
	metrics := run("", "sb-mcp", "call", "--index", "--exclude", "vehicles", "list_metrics")
	if !strings.Contains(metrics, `"billed"`) || !strings.Contains(metrics, `"n"`) {
		t.Errorf("the metrics are %s", metrics)
	}
	want := catalog.Scope{Schemas: []string{"public"}, Exclude: []string{"old_*", "vehicles"}, NoSample: true}
	if got := *sbtest.Must(store.Read(t.Context(), path)).Catalog.Source.Scope; !reflect.DeepEqual(got, want) {
		t.Errorf("the scope is %+v, want %+v", got, want)
	}
}

func TestVectorsLeaveANewerCatalog(t *testing.T) {
	db, model := database(t), sbtest.Model(t)
	agent := agenttest.New(t, db, definitions)
	var asked atomic.Bool
	release := make(chan struct{})
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(true)
		select {
		case <-release:
			http.ServeFile(w, r, filepath.Join(model, filepath.Base(r.URL.Path)))
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(hub.Close)
	s := agenttest.Stdio(t, []string{"SB_CACHE_DIR=" + t.TempDir(), "HF_ENDPOINT=" + hub.URL, "DATABASE_URL=" + db.URL}, "--index", "--store-path", agent.StorePath)
	sbtest.Eventually(t, "the download", asked.Load)
	db.Exec(t, "CREATE TABLE later (id int)")
	agent.Reindex(t)
	close(release)
	expect(t, s.Call(t, "find_relevant_tables", `{"query":"medical doctors"}`), "[status,data.0.qualified_name]", `["success","public.physicians"]`)
	expect(t, s.Call(t, "describe_table", `{"qualified_name":"later"}`), "status", `"success"`)
}

func TestStagesEndWithTheServer(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*agenttest.Session) error{
		"end of stdin": func(s *agenttest.Session) error { return s.In.Close() },
		"SIGTERM":      func(s *agenttest.Session) error { return s.Process.Signal(syscall.SIGTERM) },
		"SIGKILL":      func(s *agenttest.Session) error { return s.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			// This database takes the connection, and never answers.
			silent := sbtest.Must(net.Listen("tcp", "127.0.0.1:0"))
			defer silent.Close()
			url := fmt.Sprintf("postgres://u:hunter2@%s/shop?connect_timeout=600", silent.Addr())
			s := agenttest.Stdio(t, []string{"DATABASE_URL=" + url}, "--index", "--store-path", filepath.Join(t.TempDir(), "store.db"))

			var stage string
			sbtest.Eventually(t, "sb-introspect", func() bool {
				stage = child(s.Process.Pid)
				return stage != "" && strings.Contains(commandLine(stage), "sb-introspect")
			})
			if args := commandLine(stage); strings.Contains(args, "hunter2") || strings.Contains(args, "shop") {
				t.Errorf("the stage's command line is %q", args)
			}
			server := fmt.Sprint("/proc/", s.Process.Pid)
			protocol := []string{openFile(server, 0), openFile(server, 1)}
			for fd := range 3 {
				if slices.Contains(protocol, openFile(stage, fd)) {
					t.Errorf("the stage's file %d is the server's stdin or stdout", fd)
				}
			}

			sbtest.Check(t, end(s))
			if got := s.Wait(); strings.Contains(got.Stderr, "sb-introspect") {
				t.Errorf("%+v", got)
			}
			sbtest.Eventually(t, "the stage to end", func() bool { return commandLine(stage) == "" })
		})
	}
}

// child returns the folder in /proc of a process's child, or "" if it has none.
func child(parent int) string {
	processes, _ := filepath.Glob("/proc/[0-9]*") // the pattern is valid
	for _, process := range processes {
		if status, _ := os.ReadFile(process + "/status"); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", parent)) {
			return process
		}
	}
	return ""
}

// commandLine is empty for a process that has ended.
func commandLine(process string) string {
	args, _ := os.ReadFile(process + "/cmdline")
	return string(args)
}

func openFile(process string, fd int) string {
	return sbtest.Must(os.Readlink(fmt.Sprint(process, "/fd/", fd)))
}
