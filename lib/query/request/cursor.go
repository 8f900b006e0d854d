package request

import "fmt"

// A Cursor is a place in the rows that one run of a query gave. It names no server and no run,
// so that a server which no longer has the rows can compute them, and tell if they are the same.
type Cursor struct {
	// Offset is that of the call which made the run, and Row how many of its rows have been given.
	Offset, Row int
	// Digest is a hash of all of the rows.
	Digest string
}

const cursorFormat = "%d.%d.%s"

func (c Cursor) String() string { return fmt.Sprintf(cursorFormat, c.Offset, c.Row, c.Digest) }

// ParseCursor reads what [Cursor.String] wrote.
func ParseCursor(text string) (Cursor, error) {
	var c Cursor
	if _, err := fmt.Sscanf(text, cursorFormat, &c.Offset, &c.Row, &c.Digest); err != nil || c.Offset < 0 || c.Row < 1 || c.Row >= MaxLimit {
		return c, Invalid("cursor takes only the data.cursor of an answer to the same call. Leave it out for the first page.").
			MendOptions(func(o *Options) { o.Cursor = "" })
	}
	return c, nil
}
