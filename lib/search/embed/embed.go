// Package embed runs the sentence encoder all-MiniLM-L6-v2, in Go, to turn
// tables and questions into vectors. Begin with [Load] and [Tables].
package embed

import (
	"fmt"
	"hash/crc32"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
)

// Model names the encoder in a stream's source record.
const Model = "sentence-transformers/all-MiniLM-L6-v2"

// The shape of the model.
const (
	dimensions     = 384
	innerSize      = 1536
	heads          = 12
	headSize       = dimensions / heads
	layerCount     = 6
	vocabularySize = 30522
	positions      = 512
)

const (
	// questionTokens is where sentence-transformers cuts a text too.
	questionTokens = 256
	// modelChecksum is the CRC-32 of the vocabulary and the weights. It is quick
	// enough to check at every load, and tells damage, or another model of the
	// same shape, whose vectors would be wrong without any sign.
	modelChecksum = 0x61669dad
)

// An Encoder turns text into vectors. It is safe for concurrent use.
type Encoder struct {
	vocabulary vocabulary
	weights    *weights
	passes     sync.Pool
	questions  atomic.Int32 // being encoded
}

// Load opens the model in a folder that holds model.safetensors and vocab.txt.
// The file stays mapped for as long as the process runs.
func Load(dir string) (*Encoder, error) {
	e, err := load(dir)
	if err != nil {
		return nil, fmt.Errorf("%s does not hold %s: %w", dir, Model, err)
	}
	return e, nil
}

func load(dir string) (*Encoder, error) {
	sum := crc32.NewIEEE()
	words, err := readVocabulary(filepath.Join(dir, "vocab.txt"), sum)
	if err != nil {
		return nil, err
	}
	file, err := openTensors(filepath.Join(dir, "model.safetensors"), sum)
	if err != nil {
		return nil, err
	}
	e := &Encoder{vocabulary: words, weights: readWeights(file)}
	err = file.err
	if err == nil && sum.Sum32() != modelChecksum {
		err = fmt.Errorf("its files are damaged, or are another model's (checksum %08x)", sum.Sum32())
	}
	if err != nil {
		_ = file.mapped.Unmap() // the first error says more
		return nil, err
	}
	e.passes.New = func() any { return &pass{weights: e.weights} }
	return e, nil
}

// allCores is read at the start, since a server then asks for more processors than it has cores.
var allCores = runtime.GOMAXPROCS(0)

// Question returns the unit vector of a text. It uses several cores, unless
// other questions need them.
func (e *Encoder) Question(text string) []float32 {
	cores := max(1, allCores/int(e.questions.Add(1)))
	defer e.questions.Add(-1)
	return e.encode(e.vocabulary.tokenize(text, questionTokens), cores)
}

func (e *Encoder) encode(tokens []int32, cores int) []float32 {
	p := e.passes.Get().(*pass)
	defer e.passes.Put(p)
	return p.run(tokens, cores)
}
