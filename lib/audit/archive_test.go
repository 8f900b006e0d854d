package audit

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"sb/lib/cli"
	"sb/lib/test/sbtest"
)

func day(n int) time.Time { return vectorTime.AddDate(0, 0, n) }

// archived gives an empty log a row on each of days 1 to 9, and archives rows 1 to 3 and 4 to 6.
// It returns the files, the head after each row, and the options that find the files.
func (s testStore) archived() (files []string, heads []Head, opts VerifyOptions) {
	s.Helper()
	heads = []Head{{}}
	for n := 1; n <= 9; n++ {
		e := sample(n)
		e.Caller = "zoë \"\n\u2028" + hashMember
		s.addAt(day(n), e)
		heads = append(heads, sbtest.Must(s.reader().Head(s.Context())))
	}
	opts = VerifyOptions{Full: true, Archives: ArchiveDirs{Default: s.TempDir()}}
	for _, n := range []int{4, 7} {
		move := sbtest.Must(s.log.Archive(s.Context(), day(n), opts.Archives))
		if move.First != int64(n-3) || move.Last != int64(n-1) || move.Removed != 3 {
			s.Fatalf("move = %+v", move)
		}
		files = append(files, move.Path)
	}
	return files, heads, opts
}

func TestArchive(t *testing.T) {
	inBoth(t, 0, func(t *testing.T, s testStore) {
		ctx := t.Context()
		files, heads, opts := s.archived()
		if got := ids(sbtest.Must(s.reader().After(ctx, 0, 100))); got != "[7 8 9 10 11]" {
			t.Errorf("the log has rows %s", got)
		}
		if res := s.wantFaults(opts, ""); res.Checked != 11 || res.Archives != 2 || res.From != formatTime(day(1)) {
			t.Errorf("result = %+v", res)
		}
		for _, skip := range []bool{false, true} {
			for _, head := range heads[1:] {
				saved := opts
				saved.SkipArchives, saved.Checkpoint = skip, &head
				s.wantFaults(saved, "")
				head.Hash[0]++
				s.wantFaults(saved, "diverged@0")
			}
		}
		for since, want := range map[string]int64{heads[6].Hash.String(): 5, formatTime(day(9)): 4, formatTime(day(5)): 11} {
			if res := s.wantFaults(VerifyOptions{Since: since, Archives: opts.Archives}, ""); res.Checked != want {
				t.Errorf("since %s: checked %d rows, want %d", since, res.Checked, want)
			}
		}
		if move := sbtest.Must(s.log.Archive(ctx, day(5), opts.Archives)); move != (Move{}) {
			t.Errorf("with nothing old enough, move = %+v", move)
		}

		// Everything goes but the newest row, and the folder that is named is remembered.
		moved := opts.Archives.Default + "-moved"
		sbtest.Check(t, os.Rename(opts.Archives.Default, moved))
		s.wantFaults(VerifyOptions{SkipArchives: true}, "")
		if move := sbtest.Must(s.log.Archive(ctx, time.Now().Add(time.Hour), ArchiveDirs{Named: moved})); move.Last != 10 {
			t.Errorf("move = %+v", move)
		}
		s.add(1)
		s.wantFaults(opts, "")
		if !s.inPostgres() {
			s.wantDocumentedVerifierAgrees(moved)
		}
		if _, err := os.Stat(files[0]); err == nil {
			t.Error("the old folder was written to")
		}
	})
}

// editLines rewrites an archive, whose first line is its header.
func editLines(t *testing.T, path string, edit func([]string) []string) {
	t.Helper()
	plain := sbtest.Must(io.ReadAll(sbtest.Must(gzip.NewReader(bytes.NewReader(sbtest.Must(os.ReadFile(path)))))))
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := io.WriteString(w, strings.Join(edit(slices.Collect(strings.Lines(string(plain)))), ""))
	sbtest.Check(t, errors.Join(err, w.Close(), os.WriteFile(path, zipped.Bytes(), 0o600)))
}

func TestTamperedArchives(t *testing.T) {
	s := newStore(t, 0)
	files, _, opts := s.archived()
	was := [][]byte{sbtest.Must(os.ReadFile(files[0])), sbtest.Must(os.ReadFile(files[1]))}
	write := func(i int, data []byte) { sbtest.Check(t, os.WriteFile(files[i], data, 0o600)) }
	lines := func(i int, edit func([]string) []string) func() { return func() { editLines(t, files[i], edit) } }
	replace := func(i, line int, old, with string) func() {
		return lines(i, func(l []string) []string {
			return slices.Replace(l, line, line+1, strings.Replace(l[line], old, with, 1))
		})
	}
	const bad = "bad archive@0"
	for name, c := range map[string]struct {
		tamper func()
		want   string
	}{
		"zipped again":   {replace(0, 1, "", ""), ""},
		"oldest missing": {func() { os.Remove(files[0]) }, bad},
		"newest missing": {func() { os.Remove(files[1]) }, bad},
		"swapped":        {func() { write(0, was[1]); write(1, was[0]) }, bad},
		"repeated":       {func() { write(0, was[1]) }, bad},
		"emptied":        {func() { write(0, nil) }, bad},
		"cut short":      {func() { write(0, was[0][:len(was[0])-4]) }, bad},
		"row edited":     {replace(0, 2, "shop", "shoq"), "mismatch@2"},
		"row garbled":    {replace(1, 3, `"}`+"\n", "\n"), bad + " mismatch@6"},
		"row removed":    {lines(0, func(l []string) []string { return slices.Delete(l, 2, 3) }), "gap@3"},
		"first removed":  {lines(0, func(l []string) []string { return slices.Delete(l, 1, 2) }), "gap@2"},
		"last removed":   {lines(0, func(l []string) []string { return l[:3] }), bad},
		"row added":      {lines(0, func(l []string) []string { return append(l, l[3]) }), "gap@3"},
		"rows reordered": {lines(0, func(l []string) []string { return []string{l[0], l[2], l[1], l[3]} }), "gap@1 gap@2 gap@3"},
		"header gone":    {lines(1, func(l []string) []string { return l[1:] }), bad},
		"made the first": {lines(1, func(l []string) []string {
			return append([]string{`{"sb_archive":1,"after":{"rows":0}}` + "\n"}, l[1:]...)
		}), "gap@4"},
	} {
		t.Run(name, func(t *testing.T) {
			s.TB = t
			c.tamper()
			s.wantFaults(opts, c.want)
			if res := s.verify(VerifyOptions{Archives: opts.Archives}); res.Found != min(int64(len(c.want)), 1) {
				t.Errorf("without Full, faults = %v", res.Faults)
			}
			write(0, was[0])
			write(1, was[1])
		})
	}
}

func TestTamperingAroundArchives(t *testing.T) {
	copyOfRow7As := func(id int) string {
		return fmt.Sprint("INSERT INTO mcp_audit SELECT ", id, strings.TrimPrefix(ourLayout.query("id = 7"), "SELECT id"))
	}
	for _, c := range []struct{ rows, want string }{
		{"DELETE FROM mcp_audit WHERE id = 7", "gap@8"},
		{"UPDATE mcp_audit SET person = 'eve' WHERE id = 7", "mismatch@7"},
		{"UPDATE mcp_audit SET status = 'error' WHERE id = 11", "gap@7 mismatch@11"},
		{copyOfRow7As(5), "mismatch@5"},
		{copyOfRow7As(0), "mismatch@0"},
	} {
		s := newStore(t, 0)
		_, _, opts := s.archived()
		s.tamper(c.rows)
		s.wantFaults(opts, c.want)
	}
}

func TestArchiveRemovesOnlyWhatAFileHolds(t *testing.T) {
	s, dirs := newStore(t, 5), ArchiveDirs{Default: t.TempDir()}
	s.tamper("UPDATE mcp_audit SET person = 'eve' WHERE id = 2")
	_, err := s.log.Archive(t.Context(), time.Now(), dirs)
	wantError(t, err, "row 2: chain mismatch")
	s.wantFaults(full, "mismatch@2")

	s = newStore(t, 5) // a server could append such a row, but write no file
	sbtest.Check(t, s.log.Append(t.Context(), CommandEntry(archiveTool, Archived{Head: s.verify(full).Head})))
	_, err = s.log.Archive(t.Context(), time.Now(), dirs)
	wantError(t, err, "is missing")
	sbtest.Must(s.reader().Get(t.Context(), 1))
	s.wantFaults(VerifyOptions{Archives: dirs}, "bad archive@0")
}

// archiveForEver is a process that adds rows and archives them, until it is killed.
func archiveForEver() {
	ctx := context.Background()
	log := sbtest.Must(Location{URLEnv: cli.URLEnv(os.Getenv("AUDIT_TEST_URL_ENV"))}.Open(ctx, os.Getenv("AUDIT_TEST_PATH")))
	for {
		fmt.Println(sbtest.Must(log.Archive(ctx, time.Now(), ArchiveDirs{Named: os.Getenv("AUDIT_TEST_ARCHIVE")})))
		_ = log.commit(ctx, slices.Repeat([]record{sample(0).record()}, 20)...) // Archive would fail too
	}
}

func TestArchiveSurvivesAKill(t *testing.T) {
	inBoth(t, removeRows+50, func(t *testing.T, s testStore) {
		random := rand.New(rand.NewPCG(5, 6))
		opts := VerifyOptions{Full: true, Archives: ArchiveDirs{Named: t.TempDir()}}
		verify := func() {
			res := s.wantFaults(opts, "")
			if opts.Checkpoint = &res.Head; res.Checked != res.Head.Rows {
				t.Fatalf("checked %d of %d rows", res.Checked, res.Head.Rows)
			}
		}
		verify()
		for range 12 {
			cmd := exec.CommandContext(t.Context(), os.Args[0])
			cmd.Env = append(os.Environ(), "AUDIT_TEST_ARCHIVE="+opts.Archives.Named, "AUDIT_TEST_PATH="+s.path)
			if cmd.Stderr = os.Stderr; s.inPostgres() {
				cmd.Env = append(cmd.Env, "AUDIT_TEST_URL_ENV=AUDIT_TEST_PATH")
			}
			out := bufio.NewReader(sbtest.Must(cmd.StdoutPipe()))
			sbtest.Check(t, cmd.Start())
			sbtest.Must(out.ReadString('\n'))
			s.add(1)
			time.Sleep(time.Duration(random.IntN(30_000)) * time.Microsecond)
			sbtest.Check(t, cmd.Process.Kill())
			if _ = cmd.Wait(); cmd.ProcessState.Exited() {
				t.Fatal("the archiver failed before it was killed")
			}
			verify()
		}
		sbtest.Must(s.log.Archive(t.Context(), time.Now(), opts.Archives))
		verify()
		if left := sbtest.Must(s.reader().After(t.Context(), 0, 100)); len(left) != 2 {
			t.Errorf("the log still has rows %s", ids(left))
		}
		if !s.inPostgres() {
			s.wantDocumentedVerifierAgrees(opts.Archives.Named)
		}
	})
}
