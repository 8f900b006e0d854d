// Package hosts knows where MCP hosts keep their servers, and puts sb's entry
// there without disturbing anything else. Begin with [Lookup], [NewEntry] and
// [Host.Wire].
//
// It writes only a user's own files. A project's are shared with other people,
// and so are read but never written.
package hosts

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// ServerName is the name of sb's entry.
const ServerName = "schemabrain"

// Manual is the name of the host that has no file.
const Manual = "manual"

// A Host is a program that starts MCP servers.
type Host struct {
	Name, Title string
	// Reload tells a person how to make the host read its file again.
	Reload string
	// Path is the user's config file. It is empty for [Manual].
	Path string

	format      format
	servers     string // the key under which the entries are
	projectFile string
	dialect     dialect
}

// A format reads and changes one entry in the text of a config file, whose
// lines end in \n alone.
type format interface {
	// read returns the entry as JSON, or nil if there is none.
	read(text string, key []string) ([]byte, error)
	// write gives the entry, which is old, the command, arguments and variables of e.
	write(text string, key []string, old, e Entry) (string, error)
	// apply makes the settings in turn. It and write add the entry if it is absent.
	apply(text string, key []string, settings []setting) (string, error)
}

// All returns the hosts, with the paths that this user's environment gives them.
func All() ([]*Host, error) {
	home, errHome := os.UserHomeDir()
	config, errConfig := os.UserConfigDir()
	if err := cmp.Or(errHome, errConfig); err != nil {
		return nil, fmt.Errorf("find the hosts' files: %w", err)
	}
	desktop, zed := filepath.Join(config, desktopFile), filepath.Join(config, "zed")
	switch runtime.GOOS {
	case "windows":
		desktop, zed = windowsDesktopPath(config, os.Getenv("LOCALAPPDATA")), filepath.Join(config, "Zed")
	case "darwin":
		zed = filepath.Join(home, ".config", "zed")
	}
	claude := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home)
	codex := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	gemini := filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini", "settings.json")
	plain, typed := jsonFormat{}, jsonFormat{typed: true}
	return []*Host{
		{"claude-desktop", "Claude Desktop", "Quit Claude Desktop and open it again", desktop, plain, "mcpServers", "", dialect{}},
		{"claude-code", "Claude Code", "Start Claude Code again", filepath.Join(claude, ".claude.json"), typed, "mcpServers", ".mcp.json", claudeCodeDialect},
		{"cursor", "Cursor", "Restart Cursor", filepath.Join(home, ".cursor", "mcp.json"), typed, "mcpServers", ".cursor/mcp.json", cursorDialect},
		{"windsurf", "Windsurf", "Restart Windsurf", filepath.Join(home, ".codeium", "windsurf", "mcp_config.json"), plain, "mcpServers", "", windsurfDialect},
		{"vscode", "VS Code", "Reload the VS Code window", filepath.Join(config, "Code", "User", "mcp.json"), typed, "servers", ".vscode/mcp.json", vscodeDialect},
		{"zed", "Zed", "Open Zed's agent panel", filepath.Join(zed, "settings.json"), plain, "context_servers", ".zed/settings.json", zedDialect},
		{"codex", "Codex", "Start Codex again", filepath.Join(codex, "config.toml"), tomlFormat{}, "mcp_servers", ".codex/config.toml", codexDialect},
		{"gemini", "Gemini CLI", "Start Gemini CLI again, in a folder that it trusts", gemini, plain, "mcpServers", ".gemini/settings.json", geminiDialect},
		{Manual, "another host", "Restart the host", "", plain, "mcpServers", "", claudeCodeDialect},
	}, nil
}

// Lookup returns the host of that name, in any letter case.
func Lookup(name string) (*Host, error) {
	all, err := All()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, h := range all {
		if strings.EqualFold(h.Name, name) {
			return h, nil
		}
		names = append(names, h.Name)
	}
	return nil, fmt.Errorf("unknown host %q\nuse one of %s", name, strings.Join(names, ", "))
}

// Installed reports whether the host has left a file or folder of its own.
func (h *Host) Installed() bool {
	sign := filepath.Dir(h.Path)
	if h.Name == "claude-code" { // its folder is the user's home
		sign = h.Path
	}
	_, err := os.Stat(sign)
	return h.Path != "" && err == nil
}

func (h *Host) key() []string { return []string{h.servers, ServerName} }

// A Wiring is sb's entry in one of a host's files.
type Wiring struct {
	Entry
	Path string
	// Project is set when the file is a project's, and not the user's.
	Project bool
	// Overrides is set when the entry takes the place of the user's general one.
	Overrides bool
}

// Find returns the entries that the host would see in a project folder, which
// is an absolute path. It also returns the faults of files that seem to have one.
func (h *Host) Find(project string) ([]Wiring, error) {
	var found []Wiring
	var faults []error
	look := func(w Wiring, key []string) {
		f, err := readFile(w.Path)
		if err != nil || !strings.Contains(f.text, ServerName) {
			faults = append(faults, err)
		} else if e, err := h.read(f.text, key); err != nil {
			faults = append(faults, f.fault(err))
		} else if e != nil {
			w.Entry = *e
			found = append(found, w)
		}
	}
	if h.Path != "" {
		look(Wiring{Path: h.Path}, h.key())
	}
	if h.Name == "claude-code" && errors.Join(faults...) == nil { // where `claude mcp add` puts an entry
		look(Wiring{Path: h.Path, Overrides: true}, slices.Concat([]string{"projects", filepath.ToSlash(project)}, h.key()))
	}
	if path := filepath.Join(project, h.projectFile); h.projectFile != "" && path != h.Path {
		look(Wiring{Path: path, Project: true, Overrides: true}, h.key())
	}
	return found, errors.Join(faults...)
}

// Snippet returns a whole config file with only the entry in it, and a
// placeholder for each value that holds a password. It also names the variables
// that have one.
func (h *Host) Snippet(e Entry) (text string, withheld []string, err error) {
	e, withheld = e.withoutSecrets()
	text, err = h.write("", Entry{}, e)
	return text, withheld, err
}
