package embed

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"sb/lib/search/hub"
)

var (
	modelDir  = sync.OnceValues(func() (string, error) { return hub.Model(context.Background(), nil) })
	realModel = sync.OnceValues(func() (*Encoder, error) {
		dir, err := modelDir()
		if err != nil {
			return nil, err
		}
		return Load(dir)
	})
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func cosine[T int8 | int16](t *testing.T, unit []float32, stored []byte) float64 {
	values := make([]T, dimensions)
	must(binary.Decode(stored, binary.LittleEndian, values))(t)
	var dot, squares float64
	for i, x := range values {
		dot += float64(unit[i]) * float64(x)
		squares += float64(x) * float64(x)
	}
	return dot / math.Sqrt(squares)
}

// scripts/reference-vectors.py wrote the file.
func TestMatchesSentenceTransformers(t *testing.T) {
	e := must(realModel())(t)
	for line := range bytes.Lines(must(os.ReadFile("testdata/reference.jsonl"))(t)) {
		var want struct {
			Text   string
			Tokens []int32
			Vector []byte
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		if got := e.vocabulary.tokenize(want.Text, questionTokens); !slices.Equal(got, want.Tokens) {
			t.Errorf("%q: tokens %v, want %v", want.Text, got, want.Tokens)
		}
		if got := cosine[int16](t, e.Question(want.Text), want.Vector); !(math.Abs(got-1) < 0.00001) {
			t.Errorf("%q: cosine %f", want.Text, got)
		}
	}
}

func TestVectorDependsOnTheTextAlone(t *testing.T) {
	e := must(realModel())(t)
	tokens := e.vocabulary.tokenize("overdue invoices by region", questionTokens)
	want := e.encode(tokens, 1)
	var callers sync.WaitGroup
	for workers := 1; workers <= 4; workers++ {
		callers.Go(func() {
			e.Question(strings.Repeat("noise ", 7*workers))
			if !slices.Equal(e.encode(tokens, workers), want) {
				t.Errorf("%d workers give another vector", workers)
			}
		})
	}
	callers.Wait()
}

func TestLoad(t *testing.T) {
	source := must(modelDir())(t)
	replace := func(from, to string) func([]byte) []byte {
		return func(b []byte) []byte { return bytes.Replace(b, []byte(from), []byte(to), 1) }
	}
	const weights, vocab = "model.safetensors", "vocab.txt"
	for _, c := range []struct {
		name, file string
		change     func([]byte) []byte
		want       string
	}{
		{"saved on Windows", vocab, func(b []byte) []byte {
			return append([]byte("\ufeff"), bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n"))...)
		}, ""},
		{"no vocabulary", vocab, nil, "vocab.txt"},
		{"short vocabulary", vocab, func(b []byte) []byte { return b[:5000] }, "does not list 30522"},
		{"another vocabulary", vocab, replace("\ninvoked\n", "\ninvoice\n"), "another model's"},
		{"no weights", weights, nil, "model.safetensors"},
		{"empty", weights, func([]byte) []byte { return nil }, "not a safetensors file"},
		{"LFS pointer", weights, func([]byte) []byte { return []byte("version 1\noid sha256:53aa\n") }, "Git LFS"},
		{"cut", weights, func(b []byte) []byte { return b[:1<<20] }, "cut short"},
		{"another shape", weights, func(b []byte) []byte { return replace("30522,384", "30522,768")(b[:1<<20]) }, "no float32 tensor"},
		{"one bit", weights, func(b []byte) []byte { b[60<<20] ^= 1; return b }, "damaged"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			for _, name := range []string{weights, vocab} {
				var err error
				if name != c.file {
					err = os.Symlink(filepath.Join(source, name), filepath.Join(dir, name))
				} else if c.change != nil {
					err = os.WriteFile(filepath.Join(dir, name), c.change(must(os.ReadFile(filepath.Join(source, name)))(t)), 0o600)
				}
				if err != nil {
					t.Fatal(err)
				}
			}
			if _, err := Load(dir); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("error %v, want %q", err, c.want)
			}
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	dir := must(modelDir())(b)
	for b.Loop() {
		must(Load(dir))(b)
	}
}

func BenchmarkEncode(b *testing.B) {
	e := must(realModel())(b)
	for _, n := range []int{5, 10, 20, 30, 64} {
		tokens := e.vocabulary.tokenize(strings.Repeat("total sales by region and month ", 20), n)
		for workers := 1; workers <= 2; workers++ {
			b.Run(fmt.Sprintf("tokens=%d/workers=%d", n, workers), func(b *testing.B) {
				for b.Loop() {
					e.encode(tokens, workers)
				}
			})
		}
	}
}
