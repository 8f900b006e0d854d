package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"
)

// execute runs a program whose subcommand prints its flag and arguments, and returns err.
func execute(ctx context.Context, err error, line string) string {
	program := &Command{Name: "sb", Subcommands: []*Command{{
		Name: "show", Args: "WORD...", Summary: "Shows words",
		Setup: func(fs *flag.FlagSet) Run {
			path := StorePath(fs)
			return func(_ context.Context, std Streams, args []string) error {
				fmt.Fprint(std.Out, *path, args)
				return err
			}
		},
	}, {Name: "bare", Setup: func(*flag.FlagSet) Run { return nil }}}}
	var out, messages strings.Builder
	code := program.Execute(ctx, Streams{Out: &out, Err: &messages}, strings.Fields(line))
	return fmt.Sprintf("%d|%s|%s", code, &out, &messages)
}

func TestCommandLines(t *testing.T) {
	t.Setenv("SB_STORE_PATH", "env")
	for line, want := range map[string]string{
		"show a":                         "0|env[a]|",
		"show a --store-path x b":        "0|x[a b]|",
		"--store-path show show a":       "0|show[a]|",
		"--store-path=x show a":          "0|x[a]|",
		"show a -- --store-path x":       "0|env[a --store-path x]|",
		"show --nope":                    "2||sb: unknown flag --nope\n  try: sb show --help\n",
		"show --store-path":              "2||sb: flag needs an argument: --store-path\n  try: sb show --help\n",
		"":                               "2||sb: name a command\n  try: sb --help\n",
		"shw":                            "2||sb: unknown command \"shw\"\n  try: sb --help\n",
		"postgres://u:secret@host/db":    "2||sb: unknown command\n  try: sb --help\n",
		"bare postgres://u:secret@host/": "2||sb: this command takes flags only, and no arguments\n  try: sb bare --help\n",
		"--version":                      "0|sb " + Version() + "\n|",
	} {
		if got := execute(t.Context(), nil, line); got != want {
			t.Errorf("%s:\n got %q\nwant %q", line, got, want)
		}
	}
	if got := execute(t.Context(), nil, "show -h"); !strings.HasPrefix(got, "0|Shows words\n") || !strings.Contains(got, "--store-path file") {
		t.Errorf("the help is %s", got)
	}
}

func TestErrorsSetTheExitStatus(t *testing.T) {
	for want, err := range map[string]error{
		"2|x[]|sb: a\\x1b\n  hint\n": errors.New("a\x1b\nhint"),
		"1|x[]|sb: read: drift\n":    fmt.Errorf("read: %w", Finding(errors.New("drift"))),
		"1|x[]|":                     ErrFound,
	} {
		if got := execute(t.Context(), err, "show --store-path x"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := execute(ctx, ctx.Err(), "show --store-path x"); got != "130|x[]|sb: interrupted\n" {
		t.Errorf("got %q", got)
	}
}

func TestAPasswordOnTheCommandLineIsRefusedAndNotRepeated(t *testing.T) {
	for _, conn := range []string{"postgres://u:secret@h/d", "postgres://u:se/c@ret@h", "postgres://me@corp:secret@h/d", "host=h PASSWORD = secret", "postgres://h/d?password=secret"} {
		_, asVariable := URLEnv(conn).Read()
		for _, err := range []error{NoPassword("--url", conn), asVariable} {
			if err == nil || strings.Contains(err.Error(), "secret") {
				t.Errorf("%s: %v", conn, err)
			}
		}
	}
	for _, conn := range []string{"postgres://u@h:5432/d", "postgres://h:5432/d", "host=h passfile=x"} {
		if err := NoPassword("--url", conn); err != nil {
			t.Errorf("%s: %v", conn, err)
		}
	}
}

func TestTableCellsStayText(t *testing.T) {
	var out strings.Builder
	table := NewTable(&out, "A", "B")
	table.Row("x\ty", "\x1b\n")
	if err := table.Flush(); err != nil || out.String() != "A     B\nx\\ty  \\x1b\\n\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}
