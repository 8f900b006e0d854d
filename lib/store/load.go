package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/cli/text"
)

// A LoadReport says what a load did. As JSON it is the load's audit row.
type LoadReport struct {
	Tables  int `json:"tables"`
	Columns int `json:"columns"`
	Queries int `json:"queries"`
	// KeptDescriptions and KeptVectors count the tables that the stream gave
	// none, and that have those of an earlier load.
	KeptDescriptions int `json:"kept_descriptions,omitempty"`
	KeptVectors      int `json:"kept_vectors,omitempty"`
	// NewVectors counts the tables that [Store.LoadVectors] changed.
	NewVectors int `json:"new_vectors,omitempty"`
	// KeptTags lists the columns whose tags would have loosened for want of evidence.
	KeptTags []string `json:"kept_tags,omitempty"`
	// Loosened lists the columns that are tagged less strictly than they were.
	Loosened []string `json:"loosened_tags,omitempty"`
	// Warnings tells of what needs the operator: broken definitions, changed types,
	// overrides that are held back, looser tags.
	Warnings []string `json:"-"`
}

func newLoadReport(cat *catalog.Catalog) LoadReport {
	report := LoadReport{Tables: len(cat.Tables), Queries: len(cat.Queries)}
	for _, t := range cat.Tables {
		report.Columns += len(t.Columns)
	}
	return report
}

// Load replaces the store's catalog, and leaves cat as it is. It refuses a
// catalog with an untagged column, and one of another database.
func (s *Store) Load(ctx context.Context, cat *catalog.Catalog) (LoadReport, error) {
	if err := checkTagged(cat); err != nil {
		return LoadReport{}, err
	}
	return s.load(ctx, cat, encode(cat))
}

// LoadStream reads a stream and loads it into the store at path, which it
// creates only once the stream has proved good.
func LoadStream(ctx context.Context, path string, r io.Reader) (LoadReport, error) {
	var stream bytes.Buffer
	cat, err := catalog.Read(io.TeeReader(text.NewReader(r), &stream))
	if err == nil {
		err = checkTagged(cat)
	}
	if err != nil {
		return LoadReport{}, err
	}
	s, err := Create(path)
	if err != nil {
		return LoadReport{}, err
	}
	report, err := s.load(ctx, cat, split(stream.Bytes()))
	return report, errors.Join(err, s.Close())
}

func checkTagged(cat *catalog.Catalog) error {
	if id, found := cat.Untagged(); found {
		return fmt.Errorf("the column %s is not tagged, so nothing was loaded\ntry: sb-introspect | sb-tag | sb-store", id)
	}
	return nil
}

func encode(cat *catalog.Catalog) []record {
	var stream bytes.Buffer
	_ = cat.Write(&stream) // memory cannot fail
	return split(stream.Bytes())
}

// split cuts a valid stream into records.
func split(stream []byte) []record {
	var records []record
	for line := range bytes.Lines(stream) {
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			continue
		}
		kind := gjson.GetBytes(line, "kind").Str
		if kind != sourceRecord && kind != tableRecord && kind != queryRecord {
			kind = otherRecord
		}
		records = append(records, record{kind, line})
	}
	return records
}

// load stores the records, which are the lines of cat.
func (s *Store) load(ctx context.Context, cat *catalog.Catalog, records []record) (LoadReport, error) {
	var report LoadReport
	err := s.change(ctx, func(snap *Snapshot) (*update, error) {
		report = newLoadReport(cat)
		cat, records := cat, slices.Clone(records)
		if snap.Catalog != nil {
			kept, names, err := keepTags(snap.Catalog, cat)
			if err != nil {
				return nil, err
			}
			if kept != cat {
				cat, records = kept, encode(kept)
				report.noteKeptTags(names)
			}
			if err := report.compare(snap.Catalog, cat); err != nil {
				return nil, err
			}
			report.Warnings = append(report.Warnings, snap.retyped(cat)...)
			records = report.carryOver(snap, cat, records)
		}
		next := snap.WithCatalog(cat)
		report.Warnings = slices.Concat(report.Warnings, next.broken(), next.HeldBack())
		write := func(ctx context.Context, tx *sql.Tx) error { return writeRecords(ctx, tx, records) }
		return &update{next: next, write: write, tool: "load", arguments: report}, nil
	})
	if err != nil {
		return LoadReport{}, err
	}
	return report, nil
}

func writeRecords(ctx context.Context, tx *sql.Tx, records []record) error {
	if _, err := tx.ExecContext(ctx, "DELETE FROM records"); err != nil {
		return err
	}
	insert, err := tx.PrepareContext(ctx, "INSERT INTO records (kind, line) VALUES (?, ?)")
	if err != nil {
		return err
	}
	for _, r := range records {
		if _, err := insert.Exec(r.kind, r.line); err != nil { // the transaction watches ctx
			return err
		}
	}
	_, err = tx.ExecContext(ctx, "UPDATE state SET loaded_at = ?", time.Now().UTC().Format(time.RFC3339Nano))
	return err
}

func (r *LoadReport) noteKeptTags(columns []string) {
	r.KeptTags = columns
	r.Warnings = append(r.Warnings, fmt.Sprintf("this index could sample less of %s than the last one, such as %s, so their stricter tags are kept",
		text.Count(len(columns), "column"), columns[0]))
}

// compare notes the tags that have loosened, and checks that both catalogs are
// of one database. A copy under another name is known by its columns.
func (r *LoadReport) compare(old, cat *catalog.Catalog) error {
	stored, shared := 0, 0
	for _, was := range old.Tables {
		stored += len(was.Columns)
		now := columnsOf(cat.Table(was.Relation))
		for _, c := range was.Columns {
			if now[c.Name] == nil {
				continue
			}
			shared++
			if !now[c.Name].Covers(c.Tag) {
				r.Loosened = append(r.Loosened, was.ColumnID(c.Name).String())
			}
		}
	}
	if was, now := old.Source.ID(), cat.Source.ID(); !was.Matches(now) && (was.Name != now.Name || now.SystemID != "") {
		if was.Name != now.Name && 2*shared < stored {
			return fmt.Errorf("the store holds the database %q, and the stream describes another, %q\n"+
				"a store holds one database: check the connection string, or give this one its own --store-path", was.Name, now.Name)
		}
		r.Warnings = append(r.Warnings, fmt.Sprintf("the database %q takes the place of %q, of which it seems to be a copy", now, was))
	}
	if len(r.Loosened) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the tags of %s are less strict than before, such as %s; see sb-store policy",
			text.Count(len(r.Loosened), "column"), r.Loosened[0]))
	}
	return nil
}

// columnsOf indexes the columns of a table, which may be nil.
func columnsOf(t *catalog.Table) map[string]*catalog.Column {
	if t == nil {
		return nil
	}
	byName := make(map[string]*catalog.Column, len(t.Columns))
	for _, c := range t.Columns {
		byName[c.Name] = c
	}
	return byName
}
