package embed

import "fmt"

// weights are the parameters of a BERT encoder, in place in the mapped file.
type weights struct {
	words, positions, segments []float32
	norm                       affine
	layers                     [layerCount]layer
}

type layer struct {
	query, key, value, merge, expand, contract affine
	attentionNorm, outputNorm                  affine
}

// An affine is a dense layer, with a row of weights for each output, or a layer
// norm, with one weight for each.
type affine struct{ weight, bias []float32 }

func readWeights(f *tensorFile) *weights {
	read := func(name string, shape ...int) affine {
		return affine{f.tensor(name+".weight", shape...), f.tensor(name+".bias", shape[0])}
	}
	w := &weights{
		words:     f.tensor("embeddings.word_embeddings.weight", vocabularySize, dimensions),
		positions: f.tensor("embeddings.position_embeddings.weight", positions, dimensions),
		segments:  f.tensor("embeddings.token_type_embeddings.weight", 2, dimensions),
		norm:      read("embeddings.LayerNorm", dimensions),
	}
	for i := range w.layers {
		prefix := fmt.Sprintf("encoder.layer.%d.", i)
		w.layers[i] = layer{
			query:         read(prefix+"attention.self.query", dimensions, dimensions),
			key:           read(prefix+"attention.self.key", dimensions, dimensions),
			value:         read(prefix+"attention.self.value", dimensions, dimensions),
			merge:         read(prefix+"attention.output.dense", dimensions, dimensions),
			attentionNorm: read(prefix+"attention.output.LayerNorm", dimensions),
			expand:        read(prefix+"intermediate.dense", innerSize, dimensions),
			contract:      read(prefix+"output.dense", dimensions, innerSize),
			outputNorm:    read(prefix+"output.LayerNorm", dimensions),
		}
	}
	return w
}
