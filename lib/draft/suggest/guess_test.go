package suggest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sb/lib/draft/suggest"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/test/sbtest"
)

const (
	crates = `
		CREATE TABLE depots AS SELECT n AS id FROM generate_series(1, 9) n;
		CREATE TABLE crates (id int PRIMARY KEY, depot_id int)`
	fillCrates  = `INSERT INTO crates SELECT n, n % 5 + 1 FROM generate_series(1, 20) n`
	servedJoin  = "joins/crate_depot.yaml"
	guessedJoin = "suggested/joins/crate_depot.yaml"
)

// A joinFolder is a folder of drafts, of which only the joins matter.
type joinFolder struct {
	*fixture
	t   *testing.T
	dir string
}

func newJoinFolder(t *testing.T, sql string) joinFolder {
	t.Parallel()
	return joinFolder{load(t, sql), t, filepath.Join(t.TempDir(), defs.Dir)}
}

// run drafts, and expects these joins in the folder, with a word after one that was refreshed or is stale.
func (f joinFolder) run(withData bool, want string) *suggest.Draft {
	f.t.Helper()
	opts := sbtest.Must(suggest.Resume(f.dir, f.cat, semantic.Suggested))
	if withData {
		sbtest.Check(f.t, opts.FindJoins(f.t.Context(), f.source, f.cat))
	}
	d := suggest.FromCatalog(f.cat, opts)
	state := map[string]string{}
	for _, path := range opts.Stale(d) {
		state[path] = " stale"
	}
	for _, path := range sbtest.Must(d.Write(f.dir)).Refreshed {
		state[path] = " refreshed"
	}
	var got []string
	for _, pattern := range []string{"joins/*", "suggested/joins/*"} {
		for _, path := range sbtest.Must(filepath.Glob(filepath.Join(f.dir, pattern))) {
			path = sbtest.Must(filepath.Rel(f.dir, path))
			got = append(got, filepath.ToSlash(path)+state[path])
		}
	}
	expect(f.t, got, want)
	return d
}

func (f joinFolder) has(path string, parts ...string) {
	f.t.Helper()
	content := string(sbtest.Must(os.ReadFile(filepath.Join(f.dir, path))))
	for _, part := range parts {
		if !strings.Contains(content, part) {
			f.t.Errorf("%s lacks %q:\n%s", path, part, content)
		}
	}
}

func TestAnInferredJoinThroughItsLife(t *testing.T) {
	f := newJoinFolder(t, crates)
	d := f.run(true, guessedJoin)
	if got := d.Evidence(d.Guesses[0]); got != "The name of depot_id suggests public.depots.id. Unchecked: the sampled rows had no value to try." {
		t.Errorf("evidence: %s", got)
	}
	f.change(t, fillCrates)
	f.run(true, servedJoin)
	f.has(servedJoin, "5 of 5 distinct values", "name_match")

	f.run(false, servedJoin)
	f.change(t, "INSERT INTO crates VALUES (21, 9)")
	f.run(true, servedJoin)

	f.change(t, "INSERT INTO crates SELECT n, n FROM generate_series(100, 120) n")
	f.run(true, servedJoin+" stale")

	f.change(t, "DELETE FROM crates WHERE id > 99; ALTER TABLE depots ADD PRIMARY KEY (id); ALTER TABLE crates ADD FOREIGN KEY (depot_id) REFERENCES depots")
	f.run(true, servedJoin+" refreshed")
	f.has(servedJoin, "fk_constraint")
}

func TestAJoinThatWasTurnedDownStaysSo(t *testing.T) {
	for path, sql := range map[string]string{guessedJoin: crates, servedJoin: crates + ";" + fillCrates} {
		t.Run(path, func(t *testing.T) {
			f := newJoinFolder(t, sql)
			f.run(true, path)
			sbtest.Check(t, os.Remove(filepath.Join(f.dir, path)))
			f.change(t, "TRUNCATE crates;"+fillCrates)
			f.run(true, "")
		})
	}
}

func TestAnEarlierVersionsGuessIsNotServed(t *testing.T) {
	f := newJoinFolder(t, crates+";"+fillCrates)
	f.run(false, guessedJoin)
	ledger := filepath.Join(f.dir, suggest.LedgerFile)
	sbtest.Check(t, os.WriteFile(ledger, []byte(strings.ReplaceAll(string(sbtest.Must(os.ReadFile(ledger))), "inferred: ", "guess: ")), 0o600))
	f.run(true, guessedJoin+" refreshed")
	f.run(false, guessedJoin)
	f.has(guessedJoin, "5 of 5 distinct values")
}

func TestAnInferredJoinIsDraftedOnLikeADeclaredOne(t *testing.T) {
	f := newJoinFolder(t, `
		CREATE TABLE invoices (id int PRIMARY KEY, currency text, invoice_date date);
		CREATE TABLE invoice_lines (id int PRIMARY KEY, invoice_id int NOT NULL REFERENCES invoices, amount numeric);
		INSERT INTO invoices SELECT n, (ARRAY['EUR', 'USD'])[n % 2 + 1], '2026-01-01' FROM generate_series(1, 9) n;
		INSERT INTO invoice_lines SELECT n, n % 9 + 1, 2.5 FROM generate_series(1, 30) n`)
	draft := func() (files []string) {
		var opts suggest.Options
		sbtest.Check(t, opts.FindJoins(t.Context(), f.source, f.cat))
		for _, file := range suggest.FromCatalog(f.cat, opts).Files() {
			for line := range strings.Lines(file.YAML) {
				if file.Kind != defs.Join || !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "inference_method") {
					files = append(files, strings.TrimSpace(file.Path+" "+line))
				}
			}
		}
		return files
	}
	declared := strings.Join(draft(), "\n")
	f.change(t, "ALTER TABLE invoice_lines DROP CONSTRAINT invoice_lines_invoice_id_fkey")
	expect(t, draft(), declared)
	if !strings.Contains(declared, "invoice.currency") {
		t.Errorf("the lines are not split by their invoice's currency:\n%s", declared)
	}
}
