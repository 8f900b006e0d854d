package exchange

import (
	"math/rand/v2"
	"slices"
)

type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// some returns n different choices in a random order, or all of them if there are fewer.
func some[T any](d dice, n int, choices []T) []T {
	return each(d.Perm(len(choices))[:min(n, len(choices))], func(i int) T { return choices[i] })
}

func each[T, U any](items []T, f func(T) U) (mapped []U) {
	for _, item := range items {
		mapped = append(mapped, f(item))
	}
	return mapped
}

func keep[T any](items []T, holds func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !holds(item) })
}
