package llm

import (
	"errors"
	"os"
	"path/filepath"
)

// A cache is a folder of answers, each named by the hash of its request. An
// answer is written as it arrives, so it outlives whatever ends the run.
type cache string

// get returns nil if there is no answer. What it does return is checked like a
// new answer, so a damaged file costs one request.
func (c cache) get(hash string) []byte {
	answer, _ := os.ReadFile(c.path(hash))
	return answer
}

// prepare finds out that answers cannot be kept before any is paid for.
func (c cache) prepare() error {
	if err := os.MkdirAll(string(c), 0o700); err != nil {
		return err
	}
	probe, err := os.CreateTemp(string(c), "probe")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (c cache) put(hash string, answer []byte) error {
	return os.WriteFile(c.path(hash), answer, 0o600)
}

func (c cache) path(hash string) string { return filepath.Join(string(c), hash+".json") }
