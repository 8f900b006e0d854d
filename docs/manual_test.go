package docs

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sb/lib/operate/demo"
	"sb/lib/test/release"
	"sb/lib/test/sbtest"
)

func pages(t *testing.T) []string {
	t.Helper()
	names, err := filepath.Glob("*.md")
	if err != nil || len(names) == 0 {
		t.Fatal("no pages:", err)
	}
	return names
}

// givens makes what a page's examples take the reader to have.
var givens = map[string]string{
	"sb-compile.md":       `echo '{"name":"total_revenue"}' | tee request.json > questions.jsonl`,
	"sb-store.md":         `echo 'roles: {customer: {entities: [workspace], rows: {workspace.id: claim.workspace_id}}}' >> schemabrain/pii_policy.yaml; sb-store apply`,
	"sb-init.md":          `mkdir -p ~/.cursor`,
	"from-schemabrain.md": `mkdir -p ~/.cursor`,
}

var exampleURL = regexp.MustCompile(`postgres://\S+\.example\.com\S*`)

// TestShellExamples runs each page's sh blocks, in order, in a project that has
// the demo indexed and applied. A block that needs the network, a key or a
// person opens with "```sh not-run". A console block shows its output, and is
// compared with it by the tests of its tool.
func TestShellExamples(t *testing.T) {
	bin, cache := release.Bin(t), t.TempDir()
	t.Setenv("SB_CACHE_DIR", cache)
	t.Cleanup(func() {
		if err := demo.Stop(context.Background()); err != nil {
			t.Error(err)
		}
	})
	url, err := demo.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages(t) {
		examples := slices.DeleteFunc(blocks(t, page), func(b []string) bool {
			if b[1] == "console" && page != "sb-store.md" {
				t.Errorf("%s: no test runs its console block", page)
			}
			return b[1] != "sh"
		})
		if len(examples) == 0 || page == tutorial {
			continue
		}
		t.Run(page, func(t *testing.T) {
			p := release.NewProject(t, bin, url)
			p.Env = append(p.Env, "SB_CACHE_DIR="+cache)
			p.Run("sb-introspect | sb-tag | sb-store; sb-store apply; "+givens[page], 0, "")
			for _, b := range examples {
				p.Run(exampleURL.ReplaceAllLiteralString(b[2], "$DATABASE_URL"), 0, "")
			}
		})
	}
}

var (
	fenced   = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	codeSpan = regexp.MustCompile("`[^`\n]*`")
	link     = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	unsaid   = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func prose(t *testing.T, page string) string { return fenced.ReplaceAllString(read(t, page), "") }

// anchors returns the names that GitHub gives a page's headings.
func anchors(t *testing.T, page string) (names []string) {
	for _, h := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		names = append(names, strings.ReplaceAll(unsaid.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksResolve(t *testing.T) {
	for _, page := range append(pages(t), "../README.md", "../CHANGELOG.md") {
		for _, l := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, page), ""), -1) {
			target, anchor := page, l[2]
			if l[1] != "" {
				target = filepath.Join(filepath.Dir(page), l[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

var (
	helpFlag     = regexp.MustCompile(`(?m)^  (--?[a-z][a-z-]*)`)
	helpCommands = regexp.MustCompile(`(?s)\nCommands:\n.*?\n\n`)
	helpCommand  = regexp.MustCompile(`(?m)^  (\S+)`)
)

// sharedPages names the page of each program that has none of its own.
var sharedPages = map[string]string{"sb-describe": "llm.md", "sb-demo": "demo.md"}

func TestEveryFlagIsOnItsPage(t *testing.T) {
	for _, name := range release.Programs(t) {
		page := cmp.Or(sharedPages[name], name+".md")
		help := sbtest.Run(t, sbtest.Cmd{Args: []string{name, "--help"}}).Stdout
		for _, sub := range helpCommand.FindAllStringSubmatch(helpCommands.FindString(help), -1) {
			help += sbtest.Run(t, sbtest.Cmd{Args: []string{name, sub[1], "--help"}}).Stdout
		}
		if !helpFlag.MatchString(help) {
			t.Errorf("%s --help shows no flags", name)
		}
		text := read(t, page) + " --help --version "
		for _, f := range helpFlag.FindAllStringSubmatch(help, -1) {
			if !regexp.MustCompile(`[^\w-]` + f[1] + `[^\w-]`).MatchString(text) {
				t.Errorf("%s does not mention %s", page, f[1])
			}
		}
	}
}
