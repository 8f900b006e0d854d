package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
)

// A hasher computes chain hashes, reusing one buffer.
type hasher struct {
	*layout
	buf []byte // the previous hash, then the canonical row
}

// next returns the hash of r after prev. It is not ok if a column holds a type
// that is never written there.
func (h *hasher) next(prev Hash, r *record) (sum Hash, ok bool) {
	h.buf, ok = h.appendCanonical(append(h.buf[:0], prev[:]...), r)
	return sha256.Sum256(h.buf), ok
}

// appendCanonical appends r as compact JSON with sorted keys. A blob and its
// hex digits read the same there, so each is ok only in its own columns.
func (l *layout) appendCanonical(b []byte, r *record) (_ []byte, ok bool) {
	ok = true
	for _, m := range l.hashed {
		if m.omitNull && r[m.col] == nil {
			continue
		}
		b = append(b, m.lead...)
		switch v := r[m.col].(type) {
		case nil:
			b = append(b, "null"...)
		case int64:
			b = strconv.AppendInt(b, v, 10)
		case string:
			b, ok = appendString(b, v), ok && !m.blob
		case []byte:
			b, ok = append(hex.AppendEncode(append(b, '"'), v), '"'), ok && m.blob
		default:
			ok = false
		}
	}
	return append(b, '}'), ok
}

// escapes holds the JSON escape of each byte that needs one.
var escapes = func() (e [256]string) {
	for c := range byte(' ') {
		e[c] = `\u00` + hex.EncodeToString([]byte{c})
	}
	e['"'], e['\\'], e['\b'], e['\f'], e['\n'], e['\r'], e['\t'] = `\"`, `\\`, `\b`, `\f`, `\n`, `\r`, `\t`
	return e
}()

// appendString quotes s. Unlike encoding/json it keeps every other byte as it
// is, valid UTF-8 or not, so no two strings come out alike.
func appendString(b []byte, s string) []byte {
	b = append(b, '"')
	start := 0
	for i := range len(s) {
		if e := escapes[s[i]]; e != "" {
			b = append(append(b, s[start:i]...), e...)
			start = i + 1
		}
	}
	return append(append(b, s[start:]...), '"')
}
