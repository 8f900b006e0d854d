package query

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// kept returns the rows of a run that its pages may give, which leaves out the one past the limit.
func (q *Compiled) kept(rows [][]*string) [][]*string { return rows[:min(len(rows), q.bound.Kept)] }

// page returns the rows of a run that this call asks for.
func (q *Compiled) page(rows [][]*string) [][]*string {
	rows = q.kept(rows)
	rows = rows[min(len(rows), q.bound.Cursor.Row):]
	return rows[:min(len(rows), q.bound.Limit)]
}

// Continues returns the digest of the rows that the call goes on in, or "" if it has no cursor.
func (q *Compiled) Continues() string { return q.bound.Cursor.Digest }

// Digest hashes the screened rows of a run. It is made of the values as the pages give them, and
// so tells the agent nothing that they do not. It leaves out the last digits of sums of floats,
// which depend on the order in which Postgres has added them up.
func (q *Compiled) Digest(rows [][]*string) string {
	h, shown := sha256.New(), q.bound.Last().Shown()
	varies := make([]bool, len(shown))
	for i, o := range shown {
		varies[i] = o.Type().Class == catalog.Float && isAggregated(o.Value)
	}
	for _, row := range q.kept(rows) {
		for i, value := range q.encode(shown, row) {
			if varies[i] {
				value = leadingDigits(value)
			}
			h.Write(value)
			h.Write([]byte{'\n'})
		}
	}
	return strings.ToLower(base32.StdEncoding.EncodeToString(h.Sum(nil)[:10]))
}

// isAggregated reports whether a value comes of several rows.
func isAggregated(e expr.Expr) bool { return expr.HasWindow(e) || readsAggregate(e, isAggregated) }

// leadingDigits rounds a number. Rounding errors carry into the eighth digit of about one sum in a million.
func leadingDigits(value []byte) []byte {
	f, err := strconv.ParseFloat(string(value), 64)
	if err != nil {
		return value
	}
	return strconv.AppendFloat(nil, f, 'e', 7, 64)
}

// LostCursor refuses a call whose cursor is into other rows than the query now gives.
func (q *Compiled) LostCursor() error {
	given := q.bound.Cursor.Row
	offset := q.bound.Cursor.Offset + given
	fault := request.Invalid("The rows of this cursor are no longer kept, and the call now gives other rows: the data has changed, or an argument has. "+
		"Start again with no cursor, or go on with offset %d, whose rows may not agree with the pages before.", offset)
	return q.compiler.refuse(q.request, fault.MendOptions(func(o *request.Options) { o.Cursor = "" }))
}

// noteNextPage says how to go on, after so many of a run's rows have been given.
func (q *Compiled) noteNextPage(env *envelope.Envelope, rows *Rows, out Outcome, given int) {
	rows.Truncated, rows.Offset = true, q.bound.Cursor.Offset+given
	if given < len(q.kept(out.Rows)) && out.Digest != nil {
		rows.Cursor = request.Cursor{Offset: q.bound.Cursor.Offset, Row: given, Digest: out.Digest()}.String()
		env.Notes = append(env.Notes, "There are more rows. To go on, repeat the call with data.cursor as its cursor.")
		return
	}
	note := fmt.Sprintf("There are more rows. To go on, repeat the call with offset %d", rows.Offset)
	if _, isQuery := q.request.(request.Query); isQuery && q.bound.Asked > 0 {
		note += fmt.Sprintf(" and limit %d", q.bound.Asked-given)
	}
	if q.Continues() != "" {
		note += ", and no cursor. That runs the query again"
	}
	env.Notes = append(env.Notes, note+".")
}
