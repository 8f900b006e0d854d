package tagger

import "strings"

// subjects is a set of the lists in subjects.yaml, with a bit for each. It is a
// string so that it can be of any size, and still be compared and shared. Its
// last byte is never zero.
type subjects string

const noSubjects subjects = ""

// nthSubject returns the set of one list.
func nthSubject(n int) subjects {
	bits := make([]byte, n/8+1)
	bits[n/8] = 1 << (n % 8)
	return subjects(bits)
}

// hasAny reports whether the sets share a subject.
func (s subjects) hasAny(t subjects) bool {
	for i := range min(len(s), len(t)) {
		if s[i]&t[i] != 0 {
			return true
		}
	}
	return false
}

// hasAll reports whether s has every subject of t.
func (s subjects) hasAll(t subjects) bool {
	for i := range len(t) {
		if i >= len(s) || t[i]&^s[i] != 0 {
			return false
		}
	}
	return true
}

// with returns the union of the sets.
func (s subjects) with(t subjects) subjects {
	if len(s) < len(t) {
		s, t = t, s
	}
	if s.hasAll(t) {
		return s
	}
	bits := []byte(s)
	for i := range len(t) {
		bits[i] |= t[i]
	}
	return subjects(bits)
}

// among returns the subjects that are in both sets.
func (s subjects) among(t subjects) subjects {
	if !s.hasAny(t) {
		return noSubjects
	}
	bits := []byte(s[:min(len(s), len(t))])
	for i := range bits {
		bits[i] &= t[i]
	}
	return subjects(strings.TrimRight(string(bits), "\x00"))
}
