package hosts

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"sb/lib/catalog"
	"sb/lib/test/sbtest"
)

func scratchHome(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	for _, name := range slices.Concat(connectionVariables, []string{"CODEX_HOME", "GEMINI_CLI_HOME", "LOCALAPPDATA", "CLAUDE_CONFIG_DIR", "SB_CACHE_DIR", "XDG_CACHE_HOME"}) {
		t.Setenv(name, "")
	}
}

// hostWith returns a host whose file, in a scratch home, holds the content.
func hostWith(t *testing.T, name, content string) *Host {
	t.Helper()
	scratchHome(t)
	h, err := Lookup(name)
	sbtest.Check(t, err)
	sbtest.Check(t, os.MkdirAll(filepath.Dir(h.Path), 0o700))
	sbtest.Check(t, os.WriteFile(h.Path, []byte(content), 0o644))
	return h
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	sbtest.Check(t, err)
	return string(data)
}

var ours = Entry{Command: "/bin/sb-mcp", Args: []string{"--url-env", "U"}, Env: map[string]string{"U": "postgres://u:secret@h/d"}}

func TestWireKeepsTheRestOfTheFile(t *testing.T) {
	for name, c := range map[string]struct{ host, before, after string }{
		"comments, tabs and trailing commas": {"zed",
			"// Zed\n{\n\t\"theme\": \"Café\", // mine\n}\n// end",
			"// Zed\n{\n\t\"theme\": \"Café\", // mine\n\t\"context_servers\": {\n\t\t\"schemabrain\": {\n\t\t\t\"command\": \"/bin/sb-mcp\",\n" +
				"\t\t\t\"args\": [\n\t\t\t\t\"--url-env\",\n\t\t\t\t\"U\"\n\t\t\t],\n\t\t\t\"env\": {\n\t\t\t\t\"U\": \"postgres://u:secret@h/d\"\n\t\t\t}\n\t\t}\n\t},\n}\n// end"},
		"SchemaBrain's entry, with the operator's own additions": {"windsurf", `{"mcpServers": {
 "z": {"n": 9007199254740993},
 "schemabrain": {
  "command": "uvx", // old
  "args": ["schemabrain==0.6.0", "serve", "--url-env", "OLD", "--pii-block=health"],
  "env": {"N": 1, "PGHOST": "h", "U": "x", "OLD": "y"},
  "disabled": false
 }}}`, `{"mcpServers": {
 "z": {"n": 9007199254740993},
 "schemabrain": {
  "command": "/bin/sb-mcp", // old
  "args": [
    "--url-env",
    "U",
    "--pii-block=health"
  ],
  "env": {"N": 1, "U": "postgres://u:secret@h/d"},
  "disabled": false
 }}}`},
		"a new table": {"codex", "model = 'x' # mine\n[mcp_servers.other]\ncommand = '''\n[mcp_servers.schemabrain]\n'''", `model = 'x' # mine
[mcp_servers.other]
command = '''
[mcp_servers.schemabrain]
'''

[mcp_servers.schemabrain]
command = "/bin/sb-mcp"
args = ["--url-env", "U"]
env = { U = "postgres://u:secret@h/d" }
`},
		"a table with a table of variables": {"codex", `[mcp_servers."schemabrain"] # sb
command = "/old/sb-mcp" # moved
args = [
  "--min-group-size", "10",
]
startup_timeout_sec = 20

[mcp_servers.schemabrain.env]
# why
TZ = "UTC"
DATABASE_URL = "old"

# next
[tui]
`, `[mcp_servers."schemabrain"] # sb
command = "/bin/sb-mcp" # moved
args = ["--url-env", "U", "--min-group-size", "10"]
startup_timeout_sec = 20

[mcp_servers.schemabrain.env]
# why
TZ = "UTC"
U = "postgres://u:secret@h/d"

# next
[tui]
`},
		"dotted keys": {"codex", "[mcp_servers]\nschemabrain.command = 'x'\nother.command = 'y'\n", `[mcp_servers]
schemabrain.command = "/bin/sb-mcp"
schemabrain.args = ["--url-env", "U"]
schemabrain.env = { U = "postgres://u:secret@h/d" }
other.command = 'y'
`},
	} {
		utf16 := func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		}
		windows := func(s string) string { return byteOrderMark + strings.ReplaceAll(s, "\n", "\r\n") }
		for saved, pair := range map[string][2]string{
			"plain": {c.before, c.after}, "on Windows": {windows(c.before), windows(c.after)}, "as UTF-16": {utf16(c.before), c.after},
		} {
			t.Run(name+"/"+saved, func(t *testing.T) {
				h := hostWith(t, c.host, pair[0])
				r, err := h.Wire(ours)
				sbtest.Check(t, err)
				if diff := cmp.Diff(pair[1], contents(t, h.Path)); diff != "" {
					t.Error(diff)
				}
				if contents(t, r.Backup) != pair[0] {
					t.Error("the backup is not the file as it was")
				}
				r, err = h.Wire(ours)
				if err != nil || r.Changed || r.Backup != "" {
					t.Errorf("wiring again: %+v, %v", r, err)
				}
			})
		}
	}
}

func TestEveryHostReadsBackItsEntry(t *testing.T) {
	odd := Entry{Command: `C:\Program Files\sb-mcp.exe`, Args: []string{"--store-path", "/a \"b\"/é<&>\t$1"}, Env: map[string]string{"A B": "it's\n"}}
	scratchHome(t)
	all, err := All()
	sbtest.Check(t, err)
	for _, h := range slices.DeleteFunc(all, func(h *Host) bool { return h.Name == Manual }) {
		for _, start := range []string{"", " \n", "// nothing yet", "{}", `{"` + h.servers + `": null}`, `{"` + h.servers + `": {"a": {}}, "` + h.servers + `": {}}`} {
			if _, isTOML := h.format.(tomlFormat); isTOML && len(start) > 1 && start != " \n" {
				continue
			}
			h := hostWith(t, h.Name, start)
			_, err := h.Wire(odd)
			sbtest.Check(t, err)
			if found, err := h.Find(t.TempDir()); err != nil || len(found) != 1 || !found[0].equal(odd) {
				t.Errorf("%s, from %q: %+v, %v", h.Name, start, found, err)
			}
		}
	}
}

func TestABrokenFileIsLeftAlone(t *testing.T) {
	for _, c := range [][3]string{
		{"cursor", "{\n\"a\": 1\n\"b\": 2}", "line 3"},
		{"cursor", "{\n\"url\": \"postgres://u:secret@h\\d\"}", "line 2"},
		{"cursor", "{\n\"mcpServers\": []}", "line 2: mcpServers must hold an object"},
		{"cursor", "[]", "line 1: the file must hold an object"},
		{"codex", "a = 1\nb = \"secret\n", "line 2"},
		{"codex", "a = 1\na = 2\n", "line 2"},
		{"codex", "mcp_servers = { a = { command = 'x' } }\n", "cannot be edited safely"},
	} {
		h := hostWith(t, c[0], c[1])
		_, err := h.Wire(ours)
		if err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v, want %s", c[1], err, c[2])
		}
		if files, _ := os.ReadDir(filepath.Dir(h.Path)); len(files) != 1 || contents(t, h.Path) != c[1] {
			t.Errorf("%q: the folder was changed", c[1])
		}
	}
}

func TestLinksModesAndBackups(t *testing.T) {
	sbtest.SkipOnWindows(t, "Windows has no modes")
	h := hostWith(t, "cursor", "{}")
	target := filepath.Join(t.TempDir(), "mcp.json")
	sbtest.Check(t, os.Rename(h.Path, target))
	sbtest.Check(t, os.Symlink(target, h.Path))
	for _, c := range []struct {
		entry  Entry
		backup string
		mode   os.FileMode
	}{{Entry{Command: "/sb-mcp"}, ".bak", 0o644}, {ours, ".bak.1", 0o600}} {
		r, err := h.Wire(c.entry)
		sbtest.Check(t, err)
		info, err := os.Stat(target)
		sbtest.Check(t, err)
		if r.Backup != h.Path+c.backup || info.Mode() != c.mode || !strings.Contains(contents(t, target), c.entry.Command) {
			t.Errorf("got %+v and mode %v, want %+v", r, info.Mode(), c)
		}
	}
	if contents(t, h.Path+".bak") != "{}" {
		t.Error("the first backup was overwritten")
	}
}

func TestFindSeesAProjectsEntries(t *testing.T) {
	project := t.TempDir()
	entry := `{"mcpServers": {"schemabrain": {"command": "sb-mcp"}}}`
	h := hostWith(t, "claude-code", `{"projects": {"`+filepath.ToSlash(project)+`": `+entry+`}}`)
	sbtest.Check(t, os.WriteFile(filepath.Join(project, ".mcp.json"), []byte(entry), 0o600))
	found, err := h.Find(project)
	if err != nil || len(found) != 2 || found[0].Project || !found[0].Overrides || !found[1].Project {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestNewEntryWorksFromAnyFolder(t *testing.T) {
	sbtest.SkipOnWindows(t, "the paths are spelled for Unix")
	scratchHome(t)
	t.Chdir("/")
	t.Setenv("PGSSLKEY", "key.pem")
	t.Setenv("PGPASSWORD", "secret")
	for conn, want := range map[string]string{
		"postgres://h/d?sslrootcert=my%20ca.pem&sslcert=/c&sslmode=require": "postgres://h/d?sslrootcert=/my%20ca.pem&sslcert=/c&sslmode=require",
		"postgres://h/d?sslrootcert=system":                                 "postgres://h/d?sslrootcert=system",
		`password='a sslkey=b' sslcert = 'it\'s.pem' passfile=p`:            `password='a sslkey=b' sslcert = '/it\'s.pem' passfile='/p'`,
	} {
		e, err := NewEntry("/sb-mcp", Server{StorePath: "s.db", Variable: "U", Connection: conn})
		sbtest.Check(t, err)
		wanted := Entry{Command: "/sb-mcp", Args: []string{"--store-path", "/s.db", "--url-env", "U"},
			Env: map[string]string{"U": want, "PGSSLKEY": "/key.pem", "PGPASSWORD": "secret"}}
		if diff := cmp.Diff(wanted, e); diff != "" {
			t.Error(diff)
		}
	}
	e, err := NewEntry("/sb-mcp", Server{StorePath: "s.db", Variable: "U", Connection: "postgres://u:secret@h/d", Block: catalog.Health})
	sbtest.Check(t, err)
	all, err := All()
	sbtest.Check(t, err)
	for _, h := range all {
		text, withheld, err := h.Snippet(e)
		if err != nil || strings.Contains(text, "secret") || !strings.Contains(text, `"health"`) || !slices.Equal(withheld, []string{"PGPASSWORD", "U"}) {
			t.Errorf("%s: %s\n%v, %v", h.Name, text, withheld, err)
		}
	}
}

func TestClaudeDesktopsFileOnWindows(t *testing.T) {
	const private, shared = "Local/Packages/Claude_x1/LocalCache/Roaming/" + desktopFile, "Roaming/" + desktopFile
	const installed, other = "Local/Packages/Claude_x1/Settings", "Local/Packages/Notes_x1/Settings"
	for _, c := range []struct {
		files []string
		want  string
	}{
		{[]string{other}, shared},
		{[]string{installed}, private},
		{[]string{installed, shared}, shared},
		{[]string{private, shared}, private},
	} {
		dir, files := filepath.Join(t.TempDir(), "Ada [work]"), fstest.MapFS{}
		for _, name := range c.files {
			files[name] = new(fstest.MapFile)
		}
		sbtest.Check(t, os.CopyFS(dir, files))
		if got := windowsDesktopPath(filepath.Join(dir, "Roaming"), filepath.Join(dir, "Local")); got != filepath.Join(dir, c.want) {
			t.Errorf("with %q: %s", c.files, got)
		}
	}
}

func TestGeminiIsGivenNoDollarToExpand(t *testing.T) {
	h := hostWith(t, "gemini", "")
	_, err := h.Wire(Entry{Command: "/bin/sb-mcp", Env: map[string]string{"U": "postgres://u:pa$word@h/d"}})
	if got := contents(t, h.Path); err != nil || !strings.Contains(got, "pa%24word") {
		t.Errorf("%s, %v", got, err)
	}
	_, err = h.Wire(Entry{Command: "/bin/sb-mcp", Env: map[string]string{"PGPASSWORD": "pa$word"}})
	if err == nil || !strings.Contains(err.Error(), "PGPASSWORD") || strings.Contains(err.Error(), "$word") {
		t.Errorf("the error is %v", err)
	}
}
