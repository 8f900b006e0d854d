package catalog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// extra holds the members of an object that this version does not know, each
// as `,"key":value`, so that a stage can pass them on.
type extra []byte

// fields is the set of JSON keys that a type reads.
type fields map[string]bool

var (
	sourceFields = fieldsOf[Source]("kind", "format")
	tableFields  = fieldsOf[Table]("kind")
	columnFields = fieldsOf[Column]()
	queryFields  = fieldsOf[Query]("kind")
	endFields    = fieldsOf[end]("kind")
)

func fieldsOf[T any](more ...string) fields {
	known := fields{}
	for _, f := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" {
			known[key] = true
		}
	}
	for _, key := range more {
		known[key] = true
	}
	return known
}

// unknown collects the members of object that are not in the set.
func (known fields) unknown(object gjson.Result) extra {
	var members extra
	for key, value := range object.ForEach {
		if !known[key.Str] {
			members = fmt.Appendf(members, ",%s:%s", key.Raw, value.Raw)
		}
	}
	return members
}

// UnmarshalTable reads one table record.
func UnmarshalTable(record []byte) (*Table, error) {
	t := new(Table)
	if err := json.Unmarshal(record, t); err != nil {
		return nil, err
	}
	if t.Schema == "" || t.Name == "" {
		return nil, errors.New("a table needs a schema and a name")
	}
	for _, each := range append([]*Table{t}, t.LeftOut...) {
		if each == nil || slices.ContainsFunc(each.Columns, func(c *Column) bool { return c == nil || c.Name == "" }) {
			return nil, fmt.Errorf("a column of %s has no name", t.Relation)
		}
	}
	for _, c := range t.Columns {
		if slices.ContainsFunc(c.Keys, func(k *JSONKey) bool { return k == nil || len(k.Path) == 0 }) {
			return nil, fmt.Errorf("a JSON key of %s has no path", t.ColumnID(c.Name))
		}
	}
	for _, k := range t.UniqueKeys {
		if len(k.Columns) == 0 {
			return nil, fmt.Errorf("a unique key of %s has no columns", t.Relation)
		}
	}
	for _, k := range t.ForeignKeys {
		if len(k.Columns) == 0 || len(k.Columns) != len(k.TargetColumns) {
			return nil, fmt.Errorf("the columns of a foreign key of %s do not pair up", t.Relation)
		}
	}
	object := gjson.ParseBytes(record)
	t.extra = tableFields.unknown(object)
	for i, column := range object.Get("columns").ForEach {
		if n := int(i.Num); n < len(t.Columns) {
			t.Columns[n].extra = columnFields.unknown(column)
		}
	}
	return t, nil
}

// AppendRecord appends the table's line of the stream, without the newline.
func (t *Table) AppendRecord(dst []byte) []byte {
	head := *t
	head.Columns = nil
	dst = appendObject(dst, `"kind":"table",`, &head, nil)
	dst = append(bytes.TrimSuffix(dst, []byte("null}")), '[') // Columns is the last field
	for i, c := range t.Columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendObject(dst, "", c, c.extra)
	}
	return append(append(append(dst, ']'), t.extra...), '}')
}

// appendObject appends v, a struct, with more members before and after its own.
func appendObject(dst []byte, before string, v any, after extra) []byte {
	object, err := json.Marshal(v)
	if err != nil {
		panic(err) // records hold only strings and finite numbers
	}
	dst = append(append(dst, '{'), before...)
	dst = append(dst, object[1:len(object)-1]...)
	return append(append(dst, after...), '}')
}
