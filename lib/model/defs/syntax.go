package defs

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"

	"go.yaml.in/yaml/v3"

	"sb/lib/cli/text"
)

var yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// hints explains the slips that people make, by how the faulty line looks.
var hints = []struct {
	line *regexp.Regexp
	hint string
}{
	{regexp.MustCompile(`^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile("^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`^(<{7}|={7}|>{7})`), "resolve the merge conflict"},
	{regexp.MustCompile(`: +"[^"]*" *[^\s,}#]`), "put a value that begins with a quoted name in single quotes"},
	{regexp.MustCompile(`: +'[^']*' *[^\s,}#]`), "put a value that begins with a single quote in double quotes"},
	{regexp.MustCompile(`: +([*&%@` + "`]|- )"), "put a value that begins with a sign in quotes"},
	{regexp.MustCompile(`^[^{\[]*: [^{\[]*:\s|'[^']*: [^']*'`), `put text that holds ": " in quotes`},
	{regexp.MustCompile(`{[^}]* #`), `put text that holds " #" in quotes`},
	{regexp.MustCompile(`{.*: [^"'\[{][^,]*[\[{?]`), "within braces, put text that holds a bracket or a question mark in quotes"},
}

// syntaxFault words the error that the YAML library gave for data.
func syntaxFault(file string, data []byte, err error) Fault {
	parts := yamlError.FindStringSubmatch(err.Error())
	message := "not valid YAML: " + text.Clip(parts[2], 200)
	// The library names a line before the fault, or none. The line to mend is
	// the first with which the text fails in the same way. Each try parses anew,
	// so the library's line has to do in a long file.
	const maxSearchedBytes = 256 << 10
	if len(data) > maxSearchedBytes {
		line, _ := strconv.Atoi(parts[1])
		return Fault{Position{file, line}, message}
	}
	lines := bytes.SplitAfter(data, []byte("\n"))
	i := sort.Search(len(lines)-1, func(i int) bool { return failsWith(bytes.Join(lines[:i+1], nil), err) })
	for _, h := range hints {
		if h.line.Match(lines[i]) {
			return Fault{Position{file, i + 1}, message + " (" + h.hint + ")"}
		}
	}
	if bytes.ContainsRune(bytes.Join(lines[:i+1], nil), '\u00a0') {
		message += " (look for a no-break space, here or above)"
	}
	return Fault{Position{file, i + 1}, message}
}

func failsWith(data []byte, want error) bool {
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		if err := documents.Decode(new(yaml.Node)); err != nil {
			return !errors.Is(err, io.EOF) && err.Error() == want.Error()
		}
	}
}
