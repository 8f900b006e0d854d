package cli

import (
	"flag"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"text/tabwriter"
)

// version is set by the linker in a release.
var version string

// Version returns the release, or else the commit, that was built.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0-dev"
}

func (c *Command) writeHelp(out io.Writer, path string, fs *flag.FlagSet) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s\n\nUsage:\n", c.Summary)
	if c.Setup != nil {
		fmt.Fprintln(w, strings.TrimRight("  "+path+" [flags] "+c.Args, " "))
	}
	if len(c.Subcommands) > 0 {
		fmt.Fprintf(w, "  %s COMMAND [flags]\n", path)
	}
	if c.Help != "" {
		fmt.Fprintf(w, "\n%s\n", strings.TrimSpace(c.Help))
	}
	var commands, flags []string
	for _, sub := range c.Subcommands {
		commands = append(commands, sub.Name+"\t"+sub.Summary)
	}
	fs.VisitAll(func(f *flag.Flag) { flags = append(flags, flagLine(f)) })
	flags = append(flags, "--help\tshow this page", "--version\tshow the version")
	writeSection(w, "Commands", commands)
	writeSection(w, "Flags", flags)
	writeSection(w, "Examples", c.Examples)
	return w.Flush()
}

func writeSection(w io.Writer, title string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(w, "\n%s:\n  %s\n", title, strings.Join(lines, "\n  "))
	}
}

func flagLine(f *flag.Flag) string {
	value, usage := flag.UnquoteUsage(f)
	name := "--" + f.Name
	if len(f.Name) == 1 {
		name = name[1:]
	}
	switch f.DefValue {
	case "", "0", "false":
	default:
		usage += " (default " + f.DefValue + ")"
	}
	return strings.TrimSpace(name+" "+value) + "\t" + usage
}
