package sqlparse

import "math/big"

// A set holds source columns, one to a bit. It never changes, and the zero
// set is empty.
type set struct{ bits *big.Int }

func (s set) empty() bool { return s.bits == nil }

// union returns s itself when t adds nothing, so that == tells when a
// recursive query has stopped growing.
func (s set) union(t set) set {
	switch {
	case s.empty():
		return t
	case t.empty():
		return s
	}
	if both := new(big.Int).Or(s.bits, t.bits); both.Cmp(s.bits) != 0 {
		return set{both}
	}
	return s
}

// A value is what an expression can give away. The zero value is a constant.
type value struct {
	shown    set  // columns whose values can show
	counted  set  // columns that are only counted, or tested for NULL
	copied   bool // it is always one of shown, unchanged
	counts   bool // it holds a count or a test for NULL
	untraced bool // it calls a function that may read anything
}

// or returns a value that is v in some rows and w in others.
func (v value) or(w value) value {
	return value{
		shown:    v.shown.union(w.shown),
		counted:  v.counted.union(w.counted),
		copied:   v.copied && w.copied,
		counts:   v.counts || w.counts,
		untraced: v.untraced || w.untraced,
	}
}

// with returns a value computed from v and w.
func (v value) with(w value) value {
	v.copied = false
	return v.or(w)
}

// count returns a count of v, or a test of it for NULL. That hides a plain
// column, but not an expression: count(CASE WHEN …) answers any question.
func (v value) count() value {
	if v.copied {
		return value{counted: v.shown, counts: true}
	}
	v.counts = true
	return v
}

// only returns the bit of the one column that v copies, or -1.
func (v value) only() int {
	if !v.copied || v.shown.empty() || int(v.shown.bits.TrailingZeroBits()) != v.shown.bits.BitLen()-1 {
		return -1
	}
	return v.shown.bits.BitLen() - 1
}
