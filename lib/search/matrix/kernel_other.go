//go:build !amd64 && !arm64

package matrix

func vectorKernels() []kernel { return nil }
