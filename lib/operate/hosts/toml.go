package hosts

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"sb/lib/serve/envelope"
)

// tomlFormat is Codex's config.toml.
type tomlFormat struct{}

// maxTOMLBytes is low because each part of a dotted key costs the decoder a map.
const maxTOMLBytes = 1 << 20

func (tomlFormat) read(text string, key []string) ([]byte, error) {
	if len(text) > maxTOMLBytes {
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxTOMLBytes>>20)
	}
	var doc any
	if err := toml.Unmarshal([]byte(text), &doc); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := syntax.Position()
			return nil, fmt.Errorf("not valid TOML: line %d, column %d: %s", line, column, strings.TrimPrefix(syntax.Error(), "toml: "))
		}
		return nil, fmt.Errorf("not valid TOML: %w", err)
	}
	// The decoder would match a struct's fields in any letter case, as Codex does not.
	for _, name := range key {
		table, _ := doc.(map[string]any)
		doc = table[name]
		if doc == nil {
			return nil, nil
		}
	}
	return json.Marshal(doc)
}

func (tomlFormat) write(text string, key []string, old, e Entry) (string, error) {
	field := func(names ...string) []string { return slices.Concat(key, names) }
	return editTOML(text, key, func(d tomlDoc) tomlDoc {
		d = d.set(field("command"), tomlString(e.Command))
		if !slices.Equal(e.Args, old.Args) {
			d = d.set(field("args"), tomlList(e.Args))
		}
		byLine := slices.ContainsFunc(d.items, func(it tomlItem) bool {
			return hasPrefix(it.key, field("env")) && (it.header || len(it.key) > len(key)+1)
		})
		for _, name := range changedVariables(old, e) {
			switch value, kept := e.Env[name]; {
			case !byLine:
				d = d.set(field("env"), tomlTable(e.Env))
			case kept:
				d = d.set(field("env", name), tomlString(value))
			default:
				d = d.remove(field("env", name))
			}
		}
		return d
	})
}

func (tomlFormat) apply(text string, key []string, settings []setting) (string, error) {
	return editTOML(text, key, func(d tomlDoc) tomlDoc {
		for _, s := range settings {
			field := slices.Concat(key, strings.Split(s.path, "."))
			if s.value == nil {
				d = d.remove(field)
			} else {
				d = d.set(field, string(envelope.Marshal(s.value)))
			}
		}
		return d
	})
}

// editTOML fails if the edit changes anything but the entry.
func editTOML(text string, key []string, edit func(tomlDoc) tomlDoc) (string, error) {
	d := parseTOML(text)
	before := d.itemsOutside(key)
	if !slices.ContainsFunc(d.items, func(it tomlItem) bool { return hasPrefix(it.key, key) }) {
		d = parseTOML(strings.TrimLeft(strings.TrimRight(text, "\n")+"\n\n", "\n") + "[" + tomlKey(key) + "]\n")
	}
	d = edit(d)
	if !slices.Equal(before, d.itemsOutside(key)) {
		return "", errLayout
	}
	return d.text, nil
}

// A tomlDoc is a file's text, with the place of each of its lines of data.
type tomlDoc struct {
	text  string
	items []tomlItem
}

// A tomlItem is a table's header, or a key with its value.
type tomlItem struct {
	key    []string // from the root
	header bool
	// depth is how much of the key comes from the header.
	depth int
	// start and end enclose the item. The key ends at keyEnd.
	start, keyEnd, end int
}

// parseTOML stops at a fault, which the caller finds on reading the text back.
func parseTOML(text string) tomlDoc {
	d := tomlDoc{text: text}
	var p unstable.Parser
	var table []string
	for p.Reset([]byte(text)); p.NextExpression(); {
		node := p.Expression()
		it := tomlItem{header: node.Kind != unstable.KeyValue, start: int(node.Raw.Offset), end: int(node.Raw.Offset + node.Raw.Length)}
		if !it.header {
			it.key = slices.Clone(table)
		}
		for parts := node.Key(); parts.Next(); {
			part := parts.Node()
			it.key, it.keyEnd = append(it.key, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
		}
		if it.header {
			table, it.start, it.end = it.key, it.keyEnd, it.keyEnd
		}
		it.depth = len(table)
		d.items = append(d.items, it)
	}
	return d
}

// itemsOutside lists all that the document says of anything but the key.
func (d tomlDoc) itemsOutside(key []string) []string {
	var settings []string
	for _, it := range d.items {
		if !hasPrefix(it.key, key) {
			settings = append(settings, tomlKey(it.key)+d.text[it.keyEnd:it.end])
		}
	}
	return settings
}

// set replaces a key's value, or adds the key after its closest relative in a
// table that may hold it.
func (d tomlDoc) set(key []string, value string) tomlDoc {
	at, depth, closest := 0, 0, -1
	for _, it := range d.items {
		if !it.header && slices.Equal(it.key, key) {
			return parseTOML(d.text[:it.keyEnd] + " = " + value + d.text[it.end:])
		}
		if shared := sharedLength(it.key, key); shared >= it.depth && shared >= closest {
			at, depth, closest = d.lineEnd(it.end), it.depth, shared
		}
	}
	line := tomlKey(key[depth:]) + " = " + value + "\n"
	if at > 0 && d.text[at-1] != '\n' {
		line = "\n" + line
	}
	return parseTOML(d.text[:at] + line + d.text[at:])
}

// remove deletes the lines of a key, and of all that lies within it.
func (d tomlDoc) remove(key []string) tomlDoc {
	var kept strings.Builder
	from := 0
	for _, it := range d.items {
		if hasPrefix(it.key, key) {
			kept.WriteString(d.text[from : strings.LastIndexByte(d.text[:it.start], '\n')+1])
			from = d.lineEnd(it.end)
		}
	}
	return parseTOML(kept.String() + d.text[from:])
}

// lineEnd returns the offset just past the line that holds an offset.
func (d tomlDoc) lineEnd(offset int) int {
	_, rest, _ := strings.Cut(d.text[offset:], "\n")
	return len(d.text) - len(rest)
}

func sharedLength(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func hasPrefix(key, prefix []string) bool { return sharedLength(key, prefix) == len(prefix) }

// tomlString relies on every escape of JSON's being one of TOML's.
func tomlString(s string) string { return string(envelope.Marshal(s)) }

var bareKey = regexp.MustCompile(`^[\w-]+$`)

func tomlKey(key []string) string {
	parts := slices.Clone(key)
	for i, part := range parts {
		if !bareKey.MatchString(part) {
			parts[i] = tomlString(part)
		}
	}
	return strings.Join(parts, ".")
}

func tomlList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = tomlString(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func tomlTable(values map[string]string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, tomlKey([]string{name})+" = "+tomlString(values[name]))
	}
	return "{ " + strings.Join(pairs, ", ") + " }"
}
