package defs

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sb/lib/cli/text"
)

// This file edits the lines of a policy's overrides. The YAML library can write a document again,
// but it drops blank lines, and moves comments.

const overridesKey = "column_overrides"

var (
	// yamlLine ends at any character that YAML counts as a line break.
	yamlLine = regexp.MustCompile(`[^\r\n\x{85}\x{2028}\x{2029}]*(\r\n|[\r\n\x{85}\x{2028}\x{2029}]|$)`)
	// overrideComment finds the comment on a line of an override, where only the key can hold a #.
	overrideComment = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^#])*?([ \t]+#.*)$`)
	documentMarker  = regexp.MustCompile(`^(---|\.\.\.)(\s|$)`)
)

// A policyText is a valid file that holds a policy.
type policyText struct {
	// lines keep their breaks.
	lines     []string
	documents []*yaml.Node
	// top is the policy's mapping, and overrides the index there of its key for them, or -1.
	top       *yaml.Node
	overrides int
}

// spliceOverride puts lines in place of the override whose key passes the test, or else after the last one.
func spliceOverride(file string, data []byte, lines []string, isReplaced func(key string) bool) ([]byte, error) {
	t, err := readPolicyText(file, data)
	if err == nil && !t.hasOwnLines() {
		t, err = t.inBlockStyle(file)
	}
	if err != nil {
		return nil, err
	}
	outer := indentOf(t.top)
	if t.overrides < 0 {
		_, end := t.span(t.top, len(t.top.Content)-2, t.documentEnd())
		return t.splice(end, end, append([]string{outer + overridesKey + ":"}, indented(outer+"  ", lines)...)), nil
	}
	first, end := t.span(t.top, t.overrides, t.documentEnd())
	list := t.top.Content[t.overrides+1]
	if len(list.Content) == 0 {
		return t.splice(first, end, append(t.withComments(first, end, outer+overridesKey+":"), indented(outer+"  ", lines)...)), nil
	}
	lines = indented(indentOf(list), lines)
	for i := 0; i < len(list.Content); i += 2 {
		if isReplaced(list.Content[i].Value) {
			first, end = t.span(list, i, end)
			return t.splice(first, end, t.withComments(first, end, strings.Join(lines, ""))), nil
		}
	}
	return t.splice(end, end, lines), nil
}

func readPolicyText(file string, data []byte) (*policyText, error) {
	data, _ = io.ReadAll(text.NewReader(bytes.NewReader(data))) // memory cannot fail
	t := &policyText{lines: yamlLine.FindAllString(string(data), -1), overrides: -1}
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		n := new(yaml.Node)
		if err := documents.Decode(n); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		t.documents = append(t.documents, n)
		doc := &document{place: place{file, map[string]int{}}}
		if kind, ok := kindOf(doc.value("", n.Line, n.Content[0])); ok && kind == Policy {
			t.top = n.Content[0]
		}
	}
	for i := 0; i < len(t.top.Content); i += 2 {
		if strings.EqualFold(t.top.Content[i].Value, overridesKey) {
			t.overrides = i
		}
	}
	return t, nil
}

// hasOwnLines reports whether each override has lines of its own, on which no other depends.
func (t *policyText) hasOwnLines() bool {
	if t.overrides < 0 {
		return !isFlow(t.top)
	}
	list := t.top.Content[t.overrides+1]
	return !isFlow(t.top) && !isFlow(list) && !hasAnchors(list)
}

// isFlow reports whether a node has items between braces.
func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 && len(n.Content) > 0 }

func hasAnchors(n *yaml.Node) bool {
	return n.Anchor != "" || n.Alias != nil || slices.ContainsFunc(n.Content, hasAnchors)
}

// inBlockStyle has the library write the file again, so that it [policyText.hasOwnLines].
func (t *policyText) inBlockStyle(file string) (*policyText, error) {
	expandAliases(t.top)
	t.top.Style = 0
	if t.overrides >= 0 {
		key, list := t.top.Content[t.overrides], t.top.Content[t.overrides+1]
		if list.LineComment != "" { // a block has no line of its own
			key.LineComment, list.LineComment = list.LineComment, ""
		}
		list.Style = 0
	}
	var out bytes.Buffer
	enc := yaml.NewEncoder(&out)
	enc.SetIndent(2)
	for _, n := range t.documents {
		if err := enc.Encode(n); err != nil {
			return nil, err
		}
	}
	if err := enc.Close(); err != nil {
		return nil, err
	}
	return readPolicyText(file, out.Bytes())
}

// expandAliases puts what each alias stands for in its place. Each place keeps its own comments.
func expandAliases(n *yaml.Node) {
	if to := n.Alias; to != nil {
		n.Kind, n.Style, n.Tag, n.Value, n.Content, n.Alias = to.Kind, to.Style, to.Tag, to.Value, to.Content, nil
	}
	n.Anchor = ""
	for _, child := range n.Content {
		expandAliases(child)
	}
}

// documentEnd returns the index of the first line after the policy's document.
func (t *policyText) documentEnd() int {
	last := t.top.Content[len(t.top.Content)-2].Line
	if i := slices.IndexFunc(t.lines[last:], documentMarker.MatchString); i >= 0 {
		return last + i
	}
	return len(t.lines)
}

// span returns the lines of the i-th key of a mapping and of its value, less the blank lines and
// comments that follow. The mapping's own lines end at end.
func (t *policyText) span(mapping *yaml.Node, i, end int) (int, int) {
	if i+2 < len(mapping.Content) {
		end = mapping.Content[i+2].Line - 1
	}
	inProse := mapping.Content[i+1].Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 // where # begins no comment
	for ; ; end-- {
		line := strings.TrimSpace(t.lines[end-1])
		if line != "" && (line[0] != '#' || inProse) {
			return mapping.Content[i].Line - 1, end
		}
	}
}

// withComments returns a line, which may be empty, with the comments of those that it replaces.
func (t *policyText) withComments(first, end int, line string) (lines []string) {
	indent := t.lines[first][:len(t.lines[first])-len(strings.TrimLeft(t.lines[first], " "))]
	for i, old := range t.lines[first:end] {
		switch m := overrideComment.FindStringSubmatch(" " + strings.TrimSpace(old)); {
		case m == nil:
		case i == 0 && line != "":
			line += m[1]
		default:
			lines = append(lines, indent+strings.TrimSpace(m[1]))
		}
	}
	if line != "" {
		lines = append(lines, line)
	}
	return lines
}

// splice returns the text with other lines in place of some. They end as the file's first does.
func (t *policyText) splice(first, end int, lines []string) []byte {
	lineBreak := "\n"
	if strings.HasSuffix(t.lines[0], "\r\n") {
		lineBreak = "\r\n"
	}
	out := []byte(strings.Join(t.lines[:first], ""))
	if first > 0 && yamlLine.FindStringSubmatch(t.lines[first-1])[1] == "" {
		out = append(out, lineBreak...)
	}
	for _, line := range lines {
		out = append(out, line+lineBreak...)
	}
	return append(out, strings.Join(t.lines[end:], "")...)
}

func indentOf(mapping *yaml.Node) string { return strings.Repeat(" ", mapping.Content[0].Column-1) }

func indented(indent string, lines []string) (out []string) {
	for _, line := range lines {
		out = append(out, indent+line)
	}
	return out
}
