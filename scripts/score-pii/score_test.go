package main

import (
	"strings"
	"testing"

	"sb/lib/test/sbtest"
)

func TestTaggerMeetsTheTargets(t *testing.T) {
	sources, err := tagAll(sbtest.Shared(t, "data/pii"))
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	if err := report(&table, sources); err != nil {
		t.Errorf("%v\n%s", err, &table)
	}
}
