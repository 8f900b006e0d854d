package tools

import (
	"encoding/json"
	"fmt"

	"sb/lib/serve/envelope"
)

// pageArgs are the arguments of a tool that lists.
type pageArgs struct {
	Offset int `json:"offset,omitempty"`
}

// A page is as many items of a list as fit in an answer.
type page struct {
	items        []json.RawMessage
	offset, size int
	total        int
}

// envelopeRoom is kept free for what surrounds an answer's data.
const envelopeRoom = 1500

// paginate encodes the items from an offset, in what an answer has left once
// the given bytes are used.
func paginate[T any](total, offset, used int, item func(i int) T) (page, error) {
	if offset < 0 {
		return page{}, invalid("offset cannot be negative.")
	}
	p := page{items: []json.RawMessage{}, offset: offset, total: total}
	for i := offset; i < total; i++ {
		encoded := envelope.Marshal(item(i))
		if used+p.size+len(encoded) > envelope.MaxBytes-envelopeRoom && len(p.items) > 0 {
			break
		}
		p.items, p.size = append(p.items, encoded), p.size+len(encoded)+1
	}
	return p, nil
}

// A cut says where to go on from. It is zero on the last page.
type cut struct {
	Truncated bool `json:"truncated,omitempty"`
	Offset    int  `json:"offset,omitempty"`
}

// mark tells the agent where to go on from, if the page is not the last.
func (p page) mark(env *envelope.Envelope, what string) cut {
	next := p.offset + len(p.items)
	if next >= p.total {
		return cut{}
	}
	env.Status = envelope.Partial
	env.Notes = append(env.Notes, fmt.Sprintf("This shows %s %d to %d of %d. To go on, repeat the call with offset %[3]d.", what, p.offset+1, next, p.total))
	return cut{true, next}
}

// sideRoom is the most bytes for a list that stands beside a page of columns.
const sideRoom = envelope.MaxBytes / 6

// firstFew cuts a list that is shown for orientation, and has no paging of its
// own, to the given bytes. It notes a cut, and is never nil.
func firstFew[T any](env *envelope.Envelope, items []T, bytes int, what string) []T {
	shown := fitting(items, bytes)
	if len(shown) < len(items) {
		env.Notes = append(env.Notes, fmt.Sprintf("Only %d of the %d %s are shown.", len(shown), len(items), what))
	}
	return append([]T{}, shown...)
}

// fitting returns the first items of a list, as many as fit in the given bytes.
func fitting[T any](items []T, bytes int) []T {
	for i, item := range items {
		bytes -= len(envelope.Marshal(item)) + len(",")
		if bytes < 0 {
			return items[:i]
		}
	}
	return items
}
