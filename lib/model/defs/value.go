package defs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"sb/lib/cli/text"
)

// A document is one definition as it is being read.
type document struct {
	place
	faults Faults
}

// A value is what stands at one key of a document. Its methods record a fault
// and return a zero result when it is not what they expect, so that one pass
// finds every fault.
type value struct {
	doc  *document
	path string
	line int
	node *yaml.Node // nil when the key is absent or null
}

func (d *document) value(path string, line int, n *yaml.Node) value {
	d.lines[path] = line
	v := value{d, path, line, unalias(n)}
	if isNull(v.node) {
		v.node = nil
	}
	return v
}

func unalias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

func (v value) given() bool { return v.node != nil }

func (v value) failf(format string, a ...any) {
	if len(v.doc.faults) == maxFaults {
		return
	}
	message := fmt.Sprintf(format, a...)
	if v.path != "" {
		message = text.Clip(v.path, 200) + ": " + message
	}
	v.doc.faults = append(v.doc.faults, Fault{Position{v.doc.file, v.line}, message})
}

func (v value) pathTo(key string) string {
	if v.path == "" {
		return key
	}
	return v.path + "." + key
}

// scalar returns a single value exactly as it is written, so that 007, 1.10
// and 2026-01-01 keep their text.
func (v value) scalar() (string, bool) {
	switch n := v.node; {
	case n == nil:
	case n.Kind != yaml.ScalarNode:
		v.failf("expected a single value, not a list or keys")
	case n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str":
		v.failf("YAML tags are not read: put text that begins with ! in quotes")
	default:
		return n.Value, true
	}
	return "", false
}

// word returns a single value that may not be blank.
func (v value) word() (string, bool) {
	s, ok := v.scalar()
	if ok && strings.TrimSpace(s) == "" {
		v.failf("it is blank")
		return "", false
	}
	return s, ok
}

// oneOf reads one of the choices, in any letter case.
func oneOf[S ~string](v value, choices ...S) S {
	s, ok := v.word()
	if !ok {
		return ""
	}
	if choice := S(strings.ToLower(strings.TrimSpace(s))); slices.Contains(choices, choice) {
		return choice
	}
	v.failf("%q is unknown: use %s", text.Clip(s, 64), strings.Join(toStrings(choices), ", "))
	return ""
}

func toStrings[S ~string](list []S) []string {
	out := make([]string, len(list))
	for i, s := range list {
		out[i] = string(s)
	}
	return out
}

// items returns the members of a list. Anything else is a list of one.
func (v value) items() []value {
	switch {
	case !v.given():
		return nil
	case v.node.Kind != yaml.SequenceNode:
		return []value{v}
	}
	var items []value
	for i, n := range v.node.Content {
		if item := v.doc.value(v.pathTo(strconv.Itoa(i)), n.Line, n); item.given() {
			items = append(items, item)
		} else {
			item.failf("a list cannot hold null or an empty item")
		}
	}
	return items
}

// isUnbracketedList reports whether the value is one text with commas in it.
func (v value) isUnbracketedList() bool { return v.given() && strings.Contains(v.node.Value, ",") }

// nonEmptyItems is like items, for a list that may not be empty.
func (v value) nonEmptyItems() []value {
	if v.given() && v.node.Kind == yaml.SequenceNode && len(v.node.Content) == 0 {
		v.failf("the list is empty")
	}
	return v.items()
}

type pair struct {
	key, value *yaml.Node
	merged     bool // it came through <<, and yields to an earlier pair
}

// pairsOf returns a mapping's own pairs, then those that it merges in.
func pairsOf(n *yaml.Node) []pair {
	var own, merged []pair
	for i := 0; i < len(n.Content); i += 2 {
		key, val := unalias(n.Content[i]), unalias(n.Content[i+1])
		sources := []*yaml.Node{val}
		if val.Kind == yaml.SequenceNode {
			sources = val.Content
		}
		notMapping := func(n *yaml.Node) bool { return unalias(n).Kind != yaml.MappingNode }
		if key.ShortTag() != "!!merge" || slices.ContainsFunc(sources, notMapping) {
			own = append(own, pair{key: key, value: val})
			continue
		}
		for _, source := range sources {
			for _, p := range pairsOf(unalias(source)) {
				merged = append(merged, pair{p.key, p.value, true})
			}
		}
	}
	return append(own, merged...)
}

// pairs returns those of a mapping. The example is one of them, for a fault.
func (v value) pairs(example string) ([]pair, bool) {
	if !v.given() {
		return nil, false
	}
	if v.node.Kind != yaml.MappingNode {
		v.failf("expected keys, each written as %q", example)
		return nil, false
	}
	return pairsOf(v.node), true
}

// An object is a mapping whose keys have been checked.
type object struct {
	value
	fields map[string]value // nil when the value is no mapping
	// reported holds the keys that a fault has already told of.
	reported []string
}

func (v value) object(known ...string) object {
	pairs, ok := v.pairs(known[0] + ": …")
	if !ok {
		return object{value: v}
	}
	o := object{value: v, fields: map[string]value{}}
	var last string // the last key that had a value
	for _, p := range pairs {
		key, at := strings.ToLower(p.key.Value), value{doc: v.doc, path: v.path, line: p.key.Line}
		first, repeated := o.fields[key]
		isBare := v.node.Style == yaml.FlowStyle && isNull(p.value) && p.value.Value == ""
		if !isBare {
			last = key
		}
		switch {
		case repeated && p.merged:
		case repeated:
			at.failf("the key %s is repeated from line %d", key, first.line)
		case slices.Contains(known, key):
			o.fields[key] = v.doc.value(v.pathTo(key), p.key.Line, p.value)
		case isBare && slices.Contains(known, last):
			o.reject(last, "within braces a comma ends a value: put text that has one in double quotes, and a list in brackets")
		default:
			advice := "use " + strings.Join(known, ", ")
			if near := text.Nearest(key, known, 1); len(near) > 0 {
				advice, o.reported = "did you mean "+near[0]+"?", append(o.reported, near[0])
			}
			at.failf("unknown key %q: %s", text.Clip(p.key.Value, 64), advice)
		}
	}
	return o
}

// reject records one fault of a key, and takes its value away so that no other follows from it.
func (o *object) reject(key, why string) {
	if !slices.Contains(o.reported, key) {
		o.get(key).failf("%s", why)
	}
	delete(o.fields, key)
	o.reported = append(o.reported, key)
}

// get returns the value of a key that may be absent.
func (o object) get(key string) value {
	if v, ok := o.fields[key]; ok {
		return v
	}
	return value{doc: o.doc, path: o.pathTo(key), line: o.line}
}

// lacks reports whether none of the keys is given, and no fault says so yet.
func (o object) lacks(keys ...string) bool {
	return o.fields != nil && !slices.ContainsFunc(keys, func(key string) bool {
		return o.get(key).given() || slices.Contains(o.reported, key)
	})
}

// need returns the value of a key that must be given.
func (o object) need(key string) value {
	v := o.get(key)
	if o.lacks(key) {
		v.failf("this key is required")
	}
	return v
}
