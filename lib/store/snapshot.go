package store

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model/semantic"
)

// ErrNoCatalog reports a store into which no stream has been loaded.
var ErrNoCatalog = errors.New("the store has no catalog yet\ntry: sb-introspect | sb-tag | sb-store")

// A Snapshot is the store's contents at one moment.
type Snapshot struct {
	Generation int64
	// Catalog is nil, and LoadedAt zero, before the first load. Records of
	// unknown kinds are left out of it; [Store.Dump] has them.
	Catalog  *catalog.Catalog
	LoadedAt time.Time
	// Definitions is never nil. Its policy is as it was applied: the policy in
	// force is a [View]'s.
	Definitions *semantic.Definitions

	path    string // of the store
	shelved []*catalog.Table
}

// WithCatalog returns the snapshot as it would be after a load of cat, for a
// stage that applies the store's policy to a stream.
func (s *Snapshot) WithCatalog(cat *catalog.Catalog) *Snapshot {
	next := *s
	next.Catalog = cat
	return &next
}

// FromStream returns what a new store would hold after a load of the stream.
func FromStream(r io.Reader) (*Snapshot, error) {
	cat, err := catalog.Read(text.NewReader(r))
	if err == nil {
		err = checkTagged(cat)
	}
	if err != nil {
		return nil, err
	}
	return &Snapshot{Catalog: cat, Definitions: new(semantic.Definitions)}, nil
}

// A record is one row of the table records.
type record struct {
	kind string
	line []byte
}

// The kinds of record.
const (
	sourceRecord  = "source"
	tableRecord   = "table"
	queryRecord   = "query"
	otherRecord   = "other"
	shelvedRecord = "shelved"
)

// Snapshot reads the whole store in one transaction, which holds up no writer.
func (s *Store) Snapshot(ctx context.Context) (*Snapshot, error) {
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, s.unreadable(err)
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	snap, err := s.readSnapshot(ctx, tx)
	return snap, s.unreadable(err)
}

func (s *Store) readSnapshot(ctx context.Context, tx *sql.Tx) (*Snapshot, error) {
	snap := &Snapshot{Definitions: new(semantic.Definitions), path: s.path}
	var loadedAt sql.NullString
	var applied, waived []byte
	err := tx.QueryRowContext(ctx, "SELECT generation, loaded_at, applied, waivers FROM state, definitions").
		Scan(&snap.Generation, &loadedAt, &applied, &waived)
	if err != nil || !loadedAt.Valid {
		return snap, err
	}
	var decoders errgroup.Group
	decoders.SetLimit(runtime.GOMAXPROCS(0))
	decoders.Go(func() error { return json.Unmarshal(applied, snap.Definitions) })
	snap.Catalog = new(catalog.Catalog)
	var last record
	var forced waivers
	err = eachRecord(ctx, tx, func(r record) {
		if decode := snap.decoder(r); decode != nil {
			decoders.Go(decode)
		}
		if r.kind != shelvedRecord {
			last = r
		}
	})
	err = errors.Join(err, decoders.Wait(), json.Unmarshal(waived, &forced), snap.LoadedAt.UnmarshalText([]byte(loadedAt.String)))
	forced.restore(snap.overrides())
	if err == nil && !last.isEndOf(snap.Catalog) {
		err = errors.New("records of its catalog are missing")
	}
	return snap, err
}

// isEndOf reports whether r is the end record of cat. It reads the line as
// [catalog.Read] does, so that no stream that loads can pass for damage.
func (r record) isEndOf(cat *catalog.Catalog) bool {
	var end struct{ Tables int }
	return gjson.GetBytes(r.line, "kind").Str == "end" && json.Unmarshal(r.line, &end) == nil && end.Tables == len(cat.Tables)
}

// decoder gives the record its place in the snapshot, and returns the slow
// work of filling that place, which may run beside any other.
func (s *Snapshot) decoder(r record) func() error {
	c := s.Catalog
	switch r.kind {
	case sourceRecord:
		return func() error { return json.Unmarshal(r.line, &c.Source) }
	case queryRecord:
		q := new(catalog.Query)
		c.Queries = append(c.Queries, q)
		return func() error { return json.Unmarshal(r.line, q) }
	case tableRecord, shelvedRecord:
		t := new(catalog.Table)
		if r.kind == tableRecord {
			c.Tables = append(c.Tables, t)
		} else {
			s.shelved = append(s.shelved, t)
		}
		return func() error {
			decoded, err := catalog.UnmarshalTable(r.line)
			if err == nil {
				*t = *decoded
			}
			return err
		}
	}
	return nil
}

// Source returns the first record of the catalog, which is zero before the first
// load. It costs far less than a snapshot.
func (s *Store) Source(ctx context.Context) (source catalog.Source, err error) {
	var line []byte
	err = s.db.QueryRowContext(ctx, "SELECT line FROM records WHERE kind = ? LIMIT 1", sourceRecord).Scan(&line)
	if errors.Is(err, sql.ErrNoRows) {
		return source, nil
	} else if err == nil {
		err = json.Unmarshal(line, &source)
	}
	return source, s.unreadable(err)
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func eachRecord(ctx context.Context, q querier, f func(record)) error {
	rows, err := q.QueryContext(ctx, "SELECT kind, line FROM records ORDER BY position")
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var r record
		if err := rows.Scan(&r.kind, &r.line); err != nil {
			return err
		}
		f(r)
	}
	return rows.Err()
}

// Dump writes the stream that was last loaded, with whatever that load kept
// from the one before.
func (s *Store) Dump(ctx context.Context, w io.Writer) error {
	// All is read before any is written, since a slow reader of w would
	// otherwise keep SQLite from folding its write-ahead log into the file.
	var lines [][]byte
	err := eachRecord(ctx, s.db, func(r record) {
		if r.kind != shelvedRecord {
			lines = append(lines, r.line)
		}
	})
	if err != nil {
		return s.unreadable(err)
	}
	if lines == nil {
		return ErrNoCatalog
	}
	out := bufio.NewWriterSize(w, 256<<10)
	for _, line := range lines {
		fmt.Fprintf(out, "%s\n", line) // Flush reports a failure
	}
	return out.Flush()
}
