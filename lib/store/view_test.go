package store

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"sb/lib/catalog"
	"sb/lib/test/sbtest"
)

func TestViewReadsAgainOnlyWhatChanged(t *testing.T) {
	s := newShop(t)
	opts := PolicyOptions{PolicyPath: filepath.Join(t.TempDir(), "policy.yaml")}
	sbtest.Check(t, os.WriteFile(opts.PolicyPath, []byte("version: 1\nblock: []\n"), 0o600))
	first := sbtest.Must(s.View(t.Context(), opts, nil))
	if same := sbtest.Must(s.View(t.Context(), opts, first)); same != first {
		t.Error("nothing changed, and the view was made anew")
	}

	sbtest.Check(t, os.WriteFile(opts.PolicyPath, []byte("version: 1\nblock: [contact]\n"), 0o600))
	edited := sbtest.Must(s.View(t.Context(), opts, first))
	if edited.Model != first.Model || edited.Guard.Block&catalog.Contact == 0 || edited.PolicyVersion() == first.PolicyVersion() {
		t.Error("an edited policy file should give the same model under a new policy")
	}

	sbtest.Must(s.Apply(t.Context(), setOf(t, "name: n\nentity: order\nmeasure: {agg: count, column: id}"), ApplyOptions{}))
	applied := sbtest.Must(s.View(t.Context(), opts, edited))
	if applied.Model.Metrics.Get("n") == nil {
		t.Error("the view lacks a metric that was applied")
	}

	sbtest.Check(t, os.Remove(opts.PolicyPath))
	last := applied
	for range 2 { // the second time, nothing has changed
		view, err := s.View(t.Context(), opts, last)
		if _, broken := errors.AsType[*PolicyError](err); !broken || view.Model == nil || view.Guard != nil {
			t.Fatalf("without the named policy file, got %+v and %v", view, err)
		}
		last = view
	}
}
