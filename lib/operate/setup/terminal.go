package setup

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"sb/lib/cli"
)

// A terminal asks questions of the person at it.
type terminal struct {
	fd     int
	editor *term.Terminal
}

// newTerminal returns nil unless someone can both see a question and answer it.
func newTerminal(std cli.Streams) *terminal {
	if !cli.IsTerminal(std.In) || !cli.IsTerminal(std.Err) {
		return nil
	}
	t := &terminal{fd: int(std.In.(*os.File).Fd()), editor: term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{std.In, std.Err}, "")}
	if width, height, err := term.GetSize(int(std.Err.(*os.File).Fd())); err == nil && width > 0 {
		_ = t.editor.SetSize(width, height) // it has nothing to repaint yet
	}
	return t
}

// errInterrupted is for Ctrl-C and Ctrl-D, which send no signal during a question.
var errInterrupted = &cli.ExitError{Code: 130, Err: errors.New("interrupted")}

func (t *terminal) read(ctx context.Context, prompt string, hidden bool) (answer string, err error) {
	state, err := term.MakeRaw(t.fd)
	if err != nil {
		return "", err
	}
	restore := func() { _ = term.Restore(t.fd, state) } // it fails only once the terminal is gone
	defer restore()
	defer context.AfterFunc(ctx, restore)()
	if hidden {
		answer, err = t.editor.ReadPassword(prompt)
	} else {
		t.editor.SetPrompt(prompt)
		answer, err = t.editor.ReadLine()
	}
	if errors.Is(err, io.EOF) {
		t.editor.SetPrompt("")
		_, _ = t.editor.Write([]byte("\n"))
		return "", errInterrupted
	}
	return strings.TrimSpace(answer), err
}

// confirm asks until it gets yes or no. Enter gives the usual answer.
func (t *terminal) confirm(ctx context.Context, question string, usual bool) (bool, error) {
	choices := " [y/N] "
	if usual {
		choices = " [Y/n] "
	}
	for {
		answer, err := t.read(ctx, question+choices, false)
		if err != nil {
			return false, err
		}
		switch strings.ToLower(answer) {
		case "":
			return usual, nil
		case "y", "yes":
			return true, nil
		case "n", "no":
			return false, nil
		}
	}
}
