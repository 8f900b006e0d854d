package oracle

import (
	"slices"
	"strings"
)

// list writes each item, with commas between.
func list[T any](items []T, write func(T) string) string {
	return strings.Join(each(items, write), ", ")
}

func each[T, U any](items []T, f func(T) U) []U {
	var results []U
	for _, item := range items {
		results = append(results, f(item))
	}
	return results
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func keep[T any](items []T, holds func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !holds(item) })
}

func ifElse[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
