package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// A server runs for days, and each package that it links costs memory all that
// time. These belong to the programs that it starts.
var unwanted = []string{
	"sb/lib/index/introspect", "sb/lib/index/tagger", "sb/lib/index/sqlparse", "sb/lib/index/describe", "sb/lib/draft",
	"sb/lib/operate", "github.com/sqlc-dev/oliphant", "google.golang.org/protobuf", "github.com/fergusstrange/embedded-postgres",
	"github.com/coreos/go-oidc", "go.opentelemetry.io",
}

func TestServerLinksNoIndexer(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, ".").Output()
	if err != nil || !strings.Contains(string(out), "sb/lib/serve") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		importer, imports, _ := strings.Cut(line, " ")
		for imported := range strings.FieldsSeq(imports) {
			if isUnwanted(imported) && !isUnwanted(importer) {
				t.Errorf("%s imports %s, which sb-mcp must not link", importer, imported)
			}
		}
	}
}

func isUnwanted(path string) bool {
	return slices.ContainsFunc(unwanted, func(root string) bool { return strings.HasPrefix(path+"/", root+"/") })
}
