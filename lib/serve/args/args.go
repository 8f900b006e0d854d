// Package args reads a tool call's arguments into a struct. It forgives what
// MCP hosts do to arguments, and says in plain words what else is wrong.
package args

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"sb/lib/cli/text"
)

// The limits of one call's arguments.
const (
	MaxBytes = 1 << 20
	MaxItems = 2000 // of a list
)

// Decode fills the struct that v points to from a JSON object, by its json
// tags. It accepts a list, object, number or boolean that arrives inside a
// string, one item for a list, and null for an absent argument. It refuses a
// key that is unknown or repeated, and then lists the others, less those tagged args:"hidden".
//
// After an error, v holds every argument that was in order.
func Decode(data []byte, v any) error {
	switch {
	case len(data) > MaxBytes:
		return fmt.Errorf("the arguments are over the limit of %d KiB", MaxBytes>>10)
	case len(data) == 0:
		return nil
	case !json.Valid(data):
		return fmt.Errorf("the arguments are not valid JSON")
	}
	return decode(gjson.ParseBytes(data), reflect.ValueOf(v).Elem(), "")
}

var rawType = reflect.TypeFor[json.RawMessage]()

func decode(in gjson.Result, v reflect.Value, path string) error {
	switch {
	case in.Type == gjson.Null:
		return nil
	case v.Type() == rawType:
		v.SetBytes([]byte(in.Raw))
		return nil
	}
	switch v.Kind() {
	case reflect.Pointer:
		p := reflect.New(v.Type().Elem())
		err := decode(in, p.Elem(), path)
		if err == nil {
			v.Set(p)
		}
		return err
	case reflect.Struct:
		return decodeObject(unwrap(in), v, path)
	case reflect.Slice:
		return decodeList(unwrap(in), v, path)
	}
	return decodeScalar(in, v, path)
}

// unwrap opens a list or object that was sent as a string.
func unwrap(in gjson.Result) gjson.Result {
	if in.Type == gjson.String && json.Valid([]byte(in.Str)) {
		if inner := gjson.Parse(in.Str); inner.Type == gjson.JSON {
			return inner
		}
	}
	return in
}

func decodeScalar(in gjson.Result, v reflect.Value, path string) error {
	switch v.Kind() {
	case reflect.Int:
		n, err := strconv.ParseFloat(strings.TrimSpace(in.String()), 64)
		if err != nil || n != math.Trunc(n) || math.Abs(n) > math.MaxInt32 {
			return fmt.Errorf("%s must be a whole number, of at most nine digits", path)
		}
		v.SetInt(int64(n))
	case reflect.Bool:
		b, err := strconv.ParseBool(in.String())
		if err != nil {
			return fmt.Errorf("%s must be true or false", path)
		}
		v.SetBool(b)
	default:
		if in.Type != gjson.String {
			return fmt.Errorf("%s must be a string", path)
		}
		v.SetString(in.Str)
	}
	return nil
}

func decodeList(in gjson.Result, v reflect.Value, path string) error {
	var first error
	if in.IsArray() && in.Get("#").Int() > MaxItems {
		return fmt.Errorf("%s is over the limit of %d items", path, MaxItems)
	}
	for i, item := range in.Array() { // of anything but a list, that one item
		element, at := reflect.New(v.Type().Elem()).Elem(), fmt.Sprintf("%s[%d]", path, i)
		err := decode(item, element, at)
		if item.Type == gjson.Null {
			err = fmt.Errorf("%s must not be null", at)
		}
		if err == nil {
			v.Set(reflect.Append(v, element))
		} else if first == nil {
			first = err
		}
	}
	return first
}

func decodeObject(in gjson.Result, v reflect.Value, path string) error {
	if !in.IsObject() {
		if path == "" {
			path = "the arguments"
		}
		return fmt.Errorf("%s must be an object", path)
	}
	if path != "" {
		path += "."
	}
	fields := fieldsOf(v.Type())
	seen := map[string]bool{}
	var first error
	for key, value := range in.ForEach {
		var err error
		switch field, known := fields.byKey[key.Str]; {
		case seen[key.Str]:
			err = fmt.Errorf("%s%s is given twice", path, key.Str)
		case known:
			seen[key.Str] = true
			err = decode(value, v.FieldByIndex(field), path+key.Str)
		case first == nil:
			err = unknownKey(path+key.Str, fields.keys)
		}
		if first == nil {
			first = err
		}
	}
	return first
}

// structFields holds a struct's JSON keys in order, and the index of each one's field.
type structFields struct {
	keys  []string
	byKey map[string][]int
}

var fieldsByType sync.Map

func fieldsOf(t reflect.Type) *structFields {
	if known, ok := fieldsByType.Load(t); ok {
		return known.(*structFields)
	}
	fields := &structFields{byKey: map[string][]int{}}
	for _, f := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" && key != "-" {
			fields.byKey[key] = f.Index
			if f.Tag.Get("args") != "hidden" {
				fields.keys = append(fields.keys, key)
			}
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}

func unknownKey(key string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("there is no argument %q: this tool takes none", text.Clip(key, 64))
	}
	return fmt.Errorf("there is no argument %q: use %s", text.Clip(key, 64), strings.Join(known, ", "))
}
