package catalog

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"sb/lib/cli/text"
)

// Format is the version of the stream that this package reads and writes.
const Format = 1

// The limits of a stream.
const (
	MaxRecordBytes = 16 << 20
	MaxStreamBytes = 1 << 30
	// maxObjects bounds a record's memory, since "{}" decodes to a whole struct.
	maxObjects = 500_000
)

// ErrCut reports a stream that stops before its end record.
var ErrCut = errors.New("the stream has no end record: an earlier stage failed or the file is cut short")

type end struct {
	Tables  int `json:"tables"`
	Queries int `json:"queries"`
}

// Read reads a whole stream, and checks that it is complete.
func Read(r io.Reader) (*Catalog, error) {
	lines := bufio.NewScanner(text.NewReader(r))
	lines.Buffer(make([]byte, 256<<10), MaxRecordBytes)
	d := decoder{catalog: new(Catalog), seen: map[Relation]bool{}}
	size := 0
	for n := 1; lines.Scan(); n++ {
		size += len(lines.Bytes()) + 1
		if size > MaxStreamBytes {
			return nil, fmt.Errorf("the stream is over the limit of %d MiB", MaxStreamBytes>>20)
		}
		if err := d.record(bytes.TrimSpace(lines.Bytes())); err != nil {
			return nil, fmt.Errorf("line %d of the stream: %w", n, err)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("a line of the stream is over the limit of %d MiB", MaxRecordBytes>>20)
	case err != nil:
		return nil, fmt.Errorf("reading the stream: %w", err)
	case !d.ended:
		return nil, ErrCut
	}
	return d.catalog, nil
}

type decoder struct {
	catalog      *Catalog
	seen         map[Relation]bool
	begun, ended bool
}

func (d *decoder) record(line []byte) error {
	if len(line) == 0 {
		return nil
	}
	kind := gjson.GetBytes(line, "kind").Str
	switch {
	case !utf8.Valid(line):
		return errors.New("not UTF-8: the file is cut short, or was saved in another encoding")
	case bytes.Count(line, []byte("{")) > maxObjects:
		return fmt.Errorf("the record is over the limit of %d objects", maxObjects)
	case d.ended:
		return errors.New("a record follows the end record")
	case !d.begun && kind != "source":
		return errors.New("not a source record: the input should come from sb-introspect")
	}
	err := d.decode(kind, line)
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
		return fmt.Errorf("the record is cut short or is not JSON: %w", err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Errorf("%s has the wrong type: %s", wrong.Field, wrong.Value)
	}
	return err
}

func (d *decoder) decode(kind string, line []byte) error {
	c := d.catalog
	switch kind {
	case "source":
		return d.source(line)
	case "table":
		return d.table(line)
	case "query":
		q := &Query{extra: queryFields.unknown(gjson.ParseBytes(line))}
		c.Queries = append(c.Queries, q)
		return json.Unmarshal(line, q)
	case "end":
		return d.end(line)
	}
	if err := json.Unmarshal(line, new(struct{})); err != nil {
		return err
	}
	if kind == "" {
		return errors.New(`the record has no "kind"`)
	}
	c.foreign = append(c.foreign, bytes.Clone(line))
	return nil
}

func (d *decoder) source(line []byte) error {
	if d.begun {
		return errors.New("a second source record: a stream describes one database")
	}
	d.begun = true
	if err := json.Unmarshal(line, &d.catalog.Source); err != nil {
		return err
	}
	if format := gjson.GetBytes(line, "format"); format.Int() != Format {
		return fmt.Errorf("the stream's format is %.20s, and this version of sb reads format %d", cmp.Or(format.Raw, "missing"), Format)
	}
	d.catalog.Source.extra = sourceFields.unknown(gjson.ParseBytes(line))
	return nil
}

func (d *decoder) table(line []byte) error {
	t, err := UnmarshalTable(line)
	if err != nil {
		return err
	}
	if d.seen[t.Relation] {
		return fmt.Errorf("table %s appears twice", t.Relation)
	}
	d.seen[t.Relation] = true
	d.catalog.Tables = append(d.catalog.Tables, t)
	return nil
}

func (d *decoder) end(line []byte) error {
	var want end
	if err := json.Unmarshal(line, &want); err != nil {
		return err
	}
	if got := d.catalog.counts(); got != want {
		return fmt.Errorf("the end record counts %d tables and %d queries, but %d and %d arrived",
			want.Tables, want.Queries, got.Tables, got.Queries)
	}
	d.ended = true
	d.catalog.endExtra = endFields.unknown(gjson.ParseBytes(line))
	return nil
}

func (c *Catalog) counts() end { return end{len(c.Tables), len(c.Queries)} }

// Write writes the catalog as a stream. Equal catalogs give equal bytes.
func (c *Catalog) Write(w io.Writer) error {
	out := bufio.NewWriterSize(w, 256<<10)
	put := func(line []byte) { _, _ = out.Write(append(line, '\n')) } // Flush reports a failure
	put(appendObject(nil, fmt.Sprintf(`"kind":"source","format":%d,`, Format), &c.Source, c.Source.extra))
	for _, t := range c.Tables {
		put(t.AppendRecord(out.AvailableBuffer()))
	}
	for _, q := range c.Queries {
		put(appendObject(out.AvailableBuffer(), `"kind":"query",`, q, q.extra))
	}
	for _, line := range c.foreign {
		put(append(out.AvailableBuffer(), line...))
	}
	put(appendObject(nil, `"kind":"end",`, c.counts(), c.endExtra))
	return out.Flush()
}

// Pipe runs one stage of the pipeline: it reads a stream, lets stage change
// it, and writes it on. It writes nothing if the input or the stage fails.
func Pipe(r io.Reader, w io.Writer, stage func(*Catalog) error) error {
	c, err := Read(r)
	if err != nil {
		return err
	}
	if err := stage(c); err != nil {
		return err
	}
	return c.Write(w)
}
