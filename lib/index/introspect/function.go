package introspect

import (
	"slices"
	"strings"
	"unicode"
)

// functions guesses what user-defined functions read from the words of their
// bodies, in whatever language. Overloads and schemas are not told apart, and
// any word may be a table, so it errs only towards reading more.
type functions struct {
	names  map[string]string   // by oid
	bodies map[string][]string // by name
	tables map[string][]*relation
	known  map[string]reach
}

// A reach is what a function, with all that it calls, may read.
type reach struct {
	reads   []*relation
	mayRead bool
}

var (
	// queryWords come before a table's name.
	queryWords = []string{"from", "table"}
	// dynamicWords run SQL that is in a string, or read around the catalog.
	dynamicWords = strings.Fields(`execute spi_exec_query spi_exec ts_stat pg_read_file pg_read_binary_file lo_get
		query_to_xml query_to_xml_and_xmlschema cursor_to_xml table_to_xml table_to_xml_and_xmlschema
		schema_to_xml schema_to_xml_and_xmlschema database_to_xml database_to_xml_and_xmlschema`)
)

func newFunctions(rows []row, relations []*relation) functions {
	f := functions{map[string]string{}, map[string][]string{}, map[string][]*relation{}, map[string]reach{}}
	for _, values := range rows {
		var oid, name, body string
		var runsSQL bool
		scan(values, &oid, &name, &runsSQL, &body)
		if runsSQL {
			body = "execute"
		}
		f.names[oid] = name
		f.bodies[firstWord(name)] = append(f.bodies[firstWord(name)], body)
	}
	for _, rel := range relations {
		f.tables[firstWord(rel.Name)] = append(f.tables[firstWord(rel.Name)], rel.root())
	}
	return f
}

func words(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// firstWord stands for a name, which in quotes may have several.
func firstWord(name string) string { return append(words(name), "")[0] }

func (f functions) reach(name string) reach {
	name = firstWord(name)
	found, ok := f.known[name]
	if ok {
		return found
	}
	seen := map[string]bool{name: true}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		found.mayRead = found.mayRead || slices.Contains(dynamicWords, queue[0])
		body := words(strings.Join(f.bodies[queue[0]], " "))
		queries := slices.ContainsFunc(body, func(word string) bool { return slices.Contains(queryWords, word) })
		for _, word := range body {
			if queries {
				found.reads = append(found.reads, f.tables[word]...)
			}
			if !seen[word] {
				seen[word], queue = true, append(queue, word)
			}
		}
	}
	found.reads = inOrder(found.reads)
	found.mayRead = found.mayRead || len(found.reads) > 0
	f.known[name] = found
	return found
}
