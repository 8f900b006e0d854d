package results

import (
	"strings"
	"testing"
	"time"

	"sb/lib/query"
	"sb/lib/source"
)

func TestMemoryIsBounded(t *testing.T) {
	c := NewCache()
	key := func(i int) Key { return Key{Query: query.Key{byte(i)}} }
	keep := func(i, bytes int) {
		c.keep(key(i), &Run{Result: &source.Result{Rows: [][]*string{{new(strings.Repeat("x", bytes))}}}, Time: time.Now()})
	}
	isKept := func(i int) bool { return c.latest(key(i), time.Hour) != nil }
	for i := range 100 {
		keep(i, MaxBytes/50)
		if !isKept(0) || c.bytes > MaxBytes {
			t.Fatalf("after %d runs there are %d bytes, or the one in use is gone", i, c.bytes)
		}
	}
	keep(98, MaxBytes/2)
	if isKept(1) || isKept(98) || !isKept(99) {
		t.Error("the wrong runs were dropped")
	}
}
