package dashboard

import (
	"maps"
	"strconv"
	"strings"
)

const pageRows = 50

// A pager places a page in its list. First and Last count from 1, and a link
// is empty where there is no such page.
type pager struct {
	First, Last, Total int
	Previous, Next     string
}

// paged is one page of a list.
type paged[T any] struct {
	pager
	Rows []T
}

// paginate returns the page whose number is in the parameter key, or else the
// nearest one.
func paginate[T any](r *request, key string, all []T, size int) paged[T] {
	n, _ := strconv.Atoi(r.param(key))
	n = max(1, min(n, (len(all)+size-1)/size))
	start, end := (n-1)*size, min(n*size, len(all))
	p := paged[T]{pager{First: start + 1, Last: end, Total: len(all)}, all[start:end]}
	if start > 0 {
		p.Previous = r.with(key, strconv.Itoa(n-1)) + "#" + key
	}
	if end < len(all) {
		p.Next = r.with(key, strconv.Itoa(n+1)) + "#" + key
	}
	return p
}

// with returns a link to the same page, with one parameter changed.
func (r *request) with(key, value string) string {
	query := maps.Clone(r.query)
	query.Set(key, value)
	return "?" + query.Encode()
}

// A search is the words that were typed into a search box, in lower case.
type search []string

func (r *request) search() search { return strings.Fields(strings.ToLower(r.param("q"))) }

// matches reports whether text, which is in lower case, has every word.
func (s search) matches(text string) bool {
	for _, word := range s {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

// keep returns the items that pass a test, and leaves the list as it was.
func keep[T any](list []T, test func(T) bool) (kept []T) {
	for _, item := range list {
		if test(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
