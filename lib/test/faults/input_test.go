//go:build linux

package faults

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/model/defs"
	"sb/lib/serve/args"
	"sb/lib/test/sbtest"
)

// capped is like run, with 512 MiB of memory and 10 seconds of processor time.
// Stdin is a file.
func (r *rig) capped(stdin string, args ...string) sbtest.Result {
	r.Helper()
	limits := "ulimit -d 524288; ulimit -t 10"
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		limits = "ulimit -t 100" // the detector maps terabytes
	}
	return r.runAfter(fmt.Sprintf("%s; exec <'%s'", limits, stdin), "", args...)
}

// refused checks that a program failed in a few words of its own.
func (r *rig) refused(got sbtest.Result, words string) {
	r.Helper()
	said := got.Stderr + got.Stdout
	if got.Code != 1 && got.Code != 2 || !strings.Contains(said, words) || strings.Contains(said, "goroutine ") || len(said) > 200_000 {
		r.Errorf("want a refusal with %q, got exit status %d and %d bytes: %.400s", words, got.Code, len(said), said)
	}
}

// An input is bad in one way. Its refusal has the words.
type input struct{ name, content, words string }

// endlessFile stands for the content of a file that never ends.
const endlessFile = "/dev/zero"

// expectRefused puts each input in the named file, and has each command line refuse it.
// The file is their stdin too.
func (r *rig) expectRefused(file string, lines []string, inputs ...input) {
	for _, in := range inputs {
		path := r.write(file, in.content)
		if in.content == endlessFile {
			r.must(os.Remove(path))
			r.must(os.Symlink(endlessFile, path))
		}
		for _, line := range lines {
			r.Run(line+"/"+in.name, func(t *testing.T) {
				r := r.in(t)
				r.refused(r.capped(path, strings.Fields(line)...), in.words)
			})
		}
		r.must(os.Remove(path))
	}
}

func noise() string {
	data := make([]byte, 64<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it cannot fail
	return string(data)
}

// fill repeats an item until it is just under a limit.
func fill(item string, limit int) string { return strings.Repeat(item, (limit-1000)/len(item)) }

// nest is as deep as a list can be under a limit.
func nest(limit int) string { return fill("[", limit/2) + fill("]", limit/2) }

func TestBadStreams(t *testing.T) {
	r := newRig(t)
	const source, table = `{"kind":"source","format":1}` + "\n", `{"kind":"table","schema":"s","name":"t",`
	stages := []string{"sb-tag", "sb-describe --dry-run", "sb-embed", "sb-store", "sb-suggest"}
	r.expectRefused("stream", stages,
		input{"empty", "", "no end record"},
		input{"noise", noise(), "line 1"},
		input{"cut", source + table, "line 2"},
		input{"deep", source + table + `"new":` + nest(1<<20) + "}", "line 2"},
	)
	r.expectRefused("stream", stages[:1],
		input{"endless", endlessFile, "limit of 16 MiB"},
		input{"deepest", source + `{"new":` + nest(catalog.MaxRecordBytes/4) + `,"kind":"table"}`, "line 2"},
		input{"wide", source + table + `"columns":[` + fill("{},", catalog.MaxRecordBytes) + "{}]}", "limit of 500000"},
	)
	if rows := len(r.audited("load")); rows != 1 {
		t.Errorf("there were %d loads", rows)
	}
}

func TestAStreamThatLoadsCanBeReadBack(t *testing.T) {
	r := newRig(t)
	stream := r.ok("", "sb-store", "dump")
	source, _, _ := strings.Cut(stream, "\n")
	for _, odd := range []string{source + "\n" + `{"kind":"end"}`, strings.Replace(stream, `"end","tables"`, `"end","Tables"`, 1)} {
		r.ok(odd, "sb-store")
		r.ok("", "sb-store", "list")
	}
}

func badYAML() []input {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return []input{
		{"noise", noise(), "UTF-8"},
		{"endless", endlessFile, "limit of 4 MiB"},
		{"deep", "block: " + nest(defs.MaxFileBytes), ".yaml"},
		{"aliases", bomb, "limit of"},
		{"alias of itself", "block: &a [*a]", "limit of"},
	}
}

func TestBadDefinitions(t *testing.T) {
	r := newRig(t)
	const metric = "{version: 1, name: m, "
	r.expectRefused("bad.yaml", []string{"sb-store apply bad.yaml"}, append(badYAML(),
		input{"deep formula", metric + "formula: " + strings.Repeat("(", 900) + "takings" + strings.Repeat(")", 900) + "}", "16"},
		input{"long formula", metric + "formula: " + fill("takings+", 1<<20) + "1}", "10000"},
		input{"formula of itself", metric + "formula: m + 1}", "bad.yaml:1"},
		input{"many faults", fill("--- x\n", 1<<20), "bad.yaml:1"},
		input{"wide", "block: [" + fill("x,", defs.MaxFileBytes) + "]", "limit of 500000"},
	)...)
}

func TestBadPolicy(t *testing.T) {
	r := newRig(t)
	const file = "schemabrain/pii_policy.yaml"
	r.expectRefused(file, []string{"sb-mcp", "sb-compile"}, badYAML()...)
	h := r.serve()
	for _, in := range badYAML() {
		r.write(file, in.content)
		h.ask(takings, "policy_blocked")
	}
	r.must(os.Remove(r.path(file)))
	h.ask(takings, rightTakings)
}

func TestBadRequests(t *testing.T) {
	const metric = `{"name":"takings",`
	newRig(t).expectRefused("request", []string{"sb-compile", "sb-mcp call get_metric -"},
		input{"noise", noise(), "JSON"},
		input{"cut", metric, "JSON"},
		input{"endless", endlessFile, ""},
		input{"huge", `{"name":"` + fill("x", 8*args.MaxBytes) + `"}`, "limit"},
		input{"long name", `{"name":"` + fill("x", args.MaxBytes) + `"}`, `"error"`},
		input{"deep", metric + `"filters":[{"value":` + nest(args.MaxBytes) + `}]}`, "JSON"},
		input{"wide", metric + `"filters":[` + fill("{},", args.MaxBytes/4) + `{}]}`, "invalid_argument"},
		input{"huge number", metric + `"filters":[{"column":"sale.cents","op":"gt","value":1e999999999}]}`, "invalid_argument"},
		input{"deep formula", `{"formulas":[{"name":"f","formula":"` + fill("(", args.MaxBytes) + `"}]}`, `"error"`},
	)
}

func TestMCPLineLargerThanMemory(t *testing.T) {
	r := newRig(t)
	path := r.write("lines", "")
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	r.must(err)
	defer f.Close()
	_, err = f.WriteAt([]byte("\n"+`{"jsonrpc":"2.0","id":1,"method":"ping"}`), 600<<20) // after a hole
	r.must(err)
	if got := r.capped(path, "sb-mcp"); got.Code != 0 || !strings.Contains(got.Stdout, "at most 4 MiB") || !strings.Contains(got.Stdout, `"id":1,"result"`) {
		t.Errorf("%+v", got)
	}
}

func TestBadCheckpoints(t *testing.T) {
	const words = "not a checkpoint"
	newRig(t).expectRefused("checkpoint", []string{"sb-audit verify --checkpoint checkpoint"},
		input{"empty", "", words},
		input{"noise", noise(), words},
		input{"endless", endlessFile, words},
		input{"deep", nest(1 << 20), words},
		input{"huge count", `{"sb_checkpoint":1,"rows":1e99}`, words},
	)
}

func TestBadManifests(t *testing.T) {
	r := newRig(t)
	const metadata = `{"metadata":{"dbt_schema_version":"/dbt/manifest/v12.json","adapter_type":"postgres"},"nodes":`
	stream := r.write("stream", r.ok("", "sb-store", "dump"))
	for name, path := range map[string]string{
		"noise":   r.write("noise.json", noise()),
		"endless": endlessFile,
		"cut":     r.write("cut.json", metadata),
		"deep":    r.write("deep.json", metadata+nest(8<<20)+"}"),
	} {
		t.Run(name, func(t *testing.T) {
			r := r.in(t)
			r.refused(r.capped(stream, "sb-suggest", "--from-dbt", path), "manifest")
		})
	}
}

func TestBadHostFiles(t *testing.T) {
	r := newRig(t)
	sbtest.Bin(t, "sb-mcp") // sb-init looks for it
	const wire = "sb-init --yes --skip-index --no-embed --host "
	r.expectRefused(".cursor/mcp.json", []string{wire + "cursor"},
		input{"noise", "schemabrain" + noise(), "mcp.json"},
		input{"endless", endlessFile, "at most 256 MiB"},
		input{"deep", `{"schemabrain":` + nest(8<<20) + "}", "mcp.json"},
	)
	r.expectRefused(".codex/config.toml", []string{wire + "codex"},
		input{"noise", "schemabrain" + noise(), "config.toml"},
		input{"deep", "schemabrain = " + nest(256<<10), "config.toml"},
		input{"deep key", "[schemabrain" + fill(".a", 8<<20) + "]", "limit of 1 MiB"},
	)
}

func TestBadModelFolders(t *testing.T) {
	r := newRig(t)
	var vocabulary strings.Builder
	for i := range 30522 {
		fmt.Fprintln(&vocabulary, i)
	}
	header := func(size int, content string) string {
		return string(binary.LittleEndian.AppendUint64(nil, uint64(size))) + content
	}
	const words = "does not hold"
	lines, deep := []string{"sb-mcp --model-dir model"}, nest(1<<20)
	r.write("model/vocab.txt", vocabulary.String())
	r.expectRefused("model/model.safetensors", lines,
		input{"empty", "", words},
		input{"noise", noise(), words},
		input{"endless", endlessFile, words},
		input{"huge header", header(1<<62, "{}"), words},
		input{"deep header", header(len(deep), deep), words},
	)
	r.write("model/model.safetensors", header(2, "{}"))
	r.expectRefused("model/vocab.txt", lines, input{"noise", noise(), words}, input{"endless", endlessFile, words})
}

var storeReaders = []string{"sb-mcp call list_metrics", "sb-store list", "sb-audit verify"}

func TestBadStores(t *testing.T) {
	r := newRig(t)
	whole, err := os.ReadFile(r.store)
	r.must(err)
	r.expectRefused("schemabrain.db", storeReaders,
		input{"noise", noise(), "not a store"},
		input{"endless", endlessFile, "not a file"},
		input{"cut", string(whole[:len(whole)/2]), "keep the file"},
		input{"noise after the header", string(whole[:100]) + noise(), "keep the file"},
		input{"newer", string(whole[:63]) + "\x63" + string(whole[64:]), "newer"},
	)
}

// A page of noise may be one that a reader never needs.
func TestEachPageOfAStoreDamaged(t *testing.T) {
	r := newRig(t)
	whole, err := os.ReadFile(r.store)
	r.must(err)
	want := make([]string, len(storeReaders))
	for i, line := range slices.Backward(storeReaders) {
		want[i] = r.ok("", strings.Fields(line)...)
	}
	size := int(binary.BigEndian.Uint16(whole[16:]))
	for at := size; at < len(whole); at += size {
		for i, line := range storeReaders {
			r.write("schemabrain.db", string(whole[:at])+noise()[:size]+string(whole[at+size:]))
			if got := r.capped(os.DevNull, strings.Fields(line)...); got.Code != 0 || got.Stdout != want[i] {
				r.refused(got, "damaged")
			}
		}
	}
}

func TestSQLPastTheParsersLimits(t *testing.T) {
	r := newRig(t)
	deep := strings.Repeat("lower(", 500) + "email" + strings.Repeat(")", 500)
	r.db.Exec(t, `CREATE EXTENSION pg_stat_statements; GRANT pg_read_all_stats TO analyst; CREATE TABLE users (email text);
		CREATE VIEW deep AS SELECT `+deep+` AS x FROM users;
		CREATE VIEW huge AS SELECT email || '`+fill("x", 2<<20)+`' AS x FROM users`)
	for _, sql := range []string{"SELECT " + deep + " FROM users", "SELECT " + fill("email,", 9000) + "1 /*" + fill("x", 2<<20) + "*/ FROM users", "SELECT region FROM shops"} {
		r.db.Exec(t, sql)
	}
	got := r.capped(os.DevNull, "sb-introspect")
	stream := r.ok(got.Stdout, "sb-tag")
	for _, view := range []string{"deep", "huge"} {
		if x := gjson.Get(stream, `..#(name=="`+view+`").columns.0.[lineage.derivation,pii_sensitivity]`); x.Raw != `["untraced","pii"]` {
			t.Errorf("the column of the %s view is %s", view, x)
		}
	}
	if queries := gjson.Get(stream, `..#(kind=="query")#.sql_text`); queries.Raw != `["SELECT region FROM shops"]` {
		t.Errorf("the observed queries are %.500s", queries)
	}
}
