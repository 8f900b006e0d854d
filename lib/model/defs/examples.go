package defs

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"sb/lib/model/semantic"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// The limits of examples. Three of the largest fit in an answer beside the hits of a search.
const (
	maxExamples      = 1000 // in one document
	maxQuestionBytes = 500
	maxCallBytes     = 2500
	maxSQLBytes      = 20_000
)

func readExamples(o object) *semantic.Examples {
	checkVersion(o)
	x := &semantic.Examples{Name: readName(o.need("name")), Description: readDescription(o.get("description"))}
	list := o.need("examples")
	items := list.nonEmptyItems()
	if len(items) > maxExamples {
		list.failf("the list is over the limit of %d items", maxExamples)
		return x
	}
	lines := map[string]int{}
	for _, item := range items {
		fields := item.object("question", "call", "sql")
		question := fields.need("question")
		e := semantic.Example{Question: readQuestion(question), Call: readCall(fields.need("call")), SQL: readSQL(fields.get("sql"))}
		if first := lines[e.Question]; first != 0 && e.Question != "" {
			question.failf("the question is repeated from line %d", first)
		}
		lines[e.Question], x.Items = question.line, append(x.Items, e)
	}
	return x
}

var numberSign = regexp.MustCompile(`^#\w`)

func readQuestion(v value) string {
	s, ok := v.word()
	s = strings.Join(strings.Fields(s), " ")
	switch {
	case len(s) > maxQuestionBytes:
		v.failf("it is over the limit of %d bytes", maxQuestionBytes)
	case ok && v.node.Style == 0 && numberSign.MatchString(v.node.LineComment):
		v.failf(`YAML takes all that follows " #" for a comment: put the question in double quotes`)
	}
	return s
}

// endOfStatement matches the semicolon after a statement, and any comments after that.
var endOfStatement = regexp.MustCompile(`;(\s|;|--[^'\n]*)*$`)

func readSQL(v value) string {
	s, ok := v.word()
	switch {
	case len(s) > maxSQLBytes:
		v.failf("it is over the limit of %d bytes", maxSQLBytes)
		return ""
	case ok && isCut(v.node):
		v.failf(`YAML takes all that follows " #" for a comment: put the SQL on the lines after "|"`)
	case ok && strings.Contains(quotedText.ReplaceAllString(s, ""), "--") && (v.node.Style == 0 || v.node.Style == yaml.FoldedStyle):
		v.failf(`here YAML joins lines, so a comment would hide all that follows it: put the SQL on the lines after "|"`)
	}
	return strings.TrimSpace(endOfStatement.ReplaceAllString(s, ""))
}

// readCall reads the arguments of a call, written as keys or as a text of JSON. Whether their names
// exist is for the compiler to say.
func readCall(v value) json.RawMessage {
	if !v.given() {
		return nil
	}
	faults := len(v.doc.faults)
	arguments := []byte(v.node.Value)
	if v.node.Kind != yaml.ScalarNode {
		arguments = appendJSON(nil, v)
	}
	if len(v.doc.faults) > faults {
		return nil
	}
	if !gjson.ValidBytes(arguments) || !gjson.ParseBytes(arguments).IsObject() {
		v.failf("expected the arguments of query or get_metric, such as {select: [revenue]} or {name: revenue}")
		return nil
	}
	call, err := request.ParseEither(jsonScalar.ReplaceAllFunc(arguments, asString))
	if err != nil {
		v.failf("%v", err)
		return nil
	}
	canonical := envelope.Marshal(call)
	if len(canonical) > maxCallBytes {
		v.failf("as JSON it is over the limit of %d bytes", maxCallBytes)
	}
	return canonical
}

var jsonScalar = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|true|false|-?\d[\d.eE+-]*`)

// asString quotes a value of JSON. As in any filter, the type of its column then gives it a meaning.
func asString(scalar []byte) []byte {
	if scalar[0] == '"' {
		return scalar
	}
	return gjson.AppendJSONString(nil, string(scalar))
}

// appendJSON keeps each value's text, so that 007, 1.10 and 2026-01-01 stay as they are.
func appendJSON(b []byte, v value) []byte {
	var parts []string
	switch {
	case !v.given():
		return append(b, "null"...)
	case v.node.Kind == yaml.SequenceNode:
		for _, item := range v.items() {
			checkUncut(item, v)
			parts = append(parts, string(appendJSON(nil, item)))
		}
		return append(b, "["+strings.Join(parts, ",")+"]"...)
	case v.node.Kind == yaml.MappingNode:
		seen := map[string]bool{}
		for _, p := range pairsOf(v.node) {
			key := strings.ToLower(p.key.Value)
			if !seen[key] || !p.merged {
				field := v.doc.value(v.pathTo(key), p.key.Line, p.value)
				checkUncut(field, v)
				seen[key], parts = true, append(parts, string(appendJSON(append(gjson.AppendJSONString(nil, key), ':'), field)))
			}
		}
		return append(b, "{"+strings.Join(parts, ",")+"}"...)
	}
	s, _ := v.scalar()
	return gjson.AppendJSONString(b, s)
}

// checkUncut records a fault if YAML has ended an expression early, within a list or mapping.
func checkUncut(v, within value) {
	if !v.given() || v.node.Kind != yaml.ScalarNode || v.node.Style != 0 {
		return
	}
	bare := quotedText.ReplaceAllString(v.node.Value, "")
	switch {
	case isCut(v.node):
		v.failf(`YAML takes all that follows " #" for a comment: put the whole expression in double quotes`)
	case within.node.Style&yaml.FlowStyle != 0 && strings.Count(bare, "(") > strings.Count(bare, ")"):
		v.failf("within brackets or braces a comma ends a value: put an expression that has one in double quotes")
	}
}

func examplesFile(x *semantic.Examples) File {
	w := begin(semantic.Header{Name: x.Name, Description: x.Description}, "")
	w.WriteString("examples:\n")
	for _, e := range x.Items {
		w.item("question: " + prose(e.Question))
		w.WriteString("    call:\n")
		for key, argument := range gjson.ParseBytes(e.Call).ForEach {
			if argument.Type == gjson.String {
				w.key("      "+key.Str, prose(argument.Str))
			} else {
				w.key("      "+key.Str, flowOf(argument))
			}
		}
		w.key("    sql", optional(e.SQL, sqlBlock))
	}
	return w.file(Examples, x.Name)
}

// flowOf writes a JSON value on one line.
func flowOf(v gjson.Result) string {
	var parts []string
	switch {
	case v.IsArray():
		for _, item := range v.Array() {
			parts = append(parts, flowOf(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case v.IsObject():
		for key, item := range v.ForEach {
			parts = append(parts, scalar(key.Str), flowOf(item))
		}
		return flow(parts...)
	case v.Type == gjson.String:
		return scalar(v.Str)
	}
	return v.Raw
}

// sqlBlock keeps the lines of a statement, unless it has a character that only quotes can hold.
func sqlBlock(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }) {
		return strconv.Quote(s)
	}
	return "|\n      " + strings.ReplaceAll(s, "\n", "\n      ")
}
