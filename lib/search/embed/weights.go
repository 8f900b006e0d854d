package embed

import (
	"fmt"
	"sync"

	"sb/lib/search/matrix"
)

// weights are the parameters of a BERT encoder. Those of dense layers are
// packed; the rest stay in the mapped file.
type weights struct {
	words, positions matrix.Matrix
	segments         []float32
	norm             layerNorm
	layers           [layerCount]layer
}

type layer struct {
	query, key, value, merge, expand, contract sharded
	attentionNorm, outputNorm                  layerNorm
}

type layerNorm struct{ weight, bias []float32 }

// shards is how many parts a layer is cut into, and so the most cores that one
// text keeps busy. A shard has some of the heads and some of the inner features.
const shards = 4

type sharded [shards]dense

type dense struct {
	weight matrix.Packed
	bias   []float32
}

func (d *dense) apply(out, in matrix.Matrix) { matrix.Multiply(out, in, &d.weight, d.bias) }

// A cut gives a shard its part of a weight, which has a row for each output, and of a bias.
type cut func(weight matrix.Matrix, bias []float32, shard int) (matrix.Matrix, []float32)

func byOutputs(weight matrix.Matrix, bias []float32, shard int) (matrix.Matrix, []float32) {
	from, to := shard*weight.Rows/shards, (shard+1)*weight.Rows/shards
	return weight.Slice(from, to), bias[from:to]
}

// byInputs makes shards whose outputs are to be added, so only one has the bias.
func byInputs(weight matrix.Matrix, bias []float32, shard int) (matrix.Matrix, []float32) {
	if shard > 0 {
		bias = nil
	}
	return weight.Columns(shard*weight.Cols/shards, (shard+1)*weight.Cols/shards), bias
}

// readWeights returns whole weights unless it sets f.err.
func readWeights(f *tensorFile) *weights {
	var packing sync.WaitGroup
	defer packing.Wait()
	readNorm := func(name string) layerNorm {
		return layerNorm{f.tensor(name+".weight", dimensions), f.tensor(name+".bias", dimensions)}
	}
	readDense := func(into *sharded, name string, outputs, inputs int, cut cut) {
		weight, bias := f.tensor(name+".weight", outputs, inputs), f.tensor(name+".bias", outputs)
		if f.err != nil {
			return
		}
		packing.Go(func() {
			for s := range into {
				var part matrix.Matrix
				part, into[s].bias = cut(matrix.Of(weight, inputs), bias, s)
				into[s].weight.SetTransposed(part)
			}
		})
	}
	w := &weights{
		words:     matrix.Of(f.tensor("embeddings.word_embeddings.weight", vocabularySize, dimensions), dimensions),
		positions: matrix.Of(f.tensor("embeddings.position_embeddings.weight", positions, dimensions), dimensions),
		segments:  f.tensor("embeddings.token_type_embeddings.weight", 2, dimensions),
		norm:      readNorm("embeddings.LayerNorm"),
	}
	for i := range w.layers {
		l, prefix := &w.layers[i], fmt.Sprintf("encoder.layer.%d.", i)
		readDense(&l.query, prefix+"attention.self.query", dimensions, dimensions, byOutputs)
		readDense(&l.key, prefix+"attention.self.key", dimensions, dimensions, byOutputs)
		readDense(&l.value, prefix+"attention.self.value", dimensions, dimensions, byOutputs)
		readDense(&l.merge, prefix+"attention.output.dense", dimensions, dimensions, byInputs)
		l.attentionNorm = readNorm(prefix + "attention.output.LayerNorm")
		readDense(&l.expand, prefix+"intermediate.dense", innerSize, dimensions, byOutputs)
		readDense(&l.contract, prefix+"output.dense", dimensions, innerSize, byInputs)
		l.outputNorm = readNorm(prefix + "output.LayerNorm")
	}
	return w
}
