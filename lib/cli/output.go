package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"sb/lib/cli/text"
)

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// JSONLines returns an encoder that writes one compact value a line.
func JSONLines(w io.Writer) *json.Encoder {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return enc
}

// WriteJSONLines writes each item on a line of its own.
func WriteJSONLines[T any](w io.Writer, items []T) error {
	out := bufio.NewWriter(w)
	lines := JSONLines(out)
	for _, item := range items {
		if err := lines.Encode(item); err != nil {
			return err
		}
	}
	return out.Flush()
}

// A Table lines up columns for a person to read. Its cells stay text, whatever
// they hold.
type Table struct{ w *tabwriter.Writer }

// NewTable begins a table with its header.
func NewTable(w io.Writer, header ...string) Table {
	t := Table{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)}
	t.Row(header...)
	return t
}

// Row adds a row.
func (t Table) Row(cells ...string) {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = text.Printable(cell)
	}
	fmt.Fprintln(t.w, strings.Join(safe, "\t"))
}

// Flush writes the table.
func (t Table) Flush() error { return t.w.Flush() }
