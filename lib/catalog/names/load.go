package names

import (
	"embed"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"sb/lib/cli/text"
)

//go:embed vocabulary/*.txt
var vocabularyFiles embed.FS

// load returns a function that reads a file of the vocabulary once. The files
// are compiled in, and a test proves that each loads.
func load[Lists any](file string) func() *Lists {
	return sync.OnceValue(func() *Lists {
		lists, path := new(Lists), "vocabulary/"+file+".txt"
		data, err := vocabularyFiles.ReadFile(path)
		if err == nil {
			err = parseLists(string(data), lists)
		}
		if err != nil {
			panic(fmt.Errorf("%s: %w", path, err))
		}
		return lists
	})
}

// parseLists fills each field of a struct from the list of the same name. A
// list begins with a line "[Name]", and "#" begins a comment. The field's type
// says how the list is read:
//
//	text.Set           the words
//	[]string           the words, in order
//	[][]string         the words of each line
//	map[string]string  each word after a line's colon, mapped to the text before it
func parseLists(data string, into any) error {
	lists := reflect.ValueOf(into).Elem()
	var list reflect.Value
	for line := range strings.Lines(data) {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		switch {
		case line == "":
		case line[0] == '[':
			list = lists.FieldByName(strings.Trim(line, "[]"))
			if !list.IsValid() || !list.IsNil() {
				return fmt.Errorf("the list %s is unknown, or given twice", line)
			}
		case !list.IsValid():
			return fmt.Errorf("%q is in no list", line)
		default:
			if err := addLine(list.Addr().Interface(), line); err != nil {
				return fmt.Errorf("%q: %w", line, err)
			}
		}
	}
	for field, list := range lists.Fields() {
		if list.IsNil() {
			return fmt.Errorf("the list [%s] is missing", field.Name)
		}
	}
	return nil
}

func addLine(list any, line string) error {
	switch list := list.(type) {
	case *text.Set:
		if *list == nil {
			*list = text.Set{}
		}
		for word := range strings.FieldsSeq(line) {
			(*list)[word] = true
		}
	case *[]string:
		*list = slices.AppendSeq(*list, strings.FieldsSeq(line))
	case *[][]string:
		*list = append(*list, strings.Fields(line))
	case *map[string]string:
		meaning, words, ok := strings.Cut(line, ":")
		if !ok {
			return errors.New("it needs a colon")
		}
		if *list == nil {
			*list = map[string]string{}
		}
		for word := range strings.FieldsSeq(words) {
			(*list)[word] = meaning
		}
	default:
		return fmt.Errorf("a list cannot be read into %T", list)
	}
	return nil
}
