// Generate writes the assembly of package matrix. It is a module of its own so
// that sb does not depend on avo.
//
// Every tile does the same thing. It keeps a block of the result in registers,
// starting from the bias. At each step of the depth it widens one row of the
// right matrix's panel to float32, and adds that, times one number of the left,
// to each row of the block.
package main

import (
	"flag"
	"log"
	"os"

	"github.com/mmcloughlin/avo/build"
)

const (
	signature = "func(out, left *float32, right *uint16, bias *float32, outStride, leftStride, depth int)"
	// ahead is how many bytes early the right matrix is fetched. A processor's
	// own prefetcher stops at the end of each page.
	ahead = 4096
)

func main() {
	neonPath := flag.String("neon", "", "write the arm64 assembly to this `file`")
	for _, x := range []x86{avx2, avx512} {
		for rows := 1; rows <= x.maxRows; rows++ {
			x.tile(rows)
		}
	}
	build.Generate()
	if err := os.WriteFile(*neonPath, neonFile(), 0o644); err != nil {
		log.Fatal(err)
	}
}
