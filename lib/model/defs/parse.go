package defs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"sb/lib/cli/text"
)

// The limits of a file and of what it holds.
const (
	MaxFileBytes   = 4 << 20
	MaxNameBytes   = 63   // as in Postgres, where a name becomes an alias
	MaxDescription = 2000 // characters
	maxLabel       = 63   // characters of a unit or a synonym
	maxSynonyms    = 50
	maxDepth       = 16
	maxAliasGrowth = 10      // times the file's size
	maxFaults      = 1000    // of one document, and of all files
	maxItems       = 500_000 // commas in a file, each of which costs the YAML parser a node
)

// A parser gathers the definitions and the faults of any number of files.
type parser struct {
	set    *Set
	faults Faults
}

// Parse is like [Read], for the contents of one file.
func Parse(file string, data []byte) (*Set, error) {
	p := parser{set: newSet()}
	p.parse(file, data)
	return p.finish()
}

func (p *parser) finish() (*Set, error) {
	Sort(&p.set.Definitions)
	p.set.faults = slices.Clone(p.faults)
	return p.set, p.faults.Err()
}

func (p *parser) failf(at Position, format string, a ...any) {
	if len(p.faults) < maxFaults {
		p.faults = append(p.faults, Fault{at, fmt.Sprintf(format, a...)})
	}
}

func (p *parser) parse(file string, data []byte) {
	if !p.parseAll(file, data) && !isPolicyFile(file) {
		p.set.Unparsed[ID{}] = true
	}
}

// parseAll reports whether it came to the end of the file.
func (p *parser) parseAll(file string, data []byte) bool {
	data, ok := p.decode(file, data)
	if !ok {
		return false
	}
	budget := 64<<10 + maxAliasGrowth*len(data)
	documents, empty := yaml.NewDecoder(bytes.NewReader(data)), true
	for {
		var n yaml.Node
		if err := documents.Decode(&n); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			p.faults = append(p.faults, syntaxFault(file, data, err))
			return false
		}
		root := n.Content[0]
		if err := chargeExpandedSize(root, maxDepth, &budget); err != nil {
			p.failf(Position{file, root.Line}, "%v", err)
			return false
		}
		if !isNull(root) {
			empty = false
			p.define(file, root)
		}
	}
	// An emptied policy could mean no policy or a save that failed halfway.
	if empty && isPolicyFile(file) {
		p.failf(Position{file, 1}, `the policy file is empty: for no policy write "version: 1" and "block: []"`)
	}
	return true
}

func isPolicyFile(file string) bool { return strings.EqualFold(filepath.Base(file), PolicyFile) }

// decode returns a file's text as UTF-8.
func (p *parser) decode(file string, data []byte) ([]byte, bool) {
	if len(data) > MaxFileBytes {
		p.failf(Position{File: file}, "the file is over the limit of %d MiB", MaxFileBytes>>20)
		return nil, false
	}
	if bytes.Count(data, []byte(",")) > maxItems {
		p.failf(Position{File: file}, "the file is over the limit of %d commas", maxItems)
		return nil, false
	}
	data, _ = io.ReadAll(text.NewReader(bytes.NewReader(data))) // memory cannot fail
	at := Position{File: file}
	for line := range bytes.Lines(data) {
		at.Line++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			p.failf(at, "this is not UTF-8 text: save the file as UTF-8")
			return nil, false
		}
	}
	return data, true
}

// chargeExpandedSize takes the size of n, with its aliases expanded, from the budget.
func chargeExpandedSize(n *yaml.Node, depth int, budget *int) error {
	n = unalias(n)
	*budget -= 1 + len(n.Value)
	if *budget < 0 {
		return fmt.Errorf("aliases expand the file past the limit of %d times its size", maxAliasGrowth)
	}
	if depth == 0 {
		return fmt.Errorf("the document nests deeper than the limit of %d", maxDepth)
	}
	for _, child := range n.Content {
		if err := chargeExpandedSize(child, depth-1, budget); err != nil {
			return err
		}
	}
	return nil
}

// define adds one document to the set.
func (p *parser) define(file string, root *yaml.Node) {
	doc := &document{place: place{file, map[string]int{}}}
	v := doc.value("", root.Line, root)
	kind, ok := kindOf(v)
	if !ok {
		p.failf(Position{file, root.Line}, "not a definition: an entity has a binding, a join a source_entity, a metric a measure or formula, a policy a block list, a calendar its name, and examples their list")
		p.set.Unparsed[ID{}] = true
		return
	}
	id := ID{Kind: kind}
	with := p.set.Definitions
	o := v.object(keys[kind]...)
	switch kind {
	case Entity:
		e := readEntity(o)
		with.Entities, id.Name = append(with.Entities, e), e.Name
	case Join:
		j := readJoin(o)
		with.Joins, id.Name = append(with.Joins, j), j.Name
		p.set.reverses[strings.ToLower(j.Reverse)] = j.Name
	case Metric:
		m := readMetric(o)
		with.Metrics, id.Name = append(with.Metrics, m), m.Name
	case Examples:
		x := readExamples(o)
		with.Examples, id.Name = append(with.Examples, x), x.Name
	case Calendar:
		with.Calendar = readCalendar(o)
	case Policy:
		with.Policy = readPolicy(o, p.set.places)
	}
	for _, f := range doc.faults {
		p.failf(f.Position, "%s: %s", id, f.Message)
	}
	p.set.Kinds[kind] = true
	if _, taken := p.set.places[id]; taken && (id.Name != "" || kind.IsSingle()) {
		p.failf(Position{file, max(doc.lines["name"], root.Line)}, "%s is already defined at %s", id, p.set.Locate(id, "name"))
		return
	}
	p.set.places[id] = doc.place
	if doc.faults == nil {
		p.set.Definitions = with
	} else {
		p.set.Unparsed[id] = true
	}
}

// keys lists the top-level keys of each kind.
var keys = map[Kind][]string{
	Entity: withHeader("binding", "identity", "group", "filters", "where", "time", "synonyms", "columns"),
	Join:   withHeader("source_entity", "target_entity", "on", "cardinality", "default", "where", "reverse"),
	Metric: withHeader("entity", "measure", "formula", "filters", "where", "snapshot", "active",
		"split_by", "time_dimension", "time_grains", "unit", "synonyms"),
	Examples: {"version", "name", "description", "examples"},
	Calendar: {"version", "name", "description", "time_zone", "week_start", "fiscal_year_start", "stored_time_zone"},
	Policy:   {"version", "description", "block", "lookup", "allow", "breakdowns", "column_overrides", "ad_hoc", "max_age", "roles"},
}

func withHeader(keys ...string) []string {
	return append([]string{"version", "name", "description", "origin", "inference_method"}, keys...)
}

// kindOf returns the one kind that knows the most of a document's keys. The name of the
// document, or of its file, may settle a tie.
func kindOf(v value) (Kind, bool) {
	if v.node == nil || v.node.Kind != yaml.MappingNode {
		return "", false
	}
	var best []Kind
	most, written := 0, pairsOf(v.node)
	for kind, known := range keys {
		n := 0
		for _, pair := range written {
			if slices.Contains(known, strings.ToLower(pair.key.Value)) {
				n++
			}
		}
		if n > most {
			best, most = nil, n
		}
		if n == most {
			best = append(best, kind)
		}
	}
	namesCalendar := func(p pair) bool { return strings.EqualFold(p.key.Value, "name") && isCalendarName(p.value.Value) }
	switch {
	case slices.Contains(best, Policy) && isPolicyFile(v.doc.file):
		return Policy, true
	case slices.Contains(best, Calendar) && slices.ContainsFunc(written, namesCalendar):
		return Calendar, true
	}
	return best[0], len(best) == 1
}
