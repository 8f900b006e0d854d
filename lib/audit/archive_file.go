package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"

	"sb/lib/serve/envelope"
	"sb/lib/store/sqlite"
)

// An archive is gzipped JSON Lines: a header, then each row in its canonical form, with its
// chain hash as one more member at the end. It is named for its last row, and its header gives
// the row before its first, so each archive leads to the one before.
type archiveHeader struct {
	Version int  `json:"sb_archive"`
	After   Head `json:"after"`
}

const (
	archiveVersion = 1
	hashMember     = `,"chain_hash":"`
	maxArchiveLine = 64 << 20
)

func archivePath(dir string, last link) string {
	return filepath.Join(dir, fmt.Sprintf("audit-%012d-%.16s.jsonl.gz", last.id, last.hash))
}

// appendLine appends the line of a row, without its newline.
func (l *layout) appendLine(b []byte, r *record) (_ []byte, ok bool) {
	b, ok = l.appendCanonical(b, r)
	stored, _ := r[colChainHash].([]byte)
	return append(hex.AppendEncode(append(b[:len(b)-1], hashMember...), stored), `"}`...), ok
}

// splitLine undoes appendLine. The canonical row lacks its closing brace.
func splitLine(line []byte) (canonical []byte, stored Hash, ok bool) {
	line, closed := bytes.CutSuffix(line, []byte(`"}`))
	digits := len(line) - hex.EncodedLen(len(stored))
	if !closed || digits < 0 || stored.UnmarshalText(line[digits:]) != nil {
		return nil, Hash{}, false
	}
	canonical, ok = bytes.CutSuffix(line[:digits], []byte(hashMember))
	return canonical, stored, ok
}

// writeArchive makes a durable archive of the rows after one and up to another, and returns its
// head. The caller holds the folder's lock, so a file that a killed run left is written over.
func (r *Reader) writeArchive(ctx context.Context, dir string, after link, last int64) (Head, error) {
	f, err := os.OpenFile(filepath.Join(dir, ".partial"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return Head{}, err
	}
	defer os.Remove(f.Name())
	zipped := gzip.NewWriter(f)
	w := bufio.NewWriterSize(zipped, 64<<10)
	end, err := r.copyRows(ctx, w, after, last)
	if err := cmp.Or(err, w.Flush(), zipped.Close(), f.Sync(), f.Close()); err != nil {
		return Head{}, err
	}
	if err := os.Rename(f.Name(), archivePath(dir, end)); err != nil {
		return Head{}, err
	}
	return end.head(), errors.Join(sqlite.SyncDir(dir), sqlite.SyncDir(filepath.Dir(filepath.Clean(dir))))
}

// copyRows writes only rows that hold: one that was tampered with stays in the log, as evidence.
func (r *Reader) copyRows(ctx context.Context, w io.Writer, prev link, last int64) (link, error) {
	_, failure := w.Write(append(envelope.Marshal(archiveHeader{archiveVersion, prev.head()}), '\n'))
	h := hasher{layout: r.layout}
	var line []byte
	for failure == nil && prev.id < last {
		end := min(prev.id+spanRows, last)
		err := r.each(ctx, prev.id+1, end, func(rec *record) {
			if fault, found := h.check(prev, rec); found {
				failure = cmp.Or(failure, tamperedError(fault))
			}
			line, _ = r.layout.appendLine(line[:0], rec)
			_, err := w.Write(append(line, '\n'))
			prev, failure = rec.link(), cmp.Or(failure, err)
		})
		failure = cmp.Or(failure, err)
		if failure == nil && prev.id != end {
			failure = tamperedError(faultf(Gap, prev.id+1, "it is missing"))
		}
	}
	return prev, failure
}
