package kernel

import "golang.org/x/sys/cpu"

func available() []kernel {
	var found []kernel
	if cpu.X86.HasAVX512F {
		found = append(found, kernel{"avx512", 8, 16, [3]tile{tileAVX512x1, tileAVX512x2, tileAVX512x3}})
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		found = append(found, kernel{"avx2", 4, 8, [3]tile{tileAVX2x1, tileAVX2x2, tileAVX2x3}})
	}
	return found
}
