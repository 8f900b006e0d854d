package suggest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"sb/lib/cli/text"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

// LedgerFile is in a folder of definitions, with a line of JSON for each file
// written there. It tells an unedited file from an edited one, and a
// deleted one from one that was never written.
const LedgerFile = ".sb-suggest.jsonl"

// format counts the ways in which the catalog has been drafted. Drafts of another are left as they
// are, since programs call their metrics by name.
const format = 2

// An entry is the ledger's line for a file.
type entry struct {
	// Path is under the folder, with forward slashes.
	Path string `json:"path"`
	defs.ID
	// Subject is what FromCatalog made it for, whatever it is now called.
	Subject string `json:"subject,omitempty"`
	// Renew is the kind of run that may write it again. It is empty for an
	// LLM's work, which a run without the LLM would lose.
	Renew semantic.Origin `json:"renew,omitempty"`
	// Hash is of the file, and Defines of its definition alone, which is what a store keeps.
	Hash    string `json:"hash"`
	Defines string `json:"defines"`
	Format  int    `json:"format,omitempty"`
}

// A passedTable is the ledger's line for a table that is left to the operator's own model.
type passedTable struct {
	Table string `json:"passed_over"`
}

type ledger struct {
	// files holds entries by their paths.
	files      map[string]entry
	passedOver text.Set
}

// readLedger returns an empty ledger for a folder that holds nothing else,
// since emptying it is how people start afresh.
func readLedger(dir string) (ledger, error) {
	path := filepath.Join(dir, LedgerFile)
	l := ledger{map[string]entry{}, text.Set{}}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && isEmptied(dir) {
		return l, nil
	} else if err != nil {
		return l, err
	}
	for n, lines := 1, json.NewDecoder(text.NewReader(bytes.NewReader(data))); ; n++ {
		var line struct {
			entry
			passedTable
		}
		switch err := lines.Decode(&line); {
		case errors.Is(err, io.EOF):
			return l, nil
		case err == nil && line.Table != "":
			l.passedOver[line.Table] = true
		case err == nil && filepath.IsLocal(line.Path):
			l.files[line.Path] = line.entry
		default:
			return l, fmt.Errorf("%s: entry %d is damaged\nfix it, or delete the file: every definition then counts as edited", path, n)
		}
	}
}

// isEmptied reports whether no definition is left in the folder.
func isEmptied(dir string) bool {
	found := errors.New("found")
	return filepath.WalkDir(dir+string(filepath.Separator), func(_ string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && e.Name()[0] != '.' && e.Name() != defs.PolicyFile {
			return found
		}
		return err
	}) == nil
}

func (l ledger) sorted() []entry {
	return slices.SortedFunc(maps.Values(l.files), func(a, b entry) int { return cmp.Compare(a.Path, b.Path) })
}

func (l ledger) write(dir string) error {
	var out bytes.Buffer
	lines := json.NewEncoder(&out)
	for _, e := range l.sorted() {
		if err := lines.Encode(e); err != nil {
			return err
		}
	}
	for _, table := range slices.Sorted(maps.Keys(l.passedOver)) {
		if err := lines.Encode(passedTable{table}); err != nil {
			return err
		}
	}
	// A replaced file keeps its mode, but a new one would be private to its owner.
	if err := (defs.File{Path: LedgerFile}).Create(dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return atomic.WriteFile(filepath.Join(dir, LedgerFile), &out)
}

// hashFile returns the hash of a file's text, or "" if there is no such file.
// The encoding and line endings do not count, since git and editors change them.
func hashFile(path string) (string, error) {
	data, err := defs.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	data, err = io.ReadAll(text.NewReader(bytes.NewReader(data)))
	return hashText(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))), err
}

// hashDefinition leaves out the comment that heads the file.
func hashDefinition(f defs.File) string {
	yaml := f.YAML
	for strings.HasPrefix(yaml, "#") {
		_, yaml, _ = strings.Cut(yaml, "\n")
	}
	return hashText([]byte(yaml))
}

func hashText(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}
