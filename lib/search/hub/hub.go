// Package hub fetches the embedding model from Hugging Face, once, into the
// user's cache folder. Begin with [Model].
package hub

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sb/lib/cli/cachedir"
)

// A model is one revision of a repository, and the files of it that sb needs.
type model struct {
	repository, revision string
	files                []file
	// idleTimeout is how long the hub may stay silent, and firstPause the wait before the first retry.
	idleTimeout, firstPause time.Duration
}

type file struct {
	name   string
	size   int64
	sha256 string
}

var miniLM = model{
	repository: "sentence-transformers/all-MiniLM-L6-v2",
	revision:   "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
	files: []file{
		{"vocab.txt", 231508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
		{"model.safetensors", 90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
	},
	idleTimeout: 15 * time.Second, firstPause: time.Second,
}

// Model returns the folder that holds the model, after downloading any file
// that is missing or damaged. If progress is a terminal, it shows a bar there.
// It obeys the variables of the hub's own clients, such as HF_ENDPOINT.
//
// A file gets its name only once it is whole and has its pinned checksum, so
// any number of processes may call Model at once.
func Model(ctx context.Context, progress io.Writer) (dir string, err error) {
	if dir, err = miniLM.dir(); err != nil {
		return "", err
	}
	if err := miniLM.fetch(ctx, readSettings(), dir, progress); err != nil {
		return "", fmt.Errorf("downloading %s: %w", miniLM.repository, err)
	}
	return dir, nil
}

// CachedModel returns the model's folder if it has been downloaded. It never
// uses the network.
func CachedModel() (dir string, ok bool) {
	dir, err := miniLM.dir()
	if err != nil || len(miniLM.lacking(dir, file.hasSize)) > 0 {
		return "", false
	}
	return dir, true
}

func (m *model) dir() (string, error) {
	return cachedir.Path("models", filepath.Base(m.repository)+"-"+m.revision[:12])
}

// lacking returns the files that do not pass a test in dir.
func (m *model) lacking(dir string, good func(f file, path string) bool) []file {
	return slices.DeleteFunc(slices.Clone(m.files), func(f file) bool { return good(f, filepath.Join(dir, f.name)) })
}

func (f file) hasSize(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == f.size
}

func (f file) isIntact(path string) bool {
	r, err := os.Open(path)
	if err != nil {
		return false
	}
	defer r.Close()
	return f.verify(r) == nil
}

// verify reads r, and fails unless it gives the pinned bytes.
func (f file) verify(r io.Reader) error {
	sum := sha256.New()
	if _, err := io.Copy(sum, io.LimitReader(r, f.size+1)); err != nil {
		return err
	}
	if got := hex.EncodeToString(sum.Sum(nil)); got != f.sha256 {
		return fmt.Errorf("its SHA-256 is %s, and not the pinned %s", got, f.sha256)
	}
	return nil
}
