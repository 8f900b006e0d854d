package dashboard

import (
	"embed"
	"html/template"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"sb/lib/cli/text"
	"sb/lib/model/dictionary"
	"sb/lib/policy/identity"
)

//go:embed assets templates
var embedded embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"menu":   func() []menuEntry { return menu },
		"number": number,
		"count":  count,
		"clock":  clock,
		"spaced": func(name string) string { return strings.ReplaceAll(name, "_", " ") },
		"line":   dictionary.OneLine,
		"lines":  lines,
		"few":    func(names []string) string { return text.Few(names, 5) },
		"byLine": func(s string) []string { return strings.Split(s, "\n") },
		"person": identity.ShortName,
		"clip":   func(n int, s string) string { return text.Clip(s, n) },
	}).ParseFS(embedded, "templates/*.html"))
})

type menuEntry struct{ Section, Link string }

var menu = []menuEntry{
	{"Overview", "./"}, {"Graph", "graph"}, {"Entities", "entities"}, {"Joins", "joins"}, {"Metrics", "metrics"},
	{"Personal data", "pii"}, {"Policy", "policy"}, {"Refusals", "refusals"}, {"Drift", "drift"}, {"Suggestions", "suggestions"}, {"Viewings", "viewings"}, {"Audit log", "audit"},
}

func clock(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }

// number writes an integer of any type with its digits in groups.
func number(n any) string { return humanize.Comma(reflect.ValueOf(n).Int()) }

// count puts a number before a noun that takes a plain s.
func count(n any, noun string) string {
	_, noun, _ = strings.Cut(text.Count(reflect.ValueOf(n).Int(), noun), " ")
	return number(n) + " " + noun
}

// lines spells out the characters that would hide text or turn it around, and
// keeps line breaks.
func lines(s string) string {
	parts := strings.Split(s, "\n")
	for i, part := range parts {
		parts[i] = text.Printable(part)
	}
	return strings.Join(parts, "\n")
}
