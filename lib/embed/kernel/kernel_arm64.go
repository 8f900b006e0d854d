package kernel

// Every arm64 processor has NEON. A pair of its registers makes one vector.
func available() []kernel {
	return []kernel{{"neon", 4, 8, [3]tile{tileNEONx1, tileNEONx2, tileNEONx3}}}
}

//go:noescape
func tileNEONx1(out, left, right, bias *float32, rowStride, depthStride, width, depth int)

//go:noescape
func tileNEONx2(out, left, right, bias *float32, rowStride, depthStride, width, depth int)

//go:noescape
func tileNEONx3(out, left, right, bias *float32, rowStride, depthStride, width, depth int)
