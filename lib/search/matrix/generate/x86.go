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
	name           string
	maxRows, bytes int // of a tile, and of a vector
	vector         func() reg.VecVirtual
}

var (
	avx2   = x86{"AVX2", 6, 32, build.YMM}
	avx512 = x86{"AVX512", 12, 64, build.ZMM}
)

// A line is one row of a panel.
type line [2]reg.VecVirtual

func param(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func (x x86) tile(rows int) {
	build.TEXT(fmt.Sprintf("tile%sx%d", x.name, rows), attr.NOSPLIT, signature)
	build.Pragma("noescape")
	bias, block := param("bias"), make([]line, rows)
	for i := range block {
		for j := range block[i] {
			block[i][j] = x.vector()
			build.VMOVUPS(operand.Mem{Base: bias, Disp: j * x.bytes}, block[i][j])
		}
	}
	x.accumulate(block)
	out, stride := param("out"), param("outStride")
	for _, sums := range block {
		for j, sum := range sums {
			build.VMOVUPS(sum, operand.Mem{Base: out, Disp: j * x.bytes})
		}
		build.ADDQ(stride, out)
	}
	build.VZEROUPPER()
	build.RET()
}

func (x x86) accumulate(block []line) {
	right, depth := param("right"), param("depth")
	factors, bases := rowAddresses(param("left"), param("leftStride"), len(block))

	build.Label("step")
	var loaded line
	for j := range loaded {
		loaded[j] = x.vector()
		build.VCVTPH2PS(operand.Mem{Base: right, Disp: j * x.bytes / 2}, loaded[j])
	}
	build.PREFETCHT0(operand.Mem{Base: right, Disp: ahead})
	for i, sums := range block {
		factor := x.vector()
		build.VBROADCASTSS(factors[i], factor)
		for j, sum := range sums {
			build.VFMADD231PS(loaded[j], factor, sum)
		}
	}
	for _, base := range bases {
		build.ADDQ(operand.U8(4), base)
	}
	build.ADDQ(operand.U8(x.bytes), right)
	build.DECQ(depth)
	build.JNZ(operand.LabelRef("step"))
}

// rowAddresses reaches n rows of the left matrix from one base register for
// every three.
func rowAddresses(base, stride reg.Register, n int) (rows []operand.Mem, bases []reg.Register) {
	for len(rows) < n {
		if len(rows) > 0 {
			next := build.GP64()
			build.LEAQ(rows[len(rows)-1], next)
			build.ADDQ(stride, next)
			base = next
		}
		bases = append(bases, base)
		rows = append(rows,
			operand.Mem{Base: base},
			operand.Mem{Base: base, Index: stride, Scale: 1},
			operand.Mem{Base: base, Index: stride, Scale: 2})
	}
	return rows, bases
}
