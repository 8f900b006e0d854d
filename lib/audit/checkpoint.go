package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"sb/lib/cli/text"
	"sb/lib/serve/envelope"
)

const (
	checkpointVersion  = 1
	maxCheckpointBytes = 4096
)

// A checkpoint file is one line: {"sb_checkpoint":1,"rows":N,"head":"HEX"}.
type checkpoint struct {
	Version int `json:"sb_checkpoint"`
	Head
}

// ReadCheckpoint returns the head saved in a file, or nil if there is no such
// file. An empty or garbled one is an error, never a fresh start.
func ReadCheckpoint(path string) (*Head, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the checkpoint: %w", err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(text.NewReader(f), maxCheckpointBytes))
	if err != nil {
		return nil, fmt.Errorf("read the checkpoint: %w", err)
	}
	c := checkpoint{Head: Head{Rows: -1}}
	err = json.Unmarshal(data, &c)
	if c.Version > checkpointVersion {
		return nil, fmt.Errorf("the checkpoint %s was written by a newer version of sb\nupgrade sb to read it", path)
	}
	if err == nil && (c.Version != checkpointVersion || !c.valid()) {
		err = errors.New("it needs sb_checkpoint, rows and head")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a checkpoint: %w\nrestore it, or name a file that does not exist yet to start a new one", path, err)
	}
	return &c.Head, nil
}

// WriteCheckpoint saves a verified head. After a crash the file holds either
// that or what it held before.
func WriteCheckpoint(path string, head Head) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	line := append(envelope.Marshal(checkpoint{checkpointVersion, head}), '\n')
	if err := atomic.WriteFile(path, bytes.NewReader(line)); err != nil {
		return fmt.Errorf("write the checkpoint: %w", err)
	}
	return nil
}
