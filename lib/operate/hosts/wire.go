package hosts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/natefinch/atomic"

	"sb/lib/cli/text"
)

// Current returns sb's entry in the user's file, or nil. It fails if
// [Host.Wire] could not use the file.
func (h *Host) Current() (*Entry, error) {
	_, e, err := h.open()
	return e, err
}

func (h *Host) open() (*file, *Entry, error) {
	if h.Path == "" {
		return nil, nil, fmt.Errorf("%s has no config file", h.Title)
	}
	f, err := readFile(h.Path)
	if err != nil {
		return nil, nil, err
	}
	e, err := h.read(f.text, h.key())
	return f, e, f.fault(err)
}

// A Result says what wiring a host did.
type Result struct {
	Changed bool
	// Backup is the copy of the file as it was, if there was one to change.
	Backup string
	// Secret is set when the entry holds a password, and SecretLeft when only the backup does.
	Secret, SecretLeft bool
}

// Wire puts the entry in the user's file, whole or not at all. The flags and
// variables that an operator added to an earlier entry are kept.
func (h *Host) Wire(e Entry) (Result, error) {
	f, old, err := h.open()
	if err != nil {
		return Result{}, err
	}
	if h.dialect.expandsDollar {
		if e, err = e.withoutDollars(h.Title); err != nil {
			return Result{}, err
		}
	}
	old = cmp.Or(old, new(Entry))
	e = e.withAdditionsOf(*old)
	r := Result{Changed: !e.equal(*old), Secret: e.Secret()}
	if !r.Changed {
		return r, f.makePrivateIf(r.Secret)
	}
	r.SecretLeft = old.Secret() && !r.Secret
	edited, err := h.write(f.text, *old, e)
	if err != nil {
		return Result{}, f.fault(err)
	}
	if got, err := h.read(edited, h.key()); err != nil || got == nil || !got.equal(e) {
		return Result{}, f.fault(errLayout)
	}
	r.Backup, err = f.backUp()
	if err == nil {
		err = f.makePrivateIf(r.Secret)
	}
	if err == nil {
		err = f.replace(edited)
	}
	if err != nil {
		return Result{}, fmt.Errorf("cannot write %s: %w\nuse --print-only, and add the entry yourself", f.path, err)
	}
	return r, nil
}

var errLayout = errors.New("its servers are laid out in a way that cannot be edited safely")

// maxFileBytes is far above even Claude Code's file, which holds its history.
const maxFileBytes = 256 << 20

const byteOrderMark = "\uFEFF"

// A file is a host's config file, which need not exist.
type file struct {
	path string
	raw  []byte // nil if there is no file
	// text is UTF-8, with no byte-order mark. Where every line ended in \r\n,
	// each ends in \n, and crlf is set.
	text string
	crlf bool
}

func readFile(path string) (*file, error) {
	f := &file{path: path}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return f, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxFileBytes:
		return nil, fmt.Errorf("%s is not a plain file of at most %d MiB", path, maxFileBytes>>20)
	}
	var err error
	if f.raw, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	decoded, err := io.ReadAll(text.NewReader(bytes.NewReader(f.raw)))
	f.text = string(decoded)
	if n := strings.Count(f.text, "\r\n"); n > 0 && n == strings.Count(f.text, "\n") {
		f.text, f.crlf = strings.ReplaceAll(f.text, "\r\n", "\n"), true
	}
	return f, f.fault(err)
}

func (f *file) fault(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w\nthe file is left as it is: fix it, and try again", f.path, err)
}

// backUp copies the file to the first name that is free. The copy is private,
// since any server's entry may hold a secret.
func (f *file) backUp() (string, error) {
	if f.raw == nil {
		return "", nil
	}
	for n, name := 1, f.path+".bak"; ; n, name = n+1, f.path+".bak."+strconv.Itoa(n) {
		backup, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}
		_, err = backup.Write(f.raw)
		return name, errors.Join(err, backup.Sync(), backup.Close())
	}
}

// makePrivateIf comes before replace, which keeps the mode that it finds.
func (f *file) makePrivateIf(secret bool) error {
	if !secret || f.raw == nil {
		return nil
	}
	return os.Chmod(f.path, 0o600)
}

// replace writes the text with the file's line endings and UTF-8 byte-order
// mark. UTF-16, which hosts do not read, becomes UTF-8.
func (f *file) replace(text string) error {
	if f.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if bytes.HasPrefix(f.raw, []byte(byteOrderMark)) {
		text = byteOrderMark + text
	}
	target := f.path
	if _, err := os.Lstat(target); err == nil {
		if target, err = filepath.EvalSymlinks(target); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(target, strings.NewReader(text))
}
