package introspect

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/index/shape"
)

// The bounds on the keys of one JSON column.
const (
	maxKeys  = 100
	maxDepth = 3
	// A key must be in minKeyRows of the sampled rows, and in one in rarestKey.
	minKeyRows = 5
	rarestKey  = 20
)

func holdsJSON(c *catalog.Column) bool {
	return !c.Array && (c.BaseType == "json" || c.BaseType == "jsonb")
}

// constantKeys profiles the keys that the application, and not its data, puts in
// a column's documents. Those were in so many sampled rows.
func constantKeys(documents []string, sampled int) []*catalog.JSONKey {
	var objects []gjson.Result
	for _, d := range documents {
		if gjson.Valid(d) { // a long one is cut short
			objects = append(objects, gjson.Parse(d))
		}
	}
	keys := keysUnder(nil, objects, sampled)
	slices.SortStableFunc(keys, func(a, b *catalog.JSONKey) int { return cmp.Compare(len(a.Path), len(b.Path)) })
	return keys[:min(len(keys), maxKeys)]
}

// keysUnder finds the constant keys in the values that a path has in each row.
func keysUnder(path []string, values []gjson.Result, sampled int) (keys []*catalog.JSONKey) {
	members := membersOf(values)
	enough := max(minKeyRows, sampled/rarestKey)
	var constant []string
	recurring := 0
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if len(members[name]) < enough {
			continue
		}
		recurring++
		if isFieldName(name) {
			constant = append(constant, name)
		}
	}
	if 3*len(constant) < recurring { // in a map of user names, a few will be plain words
		return nil
	}
	for _, name := range constant {
		path := append(slices.Clone(path), name)
		if key := profileKey(path, members[name], sampled); key != nil {
			keys = append(keys, key)
		} else if len(path) < maxDepth {
			keys = append(keys, keysUnder(path, members[name], sampled)...)
		}
	}
	return keys
}

// membersOf gathers the values of each key of the objects, one from each.
func membersOf(values []gjson.Result) map[string][]gjson.Result {
	members := map[string][]gjson.Result{}
	for _, object := range values {
		if !object.IsObject() {
			continue
		}
		own := map[string]gjson.Result{}
		for name, value := range object.ForEach {
			own[name.Str] = value // of a repeated key, Postgres takes the last
		}
		for name, value := range own {
			members[name] = append(members[name], value)
		}
	}
	return members
}

// isFieldName reports whether a key is made of the words that schemas use. An
// address, an id, a date, a user name or a person's name is not.
func isFieldName(key string) bool {
	const longestKey, longestNumber, longestUnknown = 40, 2, 3
	foreign := func(r rune) bool {
		return r != '_' && r != '-' && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	}
	if len(key) > longestKey || strings.ContainsFunc(key, foreign) {
		return false
	}
	words := names.Words(key)
	known := 0
	for i, w := range words {
		switch {
		case shape.IsPartOfName(w):
			return false
		case !names.StartsWithLetter(w): // line1 is a field, and user_1 an id
			if i == 0 || len(w) > longestNumber || !names.IsNumberedField(words[i-1]) {
				return false
			}
		case names.IsFieldWord(w):
			known++
		case len(w) > longestUnknown:
			return false
		}
	}
	return known > 0
}

// profileKey returns nil unless the key holds only plain values, and at least one.
func profileKey(path []string, values []gjson.Result, sampled int) *catalog.JSONKey {
	key := &catalog.JSONKey{Path: path}
	counts := map[string]int{}
	for _, v := range values {
		kind := catalog.JSONText
		switch v.Type {
		case gjson.JSON:
			return nil
		case gjson.Null:
			continue
		case gjson.Number:
			kind = catalog.JSONNumber
		case gjson.True, gjson.False:
			kind = catalog.JSONBoolean
		case gjson.String:
		}
		if key.Type != "" && key.Type != kind {
			kind = catalog.JSONText
		}
		key.Type = kind
		counts[v.String()]++
	}
	class := catalog.Text
	switch key.Type {
	case "":
		return nil
	case catalog.JSONNumber:
		class = catalog.Decimal
	case catalog.JSONBoolean:
		class = catalog.Boolean
	case catalog.JSONText:
	}
	key.Profile = summarize(counts, sampled, class, class != catalog.Boolean)
	return key
}
