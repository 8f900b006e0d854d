package matrix

// Every arm64 processor has NEON.
func vectorKernels() []kernel {
	return []kernel{{"neon", 16, []tile{tileNEONx1, tileNEONx2, tileNEONx3, tileNEONx4, tileNEONx5, tileNEONx6}}}
}

//go:noescape
func tileNEONx1(out, left *float32, right *uint16, bias *float32, outStride, leftStride, depth int)

//go:noescape
func tileNEONx2(out, left *float32, right *uint16, bias *float32, outStride, leftStride, depth int)

//go:noescape
func tileNEONx3(out, left *float32, right *uint16, bias *float32, outStride, leftStride, depth int)

//go:noescape
func tileNEONx4(out, left *float32, right *uint16, bias *float32, outStride, leftStride, depth int)

//go:noescape
func tileNEONx5(out, left *float32, right *uint16, bias *float32, outStride, leftStride, depth int)

//go:noescape
func tileNEONx6(out, left *float32, right *uint16, bias *float32, outStride, leftStride, depth int)
