package store

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"sb/lib/cli"
	"sb/lib/model/defs"
	"sb/lib/policy"
)

// DefinitionsDir returns the folder of YAML that belongs to a store.
func DefinitionsDir(storePath string) string {
	return filepath.Join(filepath.Dir(storePath), defs.Dir)
}

// PolicyPath returns the path of the policy file that belongs to a store.
func PolicyPath(storePath string) string {
	return filepath.Join(DefinitionsDir(storePath), defs.PolicyFile)
}

// PolicyOptions say what adds to the stored policy. With the zero value, that
// is the file at the store's [PolicyPath], if there is one.
type PolicyOptions struct {
	// PolicyPath names another file, which must exist.
	PolicyPath string
	// Rules holds what the command line adds: Block and MinGroupSize.
	Rules policy.Rules
}

// DeclareFlags declares the flags that fill in o.
func (o *PolicyOptions) DeclareFlags(fs *flag.FlagSet) { o.Rules.DeclareFlags(fs, &o.PolicyPath) }

// Flags returns those by which a command finds the store at storePath and its policy. It leaves out defaults.
func (o *PolicyOptions) Flags(storePath string) (flags []string) {
	if filepath.Clean(storePath) != filepath.Clean(cli.DefaultStorePath) {
		flags = append(flags, "--store-path", storePath)
	}
	if o.PolicyPath != "" {
		flags = append(flags, "--policy-path", o.PolicyPath)
	}
	if o.Rules.Block != 0 {
		flags = append(flags, "--pii-block", o.Rules.Block.String())
	}
	return flags
}

// CheckFlags refuses a value that is out of range, and a file that is not there.
func (o *PolicyOptions) CheckFlags() error {
	if err := o.Rules.CheckFlags(); err != nil || o.PolicyPath == "" {
		return err
	}
	_, err := os.Stat(o.PolicyPath)
	return unreadablePolicy(err)
}

// A policyFile is the outcome of reading the policy file once.
type policyFile struct {
	path   string
	absent bool
	data   []byte
	err    error
}

// readFile gives a file that is there but cannot be read, as behind a broken
// link, an error. It never passes for absent.
func (o *PolicyOptions) readFile(storePath string) policyFile {
	path := cmp.Or(o.PolicyPath, PolicyPath(storePath))
	_, err := os.Lstat(path)
	if o.PolicyPath == "" && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)) {
		return policyFile{path: path, absent: true}
	}
	data, err := defs.ReadFile(path)
	return policyFile{path: path, data: data, err: unreadablePolicy(err)}
}

func unreadablePolicy(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read the policy: %w", err)
}

func (f policyFile) equal(other policyFile) bool {
	return f.absent == other.absent && bytes.Equal(f.data, other.data) && fmt.Sprint(f.err) == fmt.Sprint(other.err)
}

func (f policyFile) version() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%t %v %s", f.absent, f.err, f.data)))
}
