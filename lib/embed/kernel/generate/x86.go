package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An x86 is one family of vector instructions.
type x86 struct {
	name        string
	rows, bytes int // of a tile, and of a vector
	vector      func() reg.VecVirtual
}

var (
	avx2   = x86{"AVX2", 4, 32, build.YMM}
	avx512 = x86{"AVX512", 8, 64, build.ZMM}
)

func param(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func (x x86) tile(vectors int) {
	build.TEXT(fmt.Sprintf("tile%sx%d", x.name, vectors), attr.NOSPLIT, signature)
	build.Pragma("noescape")
	bias, width := param("bias"), param("width")
	block := make([][]reg.VecVirtual, x.rows)
	for i := range block {
		for range vectors {
			sum := x.vector()
			build.VBROADCASTSS(operand.Mem{Base: bias, Disp: 4 * i}, sum)
			block[i] = append(block[i], sum)
		}
	}
	x.accumulate(block, width)
	out := param("out")
	for _, row := range block {
		for j, sum := range row {
			build.VMOVUPS(sum, operand.Mem{Base: out, Disp: j * x.bytes})
		}
		build.ADDQ(width, out)
	}
	build.VZEROUPPER()
	build.RET()
}

func (x x86) accumulate(block [][]reg.VecVirtual, width reg.Register) {
	left, right := param("left"), param("right")
	rowStride, depthStride, depth := param("rowStride"), param("depthStride"), param("depth")
	ahead := build.GP64()
	build.LEAQ(operand.Mem{Base: left, Index: rowStride, Scale: uint8(x.rows)}, ahead)
	rows, bases := x.rowAddresses(left, rowStride)

	build.Label("step")
	loaded := make([]reg.VecVirtual, len(block[0]))
	for j := range loaded {
		loaded[j] = x.vector()
		build.VMOVUPS(operand.Mem{Base: right, Disp: j * x.bytes}, loaded[j])
	}
	build.PREFETCHT1(operand.Mem{Base: ahead})
	for i, row := range block {
		factor := x.vector()
		build.VBROADCASTSS(rows[i], factor)
		for j, sum := range row {
			build.VFMADD231PS(loaded[j], factor, sum)
		}
	}
	for _, base := range bases {
		build.ADDQ(depthStride, base)
	}
	build.ADDQ(operand.U8(4*x.rows), ahead)
	build.ADDQ(width, right)
	build.DECQ(depth)
	build.JNZ(operand.LabelRef("step"))
}

// rowAddresses reaches each row of the left matrix from one base register for
// every four rows.
func (x x86) rowAddresses(left, stride reg.Register) (rows []operand.Mem, bases []reg.Register) {
	thrice := build.GP64()
	build.LEAQ(operand.Mem{Base: stride, Index: stride, Scale: 2}, thrice)
	for base := left; len(rows) < x.rows; {
		if len(rows) > 0 {
			next := build.GP64()
			build.LEAQ(operand.Mem{Base: base, Index: stride, Scale: 4}, next)
			base = next
		}
		bases = append(bases, base)
		rows = append(rows,
			operand.Mem{Base: base},
			operand.Mem{Base: base, Index: stride, Scale: 1},
			operand.Mem{Base: base, Index: stride, Scale: 2},
			operand.Mem{Base: base, Index: thrice, Scale: 1})
	}
	return rows, bases
}
