package embed

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"sb/lib/catalog"
	"sb/lib/search"
)

// tableTokens is where a table's text is cut. More would cost time, and blur
// the vector.
const tableTokens = 64

// Tables gives every table of cat a vector. A table whose text is unchanged
// keeps the one that it has, or that it had in previous, which may be nil; load
// is called only if some table is left. Progress, if not nil, is told after each
// of those, one call at a time.
//
// If Tables fails, each table has its right vector or none, so the catalog can
// still be stored and searched.
func Tables(ctx context.Context, cat, previous *catalog.Catalog, load func() (*Encoder, error), progress func(done, total int)) error {
	known := knownVectors(previous, cat)
	var pending []*catalog.Table
	for _, t := range cat.Tables {
		from := fingerprint(search.Passage(t))
		setVector(t, known[from], from)
		if t.Vector == nil {
			pending = append(pending, t)
		}
	}
	err := encodeTables(ctx, pending, load, progress)
	cat.Source.Model = ""
	if slices.ContainsFunc(cat.Tables, func(t *catalog.Table) bool { return t.Vector != nil }) {
		cat.Source.Model = Model
	}
	return err
}

func setVector(t *catalog.Table, vector []byte, from string) {
	if vector == nil {
		from = ""
	}
	t.Vector, t.EmbeddedFrom = vector, from
}

// knownVectors collects this model's vectors by their fingerprints.
func knownVectors(catalogs ...*catalog.Catalog) map[string][]byte {
	known := map[string][]byte{}
	for _, c := range catalogs {
		if c == nil || c.Source.Model != Model {
			continue
		}
		for _, t := range c.Tables {
			if len(t.Vector) == dimensions {
				known[t.EmbeddedFrom] = t.Vector
			}
		}
	}
	return known
}

func fingerprint(passage string) string {
	sum := sha256.Sum256([]byte(passage))
	return hex.EncodeToString(sum[:16])
}

// encodeTables gives each core whole tables, so that none waits for another.
func encodeTables(ctx context.Context, tables []*catalog.Table, load func() (*Encoder, error), progress func(done, total int)) error {
	if len(tables) == 0 {
		return nil
	}
	e, err := load()
	if err != nil {
		return err
	}
	var (
		group errgroup.Group
		mu    sync.Mutex
		done  int
	)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, t := range tables {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			passage := search.Passage(t)
			setVector(t, quantize(e.encode(e.vocabulary.tokenize(passage, tableTokens), 1)), fingerprint(passage))
			mu.Lock()
			defer mu.Unlock()
			done++
			if progress != nil {
				progress(done, len(tables))
			}
			return nil
		})
	}
	return group.Wait()
}

// quantize scales a vector to fill signed bytes. Only its direction matters.
func quantize(vector []float32) []byte {
	scale := 127 / max(slices.Max(vector), -slices.Min(vector))
	bytes := make([]byte, len(vector))
	for i, x := range vector {
		bytes[i] = byte(int8(math.Round(float64(x * scale))))
	}
	return bytes
}
