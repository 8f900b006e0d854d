// Package cli gives every sb binary the same manners.
//
// Data goes to stdout. Messages go to stderr, under the program's name and in
// lower case, with any hint on a line of its own. Progress shows only on a
// terminal. The exit status is 0 when all is well, 1 for a finding, 2 when the
// command could not run, and 130 after an interrupt. Flags may follow
// arguments, and each can be set by a variable: SB_STORE_PATH for --store-path.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/peterbourgon/ff/v3"

	"sb/lib/cli/text"
)

// A Command is a program or one of its subcommands.
type Command struct {
	Name string
	// Args is the synopsis of the arguments, such as "PATH...". A command
	// with none refuses any.
	Args string
	// Summary is one line; Help, if any, follows it on the command's own page.
	Summary  string
	Help     string
	Examples []string
	// Setup declares the flags and returns what runs once they are parsed. It
	// is nil for a command that only holds subcommands.
	Setup       func(fs *flag.FlagSet) Run
	Subcommands []*Command
	// ShutdownTimeout is how long the program has to tidy up after an interrupt, if the
	// usual two seconds are too few.
	ShutdownTimeout time.Duration
}

// Run does a command's work. Its context ends on an interrupt.
type Run func(ctx context.Context, std Streams, args []string) error

// Streams are a command's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	// Program is the name that messages go under.
	Program string
}

// Notef writes a message to stderr. Lines after the first are indented hints.
func (s Streams) Notef(format string, a ...any) {
	lines := strings.Split(strings.TrimRight(fmt.Sprintf(format, a...), "\n"), "\n")
	for i, line := range lines {
		lines[i] = text.Printable(line)
	}
	fmt.Fprintf(s.Err, "%s: %s\n", s.Program, strings.Join(lines, "\n  "))
}

// NeedCatalog refuses to wait for a catalog stream from a terminal. The example
// is a pipeline that would supply one.
func (s Streams) NeedCatalog(example string) error {
	if IsTerminal(s.In) {
		return errors.New("the catalog stream comes on stdin\ntry: " + example)
	}
	return nil
}

// shutdownTimeout is how long an interrupted command has to tidy up. One that waits for
// input never sees its context end.
const shutdownTimeout = 2 * time.Second

// errTerminated is why the context ends on SIGTERM. That comes from a program
// and not from a person, so the command says nothing of it.
var errTerminated = fmt.Errorf("terminated: %w", context.Canceled)

// Main runs the command on the process's arguments, and exits.
func Main(c *Command) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		cause := context.Canceled
		if <-signals == syscall.SIGTERM {
			cause = errTerminated
		}
		signal.Stop(signals) // a second interrupt kills
		cancel(cause)
		time.Sleep(max(shutdownTimeout, c.ShutdownTimeout))
		os.Exit(130)
	}()
	os.Exit(c.Execute(ctx, Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, os.Args[1:]))
}

// Execute runs the command, reports its error and returns its exit status.
func (c *Command) Execute(ctx context.Context, std Streams, args []string) int {
	std.Program = c.Name
	err := c.dispatch(ctx, std, c.Name, args)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		if !errors.Is(context.Cause(ctx), errTerminated) {
			std.Notef("interrupted")
		}
		return 130
	}
	exit, ok := errors.AsType[*ExitError](err)
	if !ok {
		exit = &ExitError{Code: 2, Err: err}
	}
	if exit.Err != nil {
		std.Notef("%v", err)
	}
	return exit.Code
}

func (c *Command) dispatch(ctx context.Context, std Streams, path string, args []string) error {
	fs := flag.NewFlagSet(path, flag.ContinueOnError)
	fs.SetOutput(io.Discard)
	var run Run
	if c.Setup != nil {
		run = c.Setup(fs)
	}
	if sub, rest := c.subcommand(args); sub != nil {
		return sub.dispatch(ctx, std, path+" "+sub.Name, rest)
	}
	if slices.Equal(args, []string{"--version"}) || slices.Equal(args, []string{"-V"}) {
		_, err := fmt.Fprintln(std.Out, std.Program, Version())
		return err
	}
	args, err := parse(fs, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return c.writeHelp(std.Out, path, fs)
	case err != nil:
	case len(args) > 0 && c.Args == "" && len(c.Subcommands) > 0 && !strings.ContainsAny(args[0], ":="):
		err = fmt.Errorf("unknown command %q", args[0])
	case len(args) > 0 && c.Args == "" && len(c.Subcommands) > 0:
		err = errors.New("unknown command") // it may be a connection string
	case len(args) > 0 && c.Args == "":
		err = errors.New("this command takes flags only, and no arguments") // which may hold a password
	case run == nil:
		err = errors.New("name a command")
	default:
		return run(ctx, std, args)
	}
	return fmt.Errorf("%w\ntry: %s --help", err, path)
}

// subcommand finds the subcommand that args name, and the arguments left for
// it. Flags may come before its name.
func (c *Command) subcommand(args []string) (*Command, []string) {
	for i, arg := range args {
		for _, sub := range c.Subcommands {
			if arg == sub.Name && sub.takesFlags(args[:i]) {
				return sub, slices.Delete(slices.Clone(args), i, i+1)
			}
		}
	}
	return nil, nil
}

func (c *Command) takesFlags(args []string) bool {
	fs := flag.NewFlagSet(c.Name, flag.ContinueOnError)
	fs.SetOutput(io.Discard)
	if c.Setup != nil {
		c.Setup(fs)
	}
	return fs.Parse(args) == nil && fs.NArg() == 0
}

// parse reads flags wherever they stand, then fills the unset ones from the
// environment. It returns the other arguments.
func parse(fs *flag.FlagSet, args []string) ([]string, error) {
	var positional []string
	for len(args) > 0 {
		if err := fs.Parse(args); err != nil {
			if errors.Is(err, flag.ErrHelp) {
				return nil, err
			}
			return nil, errors.New(flagErrorWording.Replace(err.Error()))
		}
		rest := fs.Args()
		if used := len(args) - len(rest); len(rest) == 0 || used > 0 && args[used-1] == "--" {
			positional = append(positional, rest...)
			break
		}
		positional, args = append(positional, rest[0]), rest[1:]
	}
	return positional, ff.Parse(fs, nil, ff.WithEnvVarPrefix("SB"))
}

var flagErrorWording = strings.NewReplacer("flag provided but not defined: -", "unknown flag --", "argument: -", "argument: --", "flag -", "flag --")
