package sbtest

import (
	"testing"

	"sb/lib/search/hub"
)

// Model returns the folder of the search model, which it downloads if need be.
func Model(t testing.TB) string {
	t.Helper()
	dir, err := hub.Model(t.Context(), nil)
	Check(t, err)
	return dir
}
