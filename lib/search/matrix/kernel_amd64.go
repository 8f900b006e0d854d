package matrix

import "golang.org/x/sys/cpu"

func vectorKernels() []kernel {
	var found []kernel
	if cpu.X86.HasAVX512F {
		found = append(found, kernel{"avx512", 32, []tile{
			tileAVX512x1, tileAVX512x2, tileAVX512x3, tileAVX512x4, tileAVX512x5, tileAVX512x6,
			tileAVX512x7, tileAVX512x8, tileAVX512x9, tileAVX512x10, tileAVX512x11, tileAVX512x12,
		}})
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA { // x86-64-v3, which also has F16C
		found = append(found, kernel{"avx2", 16, []tile{tileAVX2x1, tileAVX2x2, tileAVX2x3, tileAVX2x4, tileAVX2x5, tileAVX2x6}})
	}
	return found
}
