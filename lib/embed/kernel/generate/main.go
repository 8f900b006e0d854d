// Generate writes the assembly of package kernel. It is a module of its own so
// that sb does not depend on avo.
//
// Every tile does the same thing. It keeps a block of the result in registers,
// starting from the bias. At each step of the depth it loads one row of the
// right matrix, and adds it, times one number of the left, to each row of the
// block. It also prefetches the rows of the left that the next tile will read:
// one short text makes too little use of a weight to hide the wait for memory.
package main

import (
	"flag"
	"log"
	"os"

	"github.com/mmcloughlin/avo/build"
)

const (
	signature  = "func(out, left, right, bias *float32, rowStride, depthStride, width, depth int)"
	maxVectors = 3
)

func main() {
	neonPath := flag.String("neon", "", "write the arm64 assembly to this `file`")
	for vectors := 1; vectors <= maxVectors; vectors++ {
		avx2.tile(vectors)
		avx512.tile(vectors)
	}
	build.Generate()
	if err := os.WriteFile(*neonPath, neonFile(), 0o644); err != nil {
		log.Fatal(err)
	}
}
