package hosts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"sb/lib/serve/envelope"
)

// jsonFormat is JSON, with the comments and trailing commas that editors allow.
type jsonFormat struct {
	typed bool // the host wants to be told that the transport is stdio
}

var (
	onlyComments = regexp.MustCompile(`^(?:\s|//[^\n]*(?:\n|$)|/\*(?:[^*]|\*+[^*/])*\*+/)*$`)
	// syntaxFault leaves out any text that the parser quotes, which may be a password.
	syntaxFault = regexp.MustCompile(`line \d+, column \d+: (?:invalid literal|.*)`)
)

// parseJSON adds a newline to the text, without which a last comment is a fault.
func parseJSON(text string) (*hujson.Value, error) {
	if tooDeep(text) {
		return nil, fmt.Errorf("it nests deeper than the limit of %d", maxDepth)
	}
	if onlyComments.MatchString(text) {
		text = strings.TrimLeft(strings.TrimSpace(text)+"\n{}\n", "\n")
	}
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return nil, fmt.Errorf("not valid JSON: %s", syntaxFault.FindString(err.Error()))
	}
	return &root, nil
}

// maxDepth keeps the parser, which has no limit of its own, within its stack.
// It is high enough that brackets in strings can be counted with the rest.
const maxDepth = 100_000

func tooDeep(text string) bool {
	depth := 0
	for i := 0; i < len(text) && depth <= maxDepth; i++ {
		switch text[i] {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return depth > maxDepth
}

// member returns the last member of that name, which is the one that hosts use.
func member(object *hujson.Object, name string) *hujson.ObjectMember {
	for i, m := range slices.Backward(object.Members) {
		if m.Name.Value.(hujson.Literal).String() == name {
			return &object.Members[i]
		}
	}
	return nil
}

func (jsonFormat) read(text string, key []string) ([]byte, error) {
	v, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	for i, holder := 0, "the file"; ; i, holder = i+1, key[i] {
		object, ok := v.Value.(*hujson.Object)
		if !ok {
			return nil, fmt.Errorf("line %d: %s must hold an object, in { }", 1+strings.Count(text[:v.StartOffset], "\n"), holder)
		}
		if i == len(key) {
			break
		}
		m := member(object, key[i])
		if m == nil || m.Value.Value.Kind() == 'n' {
			return nil, nil
		}
		v = &m.Value
	}
	v.Standardize()
	return v.Pack(), nil
}

func (f jsonFormat) write(text string, key []string, old, e Entry) (string, error) {
	return editJSON(text, key, func(entry jsonObject) {
		if f.typed {
			entry.set("type", "stdio")
		}
		entry.set("command", e.Command)
		if !slices.Equal(e.Args, old.Args) {
			entry.set("args", e.Args)
		}
		for _, name := range changedVariables(old, e) {
			if value, kept := e.Env[name]; kept {
				entry.object("env").set(name, value)
			} else {
				entry.object("env").remove(name)
			}
		}
	})
}

func (jsonFormat) apply(text string, key []string, settings []setting) (string, error) {
	return editJSON(text, key, func(entry jsonObject) {
		for _, s := range settings {
			outer, inner, nested := strings.Cut(s.path, ".")
			switch {
			case s.value != nil && nested:
				entry.object(outer).set(inner, s.value)
			case s.value != nil:
				entry.set(outer, s.value)
			case member(entry.Object, outer) == nil:
			case nested && entry.object(outer).remove(inner) > 0:
			default:
				entry.remove(outer)
			}
		}
	})
}

func editJSON(text string, key []string, edit func(entry jsonObject)) (string, error) {
	root, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	entry := jsonObject{Object: root.Value.(*hujson.Object), unit: "  "}
	entry.unit = entry.memberIndent()
	for _, name := range key {
		entry = entry.object(name)
	}
	edit(entry)
	return strings.TrimSuffix(string(root.Pack()), "\n"), nil
}

// A jsonObject is an object that is edited in the style of its file.
type jsonObject struct {
	*hujson.Object
	// indent is that of the line on which the object opens; unit is one level.
	indent, unit string
}

// memberIndent returns the indent of the object's members.
func (o jsonObject) memberIndent() string {
	for _, m := range o.Members {
		if i := bytes.LastIndexByte(m.Name.BeforeExtra, '\n'); i >= 0 {
			line := m.Name.BeforeExtra[i+1:]
			return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
		}
	}
	return o.indent + o.unit
}

// findOrAddMember returns the member of that name, after adding it if need be.
func (o jsonObject) findOrAddMember(name string) *hujson.Value {
	if m := member(o.Object, name); m != nil {
		return &m.Value
	}
	// A comment before the closing brace stays with the member that it follows.
	comments := string(bytes.TrimRight(o.AfterExtra, " \t\r\n"))
	m := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra(comments + "\n" + o.memberIndent()), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" ")},
	}
	if n := len(o.Members); n > 0 && o.Members[n-1].Value.AfterExtra != nil {
		m.Value.AfterExtra = hujson.Extra{} // a trailing comma, like the one before
	}
	o.Members, o.AfterExtra = append(o.Members, m), hujson.Extra("\n"+o.indent)
	return &o.Members[len(o.Members)-1].Value
}

func (o jsonObject) object(name string) jsonObject {
	v := o.findOrAddMember(name)
	if _, ok := v.Value.(*hujson.Object); !ok {
		v.Value = new(hujson.Object)
	}
	return jsonObject{v.Value.(*hujson.Object), o.memberIndent(), o.unit}
}

func (o jsonObject) set(name string, value any) {
	var encoded bytes.Buffer
	_ = json.Indent(&encoded, envelope.Marshal(value), o.memberIndent(), o.unit) // it was just encoded
	o.findOrAddMember(name).Value = hujson.Literal(encoded.Bytes())
}

// remove returns how many members are left.
func (o jsonObject) remove(name string) int {
	n := len(o.Members)
	trailingComma := n > 0 && o.Members[n-1].Value.AfterExtra != nil
	o.Members = slices.DeleteFunc(o.Members, func(m hujson.ObjectMember) bool { return m.Name.Value.(hujson.Literal).String() == name })
	n = len(o.Members)
	if n > 0 && !trailingComma {
		last := &o.Members[n-1].Value
		o.AfterExtra, last.AfterExtra = slices.Concat(last.AfterExtra, o.AfterExtra), nil
	}
	return n
}
