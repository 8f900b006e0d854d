package release

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// An oldProject is a copy of what an earlier release made; see testdata/upgrade.
type oldProject struct {
	*testing.T
	dir string
	env []string
}

func TestProjectsOfEarlierReleases(t *testing.T) {
	root := filepath.Join(sbtest.Root(), "testdata", "upgrade")
	db := pgtest.New(t).Sibling(t, "ferry")
	restored := pgtest.New(t)
	for _, db := range []*pgtest.DB{db, restored} {
		db.Exec(t, string(sbtest.Must(os.ReadFile(filepath.Join(root, "ferry.sql")))))
	}
	for _, release := range []string{"3f61d02"} {
		for name, check := range map[string]func(oldProject){
			"served as it is":     oldProject.checkServed,
			"copied and archived": oldProject.checkArchived,
			"served from a copy":  func(p oldProject) { p.checkCopy(restored) },
			"folder unchanged":    oldProject.checkFolder,
			"drafts remembered":   oldProject.checkDrafts,
			"vectors still fit":   oldProject.checkVectors,
			"indexed once again":  oldProject.checkReindexed,
		} {
			t.Run(release+"/"+name, func(t *testing.T) {
				p := oldProject{T: t, dir: t.TempDir()}
				sbtest.Check(t, os.CopyFS(p.dir, os.DirFS(filepath.Join(root, release))))
				p.env = []string{"DATABASE_URL=" + db.URL, "SB_STORE_PATH=" + filepath.Join(p.dir, "schemabrain.db")}
				check(p)
			})
		}
	}
}

func (p oldProject) checkServed() {
	rows := p.checkpointRows()
	p.checkLog(rows, rows)
	p.checkLog(rows, rows+p.checkAnswers())
}

// checkArchived lets a role and its token upgrade a copy of the store, and an archive the store itself.
func (p oldProject) checkArchived() {
	rows := p.checkpointRows()
	p.run("", "sb-store backup copy.db")
	p.run("", "sb-store token list --store-path copy.db")
	sbtest.Check(p, os.WriteFile(filepath.Join(p.dir, "roles.yaml"), []byte("{version: 1, roles: {finance: {}}}"), 0o600))
	p.run("", "sb-store apply roles.yaml --store-path copy.db")
	p.run("", "sb-store token add reports --role finance --store-path copy.db")
	p.run("", "sb-audit verify --store-path copy.db")
	p.run("", "sb-audit archive --before 0s")
	p.checkLog(rows, rows+1+p.checkAnswers())
}

func (p oldProject) checkCopy(db *pgtest.DB) {
	p.env = append(p.env, "DATABASE_URL="+db.URL)
	request := gjson.Get(p.read("answers.jsonl"), "request").Raw
	got := sbtest.Run(p, sbtest.Cmd{Args: []string{"sb-mcp", "call", "get_metric", request}, Env: p.env})
	if got.Code != 1 || !strings.Contains(got.Stderr, "--expect-database "+db.Name) {
		p.Errorf("with no flag: %+v", got)
	}
	p.env = append(p.env, "SB_EXPECT_DATABASE="+db.Name)
	p.checkAnswers()
}

func (p oldProject) checkFolder() {
	rows := p.checkpointRows()
	p.run("", "sb-store diff")
	if changes := p.run("", "sb-store apply --prune"); changes != "" {
		p.Errorf("applying the folder changed\n%s", changes)
	}
	p.checkLog(rows, rows)
}

// checkDrafts wants the release's files as they were, edited or not, and none that was deleted.
func (p oldProject) checkDrafts() {
	const deleted = "schemabrain/metrics/port_count.yaml"
	before := map[string]string{}
	for _, path := range sbtest.Must(fs.Glob(os.DirFS(p.dir), "schemabrain/*/*.yaml")) {
		before[path] = p.read(path)
	}
	p.run(p.run("", "sb-store dump"), "sb-suggest")
	for path, yaml := range before {
		if after := p.read(path); after != yaml {
			p.Errorf("%s became\n%s", path, after)
		}
	}
	if _, err := os.Stat(filepath.Join(p.dir, deleted)); err == nil || len(before) == 0 {
		p.Error("the deleted draft came back, or there were none")
	}
	p.run("", "sb-store apply")
}

func (p oldProject) checkVectors() {
	server := agenttest.Stdio(p, p.env, "--model-dir", sbtest.Model(p))
	env := server.Call(p, "find_relevant_tables", `{"query":"diesel in the tank"}`)
	if env.Get("[status,data.0.qualified_name]").Raw != `["success","public.fuel_levels"]` {
		p.Errorf("the search gave %s", env)
	}
}

func (p oldProject) checkReindexed() {
	rows := p.checkpointRows()
	p.run(p.run(p.run("", "sb-introspect"), "sb-tag"), "sb-store")
	p.checkLog(rows, rows+1+p.checkAnswers())
}

// checkAnswers repeats the release's calls, and returns how many there are.
func (p oldProject) checkAnswers() (calls int64) {
	p.Helper()
	server := agenttest.Stdio(p, p.env)
	for line := range strings.Lines(p.read("answers.jsonl")) {
		was := gjson.Parse(line)
		now := server.Call(p, "get_metric", was.Get("request").Raw)
		if rows := now.Get("data.rows"); !reflect.DeepEqual(rows.Value(), was.Get("rows").Value()) || now.Get("error.kind").Str != was.Get("error").Str {
			p.Errorf("the answer was\n%sand is now\n%s", line, now)
		}
		calls++
	}
	if got := server.Close(); got.Code != 0 || calls == 0 {
		p.Errorf("after %d calls, the server ended with %+v", calls, got)
	}
	return calls
}

func (p oldProject) checkpointRows() int64 { return gjson.Get(p.read("checkpoint"), "rows").Int() }

// checkLog verifies the log against the checkpoint, which is at the row held.
func (p oldProject) checkLog(held, now int64) {
	p.Helper()
	want := fmt.Sprintf("checkpoint: held at row %d, now at row %d\n", held, now)
	if got := p.run("", "sb-audit verify --full --checkpoint checkpoint"); !strings.HasSuffix(got, want) {
		p.Errorf("sb-audit printed\n%swant %s", got, want)
	}
}

func (p oldProject) read(name string) string {
	return string(sbtest.Must(os.ReadFile(filepath.Join(p.dir, name))))
}

// run returns the output of a command that must succeed.
func (p oldProject) run(stdin, line string) string {
	p.Helper()
	got := sbtest.Run(p, sbtest.Cmd{Args: strings.Fields(line), Stdin: stdin, Env: p.env, Dir: p.dir})
	if got.Code != 0 {
		p.Fatalf("%s: %+v", line, got)
	}
	return got.Stdout
}
