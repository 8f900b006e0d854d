package suggest

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestLedgerIsAsReadableAsAnyFile(t *testing.T) {
	dir := t.TempDir()
	plain := filepath.Join(dir, "plain")
	if err := errors.Join(os.WriteFile(plain, nil, 0o666), ledger{files: map[string]entry{"a": {Path: "a"}}}.write(dir)); err != nil {
		t.Fatal(err)
	}
	want, _ := os.Stat(plain)
	if got, err := os.Stat(filepath.Join(dir, LedgerFile)); err != nil || got.Mode() != want.Mode() {
		t.Errorf("got %v, %v; want the mode %v", got, err, want.Mode())
	}
}
