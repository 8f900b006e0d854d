package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"sb/lib/cli"
	"sb/lib/cli/cachedir"
	"sb/lib/serve"
	"sb/lib/serve/envelope"
)

const width = 92

func (t *tour) heading(format string, a ...any) {
	title := fmt.Sprintf(format, a...)
	if cli.IsTerminal(t.std.Out) && os.Getenv("NO_COLOR") == "" {
		title = "\x1b[1m" + title + "\x1b[0m"
	}
	fmt.Fprintf(t.std.Out, "\n%s\n\n", title)
}

// say prints lines under the last heading.
func (t *tour) say(format string, a ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, a...), "\n") {
		fmt.Fprintln(t.std.Out, strings.TrimRight("   "+line, " "))
	}
}

// quoteAnswer prints a sentence of the server's, wrapped.
func (t *tour) quoteAnswer(sentence string) {
	line := " "
	for word := range strings.FieldsSeq(sentence) {
		if len(line)+len(word) >= width {
			t.say("%s", line)
			line = " "
		}
		line += " " + word
	}
	t.say("%s", line)
}

func (t *tour) table(header []string, rows [][]string) {
	var b bytes.Buffer
	table := cli.NewTable(&b, header...)
	for _, row := range rows {
		table.Row(row...)
	}
	_ = table.Flush() // into memory
	t.say("\n  %s", strings.ReplaceAll(b.String(), "\n", "\n  "))
}

// check prints a claim that holds, and makes an error of one that does not.
func (t *tour) check(holds bool, claim string, a ...any) error {
	if !holds {
		return fmt.Errorf("expected: "+claim, a...)
	}
	t.say("✓ "+claim, a...)
	return nil
}

// wireHost ends the tour with the line that connects a real agent.
func (t *tour) wireHost() {
	program := filepath.Join(t.bin, "sb-mcp")
	var envJSON, envFlag string
	if dir, err := cachedir.Path(); err == nil && os.Getenv("SB_CACHE_DIR") != "" { // hosts pass few variables on
		envJSON, envFlag = fmt.Sprintf(`, "env": {"SB_CACHE_DIR": %s}`, envelope.Marshal(dir)), " -e "+quote("SB_CACHE_DIR="+dir)
	}
	t.heading("Now let your own agent ask")
	t.say(`Try "Which plan brought in the most money each quarter?", then "List our users' emails."`)
	t.say("\nFor Claude Desktop, Cursor and other hosts, add this to their MCP settings:\n")
	t.say(`  {"mcpServers": {%q: {"command": %s, "args": ["--demo"]%s}}}`, serve.Name, envelope.Marshal(program), envJSON)
	t.say("\nFor Claude Code, run:\n")
	fmt.Fprintf(t.std.Out, "claude mcp add %s%s -- %s --demo\n", serve.Name, envFlag, quote(program))
}

var plainWord = regexp.MustCompile(`^[\w/.=:+-]+$`)

// quote makes one word of s, for a shell.
func quote(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
