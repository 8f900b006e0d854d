package sqlite

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
)

// The layout of a -wal file, from https://sqlite.org/fileformat2.html.
const (
	walHeaderSize   = 32
	frameHeaderSize = 24
	lockByteOffset  = 1 << 30 // the page that holds it is never written
)

// checkWAL refuses a store that was copied over another whose -wal file is still there. SQLite
// cannot tell, and would lay the old store's pages over the new one's for good.
//
// It looks for two things that SQLite never leaves: a -wal file beside a store that is not in WAL
// mode, as no copy from [Backup] is, and a page that is in neither file.
func (f *file) checkWAL() error {
	if f.info.Size() == 0 {
		return nil // SQLite deletes the -wal file of an empty store
	}
	wal := readWAL(f.path + "-wal")
	// The size is read second: a server may meanwhile move pages to the store, but never back.
	if wal.storePages == 0 || wal.fills(f.size("")) && !f.inRollbackMode() {
		return nil
	}
	return fmt.Errorf("%[1]s-wal belongs to another store than %[1]s, as when a backup is copied over a store\n"+
		"stop the servers, and move the -wal and -shm files away; keep them, as they hold the old store's last rows", f.path)
}

// walPages is what a -wal file says of its store.
type walPages struct {
	pageSize   int64
	storePages int64 // how many the store has after the last commit; 0 if there is none
	held       map[int64]bool
}

// readWAL reads as far as it can, and leaves any failure for SQLite to report. Closing the file
// drops no lock, since SQLite takes none on it.
func readWAL(path string) (wal walPages) {
	file, err := os.Open(path)
	if err != nil {
		return wal
	}
	defer file.Close()
	var header [walHeaderSize]byte
	if _, err := file.ReadAt(header[:], 0); err != nil {
		return wal
	}
	number := func(b []byte) int64 { return int64(binary.BigEndian.Uint32(b)) }
	wal.pageSize, wal.held = number(header[8:]), map[int64]bool{}
	var frame [frameHeaderSize]byte
	for at := int64(walHeaderSize); wal.pageSize > 0; at += frameHeaderSize + wal.pageSize {
		// A frame with other salts than the header is from an earlier or a later use of the file.
		if _, err := file.ReadAt(frame[:], at); err != nil || !bytes.Equal(frame[8:16], header[16:24]) {
			break
		}
		wal.held[number(frame[:])] = true
		if pages := number(frame[4:]); pages > 0 {
			wal.storePages = pages
		}
	}
	return wal
}

// fills reports whether the -wal file has each page that a store of this size lacks.
func (wal walPages) fills(size int64) bool {
	for page := size/wal.pageSize + 1; page <= wal.storePages; page++ {
		if !wal.held[page] && page != lockByteOffset/wal.pageSize+1 {
			return false
		}
	}
	return true
}

// inRollbackMode reads the store's own header, past the -wal file. It goes through SQLite,
// which knows how to close a file without dropping this process's locks on it.
func (f *file) inRollbackMode() bool {
	db := f.pool(func() string { return immutableParams })
	defer db.Close()
	var rollback bool
	err := db.QueryRow("SELECT substr(data, 19, 1) = x'01' FROM sqlite_dbpage WHERE pgno = 1").Scan(&rollback)
	return err == nil && rollback // in the midst of a checkpoint, the file alone may make no sense
}
