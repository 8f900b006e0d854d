package hosts

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/cli"
	"sb/lib/schemabrain"
)

// An Entry says how a host starts a server, or else, if it has a URL, how it
// reaches a remote one.
type Entry struct {
	Remote
	// Token is one that a person wrote into a remote entry. It is never written here.
	Token string

	Command string
	Args    []string
	Env     map[string]string
	// Forwarded and EnvFile are two more ways in which some hosts supply
	// variables. They are read, and left as they are.
	Forwarded []string
	EnvFile   string
}

// read returns the entry at a key, whatever else a host lets it hold, or nil.
func (h *Host) read(text string, key []string) (*Entry, error) {
	encoded, err := h.format.read(text, key)
	if encoded == nil || err != nil {
		return nil, err
	}
	fields := gjson.ParseBytes(encoded)
	list := func(key string) (items []string) {
		for _, item := range fields.Get(key).Array() {
			items = append(items, item.String())
		}
		return items
	}
	e := &Entry{Command: fields.Get("command").Str, Args: list("args"), Env: map[string]string{}, Forwarded: list("env_vars"), EnvFile: fields.Get("envFile").Str}
	for name, value := range fields.Get("env").Map() {
		e.Env[name] = value.String()
	}
	e.Remote, e.Token = h.dialect.read(fields)
	return e, nil
}

// changedVariables names those that e sets anew, and then those that it drops.
func changedVariables(old, e Entry) []string {
	names := slices.Sorted(maps.Keys(e.Env))
	names = slices.DeleteFunc(names, func(name string) bool { was, had := old.Env[name]; return had && was == e.Env[name] })
	for name := range old.Env {
		if _, kept := e.Env[name]; !kept {
			names = append(names, name)
		}
	}
	return names
}

func (e Entry) equal(other Entry) bool {
	return e.Remote == other.Remote && e.Command == other.Command && slices.Equal(e.Args, other.Args) && maps.Equal(e.Env, other.Env)
}

// An option is a flag with the words up to the next one.
type option struct {
	name  string
	words []string
}

// options returns the flags that reach the server. Where a wrapper or
// SchemaBrain starts it, they are those after sb-mcp or serve. Another program's
// arguments count only if they say what to serve, as a wrapper script's would.
func (e Entry) options() []option {
	if isServer(e.Command) {
		return parseOptions(e.Args)
	}
	i := slices.IndexFunc(e.Args, func(arg string) bool { return isServer(arg) || arg == schemabrain.ServeCommand })
	options := parseOptions(e.Args[i+1:])
	if i < 0 && !slices.ContainsFunc(options, func(o option) bool { return slices.Contains(sourceFlags, o.name) }) {
		return nil
	}
	return options
}

func parseOptions(args []string) []option {
	var options []option
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") || options == nil {
			name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
			options = append(options, option{name: name})
		}
		last := &options[len(options)-1]
		last.words = append(last.words, arg)
	}
	return options
}

func isServer(command string) bool {
	return strings.TrimSuffix(filepath.Base(command), ".exe") == program
}

// Flag returns the value that the entry gives to one of sb-mcp's flags, and
// whether it gives the flag at all.
func (e Entry) Flag(name string) (value string, given bool) {
	for _, o := range e.options() {
		if o.name == name {
			var joined bool
			_, value, joined = strings.Cut(o.words[0], "=")
			if !joined && len(o.words) > 1 {
				value = o.words[1]
			}
			given = true
		}
	}
	return value, given
}

// Variable returns the name of the variable from which the server would take
// its connection string, or "" if it needs none.
func (e Entry) Variable() string {
	_, demo := e.Flag("demo")
	if _, inline := e.Flag("source"); demo || inline {
		return ""
	}
	if name, given := e.Flag("url-env"); given {
		return name
	}
	return "DATABASE_URL"
}

// These say what is served, so a new entry replaces them all. A variable that
// was left over could lead the server to a database other than the indexed one.
var (
	sourceFlags     = []string{"store-path", "url-env", "source", "demo", "expect-database"}
	sourceVariables = []string{"PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGSERVICE"}
)

// withAdditionsOf returns e with the flags and variables that only old has. A
// remote entry that names no way to sign in keeps that of old, for the same server.
func (e Entry) withAdditionsOf(old Entry) Entry {
	if e.URL != "" {
		if e.Remote == (Remote{URL: old.URL}) {
			e.Remote, e.Token = old.Remote, old.Token
		}
		return e
	}
	args := slices.Clone(e.Args)
	for _, o := range old.options() {
		if _, replaced := e.Flag(o.name); !replaced && !slices.Contains(sourceFlags, o.name) {
			args = append(args, o.words...)
		}
	}
	env := map[string]string{}
	maps.Copy(env, old.Env)
	for _, name := range append(sourceVariables, old.Variable()) {
		delete(env, name)
	}
	maps.Copy(env, e.Env)
	return Entry{Command: e.Command, Args: args, Env: env}
}

// withoutDollars keeps a host from taking part of a value for the name of a variable. Only a URL
// has a way to say $ that every such host leaves alone.
func (e Entry) withoutDollars(host string) (Entry, error) {
	e.Env = maps.Clone(e.Env)
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		if isURL.MatchString(e.Env[name]) {
			e.Env[name] = strings.ReplaceAll(e.Env[name], "$", "%24")
		} else if strings.Contains(e.Env[name], "$") {
			return e, fmt.Errorf("%s would take the $ in %s for a variable\ngive the connection as a URL, or put the password in ~/.pgpass", host, name)
		}
	}
	return e, nil
}

// Secret reports whether the entry holds a password or a token.
func (e Entry) Secret() bool {
	_, withheld := e.withoutSecrets()
	return withheld != nil || e.Token != ""
}

func (e Entry) withoutSecrets() (_ Entry, withheld []string) {
	e.Env = maps.Clone(e.Env)
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		switch value := e.Env[name]; {
		case strings.HasPrefix(value, "${") && strings.HasSuffix(value, "}"): // the host fills it in
		case strings.HasSuffix(name, "PASSWORD"):
			e.Env[name], withheld = "<your password>", append(withheld, name)
		case cli.NoPassword(name, value) != nil:
			e.Env[name], withheld = "<your connection string>", append(withheld, name)
		}
	}
	return e, withheld
}
