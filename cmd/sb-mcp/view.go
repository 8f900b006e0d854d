package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/query"
	"sb/lib/serve"
	"sb/lib/serve/answers"
	"sb/lib/serve/envelope"
	"sb/lib/serve/tools"
	"sb/lib/serve/viewlink"
	"sb/lib/source"
)

var viewCommand = &cli.Command{
	Name:    "view",
	Args:    "LINK",
	Summary: "Print the answer behind a link, for the person at this terminal.",
	Help: `Give the flags that the server runs with. Stdin must be a terminal. The exit status
is 1 when the link has expired or the policy refuses it.`,
	Examples: []string{
		"sb-mcp view http://127.0.0.1:50731/4fQ9zKp2LmXw7TbR1cVd",
		"sb-mcp view --csv 4fQ9zKp2LmXw7TbR1cVd > customers.csv",
	},
	Setup: func(fs *flag.FlagSet) cli.Run {
		v := &viewer{flags: serve.DeclareFlags(fs, source.DefaultConnections)}
		fs.BoolVar(&v.asJSON, "json", false, "print one object a line")
		fs.BoolVar(&v.asCSV, "csv", false, "print CSV")
		fs.BoolVar(&v.allRows, "all", false, "ignore the limit and the offset that the agent gave")
		return v.run
	},
}

type viewer struct {
	flags                  *serve.Flags
	asJSON, asCSV, allRows bool
}

func (v *viewer) run(ctx context.Context, std cli.Streams, words []string) error {
	switch {
	case !cli.IsTerminal(std.In):
		return errors.New("an answer is shown only to a person, so stdin must be a terminal")
	case len(words) != 1:
		return errors.New("give one link\ntry: sb-mcp view --help")
	case v.asJSON && v.asCSV:
		return errors.New("give --json or --csv, not both")
	}
	link, err := viewlink.Parse(words[0])
	if err != nil {
		return err
	}
	opts, err := v.flags.Read(std)
	if err != nil {
		return err
	}
	s, err := serve.Open(ctx, opts)
	if err != nil {
		return err
	}
	defer s.Close()
	if !s.Indexed() {
		return &cli.ExitError{Code: 2}
	}
	answer, err := s.View(ctx, tools.Viewing{Link: link, Caller: "sb-mcp view", MaxRows: answers.MaxFileRows, AllRows: v.allRows})
	if fault, ok := errors.AsType[*envelope.Error](err); ok {
		return &cli.ExitError{Code: exitCode(fault.Kind), Err: errors.New(answers.Explain(err))}
	} else if err != nil {
		return cli.Finding(errors.New(answers.Explain(err)))
	}
	if err := v.write(std.Out, answer.Sheet); err != nil {
		return err
	}
	tellLimits(std, answer.Sheet)
	return nil
}

func (v *viewer) write(out io.Writer, sheet *query.Sheet) error {
	switch {
	case v.asJSON:
		return writeData(out, answers.JSONLines(sheet))
	case v.asCSV:
		return writeData(out, answers.CSV(sheet))
	}
	return answers.WriteTable(out, sheet)
}

// writeData gives a file or a pipe the exact bytes, and a terminal nothing that it would act on.
func writeData(out io.Writer, data []byte) error {
	if cli.IsTerminal(out) {
		var safe []byte
		for line := range strings.Lines(string(data)) {
			safe = fmt.Appendln(safe, text.Printable(strings.TrimRight(line, "\r\n")))
		}
		data = safe
	}
	_, err := out.Write(data)
	return err
}

func tellLimits(std cli.Streams, sheet *query.Sheet) {
	for _, note := range sheet.Notes {
		std.Notef("note: %s", note)
	}
	if sheet.Cut {
		std.Notef("only the first %d rows are shown\nask a narrower question for the rest", len(sheet.Rows))
	} else if sheet.Limited {
		std.Notef("the agent asked for only these rows\n--all gives the others too")
	}
}
