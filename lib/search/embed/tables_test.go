package embed

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/search"
)

func shop() *catalog.Catalog {
	cat := new(catalog.Catalog)
	for _, name := range []string{"customers", "invoices", "refunds"} {
		cat.Tables = append(cat.Tables, &catalog.Table{
			Relation: catalog.Relation{Schema: "public", Name: name},
			Columns:  []*catalog.Column{{Name: "id"}, {Name: "created_at"}},
		})
	}
	return cat
}

var errNoModel = errors.New("no model")

func noModel() (*Encoder, error) { return nil, errNoModel }

func embedded(t *testing.T) *catalog.Catalog {
	t.Helper()
	cat := shop()
	var seen []int
	if err := Tables(t.Context(), cat, nil, realModel, func(done, total int) { seen = append(seen, done, total) }); err != nil {
		t.Fatal(err)
	}
	if want := []int{1, 3, 2, 3, 3, 3}; !slices.Equal(seen, want) {
		t.Errorf("progress %v, want %v", seen, want)
	}
	return cat
}

func TestTables(t *testing.T) {
	cat, e := embedded(t), must(realModel())(t)
	if cat.Source.Model != Model {
		t.Errorf("model %q", cat.Source.Model)
	}
	for _, table := range cat.Tables {
		if got := cosine[int8](t, e.Question(search.Passage(table)), table.Vector); !(got > 0.999) {
			t.Errorf("%s: cosine %f", table.Name, got)
		}
	}
	// No word of the question is in the catalog.
	hits := search.NewIndex(model.New(cat, new(semantic.Definitions)), func(*catalog.Column) bool { return false }).Tables("clients", e.Question("clients"), 1).Hits
	if len(hits) != 1 || hits[0].Table.Name != "customers" {
		t.Errorf("hits %v, want customers", hits)
	}
}

func TestUnchangedTablesNeedNoModel(t *testing.T) {
	want := embedded(t)
	for name, c := range map[string]struct{ cat, previous *catalog.Catalog }{
		"in the input": {embedded(t), nil},
		"in the store": {shop(), embedded(t)},
	} {
		if err := Tables(t.Context(), c.cat, c.previous, noModel, nil); err != nil || !reflect.DeepEqual(c.cat, want) {
			t.Errorf("%s: error %v, or the catalog differs", name, err)
		}
	}
}

func TestChangedTableLosesItsVector(t *testing.T) {
	cat := embedded(t)
	changed := cat.Tables[1]
	old := changed.Vector
	changed.Comment = "Bills sent to tenants"
	if err := Tables(t.Context(), cat, nil, noModel, nil); !errors.Is(err, errNoModel) {
		t.Fatalf("error %v", err)
	}
	if changed.Vector != nil || changed.EmbeddedFrom != "" || cat.Tables[0].Vector == nil || cat.Source.Model != Model {
		t.Error("only the changed table should be without a vector")
	}
	var encoded int
	if err := Tables(t.Context(), cat, nil, realModel, func(_, total int) { encoded = total }); err != nil {
		t.Fatal(err)
	}
	if encoded != 1 || changed.Vector == nil || slices.Equal(changed.Vector, old) {
		t.Errorf("%d tables encoded, want the changed one, anew", encoded)
	}
}

func TestAnotherModelsVectorsAreDropped(t *testing.T) {
	cat := embedded(t)
	cat.Source.Model = "another"
	if err := Tables(t.Context(), cat, nil, noModel, nil); !errors.Is(err, errNoModel) || !reflect.DeepEqual(cat, shop()) {
		t.Errorf("error %v, or something of the other model is left", err)
	}
}

func TestTablesStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Tables(ctx, shop(), nil, realModel, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v", err)
	}
}
