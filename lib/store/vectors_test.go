package store

import (
	"bytes"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/test/sbtest"
)

// embedded gives each table of cat a vector of one byte.
func embedded(cat *catalog.Catalog, model string, value byte) *catalog.Catalog {
	cat.Source.Model = model
	for _, t := range cat.Tables {
		t.Vector, t.EmbeddedFrom = []byte{value}, t.Name
	}
	return cat
}

func TestVectorsLeaveANewerCatalog(t *testing.T) {
	s := newShop(t)
	earlier := embedded(shop(), "m", 1)
	sbtest.Must(s.Load(t.Context(), shop(`"referrer_id"`, `"sponsor_id"`, `"format":1,`, `"format":1,"owner":"sales",`)))
	expect := func(cat *catalog.Catalog, wantChanged int, customers, orders []byte) {
		t.Helper()
		rows := len(auditRows(t, s))
		if changed := sbtest.Must(s.LoadVectors(t.Context(), cat)); changed != wantChanged || len(auditRows(t, s)) != rows+min(changed, 1) {
			t.Errorf("changed %d tables, want %d, and a row in the log if any", changed, wantChanged)
		}
		now := sbtest.Must(s.Snapshot(t.Context())).Catalog
		vector := func(name string) []byte { return now.Table(catalog.Relation{Schema: "public", Name: name}).Vector }
		if !bytes.Equal(vector("customers"), customers) || !bytes.Equal(vector("orders"), orders) {
			t.Errorf("the vectors are %v and %v, want %v and %v", vector("customers"), vector("orders"), customers, orders)
		}
		if stream := dump(t, s); !strings.Contains(stream, "sponsor_id") || !strings.Contains(stream, `"owner":"sales"`) {
			t.Errorf("the newer catalog became\n%s", stream)
		}
	}
	expect(shop(), 0, nil, nil)
	expect(earlier, 2, nil, []byte{1})
	expect(earlier, 0, nil, []byte{1})
	expect(embedded(sbtest.Must(catalog.Read(strings.NewReader(dump(t, s)))), "m", 2), 3, []byte{2}, []byte{2})
	expect(earlier, 2, []byte{2}, []byte{1})
	expect(embedded(shop(), "another", 3), 3, nil, []byte{3})
	if got := sbtest.Must(s.Source(t.Context())).Model; got != "another" {
		t.Errorf("the store names the model %q", got)
	}
}
