package sqlite

import (
	"database/sql"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"sb/lib/test/sbtest"
)

func TestBackupWhileWriting(t *testing.T) {
	db, path := newStore(t, "store.db")
	var writer errgroup.Group
	writer.Go(func() (err error) {
		for i := 0; i < 300 && err == nil; i++ {
			err = write(db, "INSERT INTO t VALUES (zeroblob(3000)), (2)")
		}
		return err
	})
	for range 10 {
		to := filepath.Join(t.TempDir(), "it's a?copy.db")
		sbtest.Check(t, Backup(t.Context(), opened(t, OpenReadOnly, path), to))
		if files := folder(t, to); strings.Count(files, ";") != 1 || sbtest.Must(os.Stat(to)).Mode().Perm() != 0o600 {
			t.Errorf("want one private file, got %s", files)
		}
		backup := opened(t, Open, to)
		want(t, backup, "PRAGMA integrity_check", "ok")
		want(t, backup, "SELECT count(*) % 2 FROM t", "1") // no half of a transaction
		sbtest.Check(t, write(backup, addRow))
	}
	sbtest.Check(t, writer.Wait())
	for to, message := range map[string]string{path: "exists already", filepath.Join(path+"x", "copy.db"): "cannot write in the folder"} {
		if err := Backup(t.Context(), db, to); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("error = %v, want %q", err, message)
		}
	}
}

func TestAnotherStoresWALIsRefused(t *testing.T) {
	db, path := newStore(t, "store.db")
	sbtest.Check(t, write(db, "CREATE TABLE big (n)"))
	sbtest.Must(db.Exec("PRAGMA wal_checkpoint(truncate)"))
	plainCopy := copyOf(t, path, 0o600)
	sbtest.Check(t, write(db, "INSERT INTO big VALUES (zeroblob(50000))"))
	sbtest.Must(db.Exec("PRAGMA wal_checkpoint(truncate)"))
	backup := filepath.Join(t.TempDir(), "backup.db")
	sbtest.Check(t, errors.Join(Backup(t.Context(), db, backup), write(db, addRow)))

	for _, older := range []string{plainCopy, backup} {
		killed := copyOf(t, path, 0o600, "-wal", "-shm")
		sbtest.Check(t, os.WriteFile(killed, sbtest.Must(os.ReadFile(older)), 0o600))
		before := folder(t, killed)
		for _, open := range []func(string) (*sql.DB, error){Create, Open, OpenReadOnly} {
			if _, err := open(killed); err == nil || !strings.Contains(err.Error(), "-wal belongs to another store") {
				t.Errorf("%s: error = %v", older, err)
			}
		}
		if after := folder(t, killed); after != before {
			t.Errorf("%s became %s", before, after)
		}
		sbtest.Check(t, errors.Join(os.Remove(killed+"-wal"), os.Remove(killed+"-shm")))
		want(t, opened(t, Open, killed), "SELECT count(*) FROM t", "1")
	}
}

// Pages that are added and freed at once, rollbacks and checkpoints must not look like a gap.
func TestAStoresOwnWALIsNeverRefused(t *testing.T) {
	db, path := newStore(t, "store.db")
	steps := []string{
		addRow, "INSERT INTO t VALUES (zeroblob(300000))", "DELETE FROM t", "PRAGMA wal_checkpoint(passive)", "VACUUM",
		"BEGIN; INSERT INTO t VALUES (zeroblob(30000)); DELETE FROM t; COMMIT",
		"BEGIN; INSERT INTO t VALUES (zeroblob(400000)); DELETE FROM t; INSERT INTO t VALUES (zeroblob(9000)); COMMIT",
		"BEGIN; INSERT INTO t VALUES (zeroblob(400000)); ROLLBACK",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		step := steps[random.IntN(len(steps))]
		sbtest.Must(db.Exec(step))
		if _, err := find(path); err != nil {
			t.Fatalf("after %s: %v", step, err)
		}
	}
}
