package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/tidwall/gjson"
)

// An archiveCheck verifies archives, from the newest back.
type archiveCheck struct {
	reader *Reader
	dir    string
	full   bool
	result *Result

	// copied is the first row that has just been copied from the log, and so agrees with it; or 0.
	copied int64

	// watched is the id of a checkpoint, and seen the link that was found there.
	watched int64
	seen    link
}

// backTo checks the archive that ends at a link, and those before it that hold rows after floor.
func (c *archiveCheck) backTo(ctx context.Context, end link, floor int64) (err error) {
	for c.see(end); end.id > floor && (c.full || c.result.Intact()); c.see(end) {
		if end, err = c.checkFile(ctx, end); err != nil {
			return err
		}
	}
	slices.SortStableFunc(c.result.Faults, func(a, b Fault) int { return cmp.Compare(a.Row, b.Row) })
	return nil
}

func (c *archiveCheck) see(at link) {
	if at.id == c.watched && c.seen.id == 0 {
		c.seen = at
	}
}

// checkFile returns the link before the archive's first row, or the zero link if it cannot tell.
func (c *archiveCheck) checkFile(ctx context.Context, end link) (after link, err error) {
	path := archivePath(c.dir, end)
	damaged := func(format string, a ...any) {
		c.result.note(faultf(BadArchive, 0, "the archive %s, which ends at row %d, %s", path, end.id, fmt.Sprintf(format, a...)))
	}
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		damaged("is missing")
		return link{}, nil
	} else if err != nil {
		return link{}, err
	}
	defer f.Close()
	lines, header, err := readHeader(f)
	if header.Version > archiveVersion {
		return link{}, fmt.Errorf("the archive %s was written by a newer version of sb\nupgrade sb to read it", path)
	}
	reached := header.After.link()
	if err == nil && reached.id < end.id {
		after = reached
		if reached, err = c.checkRows(ctx, lines, after, end.id); err != nil {
			return link{}, err
		}
		c.result.Archives++
		err = lines.Err()
	}
	_, unreadable := errors.AsType[*fs.PathError](err)
	switch {
	case unreadable:
		return link{}, err
	case !c.full && !c.result.Intact():
	case err != nil:
		damaged("is damaged: %v", err)
	case reached != end || header.After.Rows >= end.id:
		damaged("holds other rows than the log recorded")
	}
	return after, nil
}

func readHeader(f *os.File) (lines *bufio.Scanner, header archiveHeader, err error) {
	unzipped, err := gzip.NewReader(f)
	if err != nil {
		return nil, header, err
	}
	lines = bufio.NewScanner(unzipped)
	lines.Buffer(make([]byte, 64<<10), maxArchiveLine)
	if !lines.Scan() || json.Unmarshal(lines.Bytes(), &header) != nil || header.Version != archiveVersion || !header.After.valid() {
		return nil, header, cmp.Or(lines.Err(), errors.New("it has no header"))
	}
	return lines, header, nil
}

// checkRows returns the link of the last line. As in the log, each row is checked against the
// hash that the one before it holds, so that one edit is one fault.
func (c *archiveCheck) checkRows(ctx context.Context, lines *bufio.Scanner, prev link, last int64) (link, error) {
	left := leftovers{reader: c.reader, read: prev.id, last: last}
	if c.copied > 0 {
		left.last = min(last, c.copied-1)
	}
	var input []byte
	for first := true; (c.full || c.result.Intact()) && lines.Scan() && lines.Err() == nil; first = false {
		canonical, stored, ok := splitLine(lines.Bytes())
		id := prev.id + 1
		if ok {
			id = gjson.GetBytes(canonical, "id").Int()
		}
		input = append(append(append(input[:0], prev.hash[:]...), canonical...), '}')
		same, err := left.agree(ctx, id, lines.Bytes())
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return link{}, err
		}
		if fault, found := checkID(prev, id); found {
			c.result.note(inArchive(fault))
		} else if want := Hash(sha256.Sum256(input)); !ok || want != stored {
			c.result.note(inArchive(mismatch(id, want, stored[:])))
		} else if !same {
			c.result.note(faultf(Mismatch, id, "the log's copy differs from the archive's"))
		}
		if first {
			c.result.From = gjson.GetBytes(canonical, columnNames[colOccurredAt]).String()
		}
		prev = link{id, stored}
		c.see(prev)
		c.result.Checked++
	}
	return prev, nil
}

func inArchive(f Fault) Fault {
	f.Message += "  (in an archive)"
	return f
}

// leftovers are the archived rows that the log still has, because their removal is under way or
// was interrupted. They can be listed, so they must be true too.
type leftovers struct {
	reader     *Reader
	read, last int64 // the ids up to which rows have been read, and are wanted
	page       []record
	line       []byte
}

// agree reports whether the log has a row just as an archive does, or not at all. Ids must rise.
func (l *leftovers) agree(ctx context.Context, id int64, line []byte) (same bool, err error) {
	const pageRows = 1000
	if id > l.read && id <= l.last {
		if l.page, err = l.reader.records(ctx, "id BETWEEN $1 AND $2 ORDER BY id LIMIT $3", id, l.last, pageRows); err != nil {
			return false, err
		}
		l.read = l.last
		if len(l.page) == pageRows {
			l.read = l.page[pageRows-1].id()
		}
	}
	i, found := slices.BinarySearchFunc(l.page, id, func(r record, id int64) int { return cmp.Compare(r.id(), id) })
	if !found {
		return true, nil
	}
	l.line, same = l.reader.layout.appendLine(l.line[:0], &l.page[i])
	return same && bytes.Equal(l.line, line), nil
}
