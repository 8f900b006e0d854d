package defs

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"
	"go.yaml.in/yaml/v3"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

// AddOverrides adds overrides to the policy file in dir, each with a comment, and
// returns those that it added. It keeps the file's other lines and comments, and
// passes over a column that the file already overrides. A new file begins as the
// stored policy, which may be nil, since applying it will replace that.
func AddOverrides(dir string, cat *catalog.Catalog, stored *semantic.Policy, overrides []semantic.Override, comment string) ([]semantic.Override, error) {
	if len(overrides) == 0 {
		return nil, nil
	}
	path := filepath.Join(dir, PolicyFile)
	data, err := ReadFile(path)
	if stored == nil {
		stored = new(semantic.Policy)
	}
	if errors.Is(err, fs.ErrNotExist) {
		data, err = []byte(PolicyFileOf(stored, "").YAML), nil
	}
	if err != nil {
		return nil, err
	}
	policy, err := ParsePolicy(path, data, cat, stored.Overrides...)
	if err != nil {
		return nil, err
	}
	added := slices.DeleteFunc(slices.Clone(overrides), func(o semantic.Override) bool {
		return slices.ContainsFunc(policy.Overrides, func(own semantic.Override) bool { return own.Column == o.Column })
	})
	if len(added) == 0 {
		return nil, nil
	}
	if data, err = withOverrides(data, added, comment); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	return added, atomic.WriteFile(realPath(path), bytes.NewReader(data)) // a running server may read it at any time
}

// withOverrides edits the text of a valid policy.
func withOverrides(data []byte, overrides []semantic.Override, comment string) ([]byte, error) {
	var file, more yaml.Node
	if err := errors.Join(yaml.Unmarshal(data, &file), yaml.Unmarshal([]byte(PolicyFileOf(&semantic.Policy{Overrides: overrides}, "").YAML), &more)); err != nil {
		return nil, err
	}
	list, lines := overridesIn(&file), overridesIn(&more).Content
	for pair := range slices.Chunk(lines, 2) {
		pair[1].LineComment = comment
	}
	list.Kind, list.Tag, list.Value, list.Style = yaml.MappingNode, "", "", 0 // it may have been empty, or on one line
	list.Content = append(list.Content, lines...)

	var out bytes.Buffer
	enc := yaml.NewEncoder(&out)
	enc.SetIndent(2)
	err := errors.Join(enc.Encode(&file), enc.Close())
	return out.Bytes(), err
}

// overridesIn returns the value of a document's column_overrides, which it adds if need be.
func overridesIn(document *yaml.Node) *yaml.Node {
	const key = "column_overrides"
	top := document.Content[0]
	top.Style = 0
	for pair := range slices.Chunk(top.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	list := new(yaml.Node)
	top.Content = append(top.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, list)
	return list
}
