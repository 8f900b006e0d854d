package audit

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"sb/lib/store/sqlite"
	"sb/lib/test/sbtest"
)

const downgradeSQL = `ALTER TABLE mcp_audit DROP person; ALTER TABLE mcp_audit DROP role; ALTER TABLE mcp_audit DROP columns_touched;
	ALTER TABLE mcp_audit DROP link_id; ALTER TABLE mcp_audit DROP sealed_call; PRAGMA user_version = 1`

var released = filepath.Join(sbtest.Root(), "testdata", "upgrade", "3f61d02")

// releasedStore opens a copy of a store of format 1, and returns options that hold it to its checkpoint.
func releasedStore(t *testing.T) (testStore, VerifyOptions) {
	path := filepath.Join(t.TempDir(), "store.db")
	sbtest.Check(t, os.WriteFile(path, sbtest.Must(os.ReadFile(filepath.Join(released, "schemabrain.db"))), 0o600))
	db := sbtest.Must(sqlite.Open(path))
	t.Cleanup(func() { db.Close() })
	return testStore{t, path, db, NewLog(db, path)}, VerifyOptions{Full: true, Checkpoint: sbtest.Must(ReadCheckpoint(filepath.Join(released, "checkpoint")))}
}

func (s testStore) wantVersion(want int) {
	s.Helper()
	if got := sbtest.Must(sqlite.ScanColumn[int](s.db.Query("PRAGMA user_version"))); got[0] != want {
		s.Errorf("the store has format %d, want %d", got[0], want)
	}
}

func TestFormat1IsReadAsItIs(t *testing.T) {
	s, checkpoint := releasedStore(t)
	sbtest.Check(t, s.log.Check(t.Context()))
	s.wantFaults(checkpoint, "")
	s.wantDocumentedVerifierAgrees("")
	if _, err := s.reader().FindLink(t.Context(), "5f1c", time.Time{}); !errors.Is(err, ErrNoRow) {
		t.Errorf("looking for a link: %v", err)
	}
	sbtest.Check(t, s.db.Close())
	if !bytes.Equal(sbtest.Must(os.ReadFile(s.path)), sbtest.Must(os.ReadFile(filepath.Join(released, "schemabrain.db")))) {
		t.Error("the file was changed")
	}
}

func TestFirstRowUpgrades(t *testing.T) {
	s, checkpoint := releasedStore(t)
	earlier := s.reader()
	var servers errgroup.Group
	for range 4 {
		db := sbtest.Must(sqlite.Open(s.path))
		defer db.Close()
		servers.Go(func() error {
			log := NewLog(db, s.path)
			return errors.Join(log.Append(t.Context(), sample(1)), log.Append(t.Context(), sample(1)))
		})
	}
	sbtest.Check(t, servers.Wait())
	s.wantVersion(2)
	s.wantDocumentedVerifierAgrees("")
	res := sbtest.Must(earlier.Verify(t.Context(), checkpoint))
	if row := sbtest.Must(earlier.Get(t.Context(), res.Head.Rows)); !res.Intact() || res.Checked != checkpoint.Checkpoint.Rows+8 || row.Person.Value != "ada" {
		t.Errorf("a reader from before the upgrade found %+v, and the row %+v", res, row)
	}
	s.tamper("UPDATE mcp_audit SET person = 'eve' WHERE id = 3")
	s.wantFaults(checkpoint, "mismatch@3")
}

func TestUpgradeSharesTheFateOfItsRow(t *testing.T) {
	s, checkpoint := releasedStore(t)
	tx := sbtest.Must(s.db.Begin())
	sbtest.Check(t, errors.Join(AppendTx(t.Context(), tx, sample(1)), tx.Rollback()))
	s.wantVersion(1)
	s.wantFaults(checkpoint, "")
}

func TestDamagedLogIsNotUpgraded(t *testing.T) {
	for name, damage := range map[string]func(testStore){
		"cut end":      func(s testStore) { s.tamper("DELETE FROM mcp_audit WHERE id > 3") },
		"trigger gone": func(s testStore) { s.exec("DROP TRIGGER mcp_audit_no_update") },
		"column added": func(s testStore) { s.exec("ALTER TABLE mcp_audit ADD role TEXT") },
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := releasedStore(t)
			damage(s)
			if err := s.log.Append(t.Context(), sample(0)); !errors.Is(err, ErrTampered) {
				t.Errorf("error = %v", err)
			}
			s.wantVersion(1)
		})
	}
}
