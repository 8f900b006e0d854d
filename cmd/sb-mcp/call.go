package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"

	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/policy/identity"
	"sb/lib/serve"
	"sb/lib/serve/args"
	"sb/lib/serve/envelope"
	"sb/lib/serve/tools"
	"sb/lib/source"
)

var callCommand = &cli.Command{
	Name:    "call",
	Args:    "TOOL [JSON]",
	Summary: "Make one audited call, and print its envelope.",
	Help: `JSON holds the arguments; - reads them from stdin. The exit status is 1 when the
call is refused or wrong, and 2 when it could not be answered.`,
	Examples: []string{
		"sb-mcp call list_metrics",
		`sb-mcp call --demo get_metric '{"name":"total_revenue","time_grain":"month"}'`,
		"sb-mcp call --role customer --claim workspace_id=7 list_entities",
	},
	Setup: func(fs *flag.FlagSet) cli.Run {
		flags := serve.DeclareFlags(fs, source.DefaultConnections)
		var caller identity.Flags
		caller.Declare(fs)
		return func(ctx context.Context, std cli.Streams, words []string) error {
			req, err := readRequest(std.In, words)
			if err != nil {
				return err
			}
			opts, err := flags.Read(std)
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
			if ctx, err = actAs(ctx, s, &caller); err != nil {
				return err
			}
			return report(std.Out, s.Call(ctx, req))
		}
	},
}

// actAs returns the context of the caller that the flags describe, if they do.
func actAs(ctx context.Context, s *serve.Server, caller *identity.Flags) (context.Context, error) {
	policy, err := s.AppliedPolicy(ctx)
	if err != nil {
		return nil, err
	}
	id, _, err := caller.Read(policy)
	return identity.NewContext(ctx, id), err
}

func readRequest(in io.Reader, words []string) (req tools.Request, err error) {
	if len(words) == 0 || len(words) > 2 {
		return req, errors.New("name a tool, then give its arguments as one JSON object\ntry: sb-mcp call list_metrics")
	}
	req = tools.Request{Tool: words[0], Caller: "sb-mcp call"}
	switch {
	case len(words) == 1:
	case words[1] == "-":
		req.Arguments, err = io.ReadAll(io.LimitReader(text.NewReader(in), args.MaxBytes+1))
	default:
		req.Arguments = []byte(words[1])
	}
	return req, err
}

func report(out io.Writer, reply tools.Reply) error {
	if _, err := fmt.Fprintf(out, "%s\n", reply.JSON); err != nil {
		return err
	}
	if reply.Kind == "" {
		return nil
	}
	return &cli.ExitError{Code: exitCode(reply.Kind)}
}

// exitCode tells a call that could not be answered from one that is refused or wrong.
func exitCode(kind envelope.Kind) int {
	switch kind {
	case envelope.AuditUnavailable, envelope.SourceUnavailable, envelope.MissingCredential, envelope.PermissionDenied,
		envelope.QueryTimeout, envelope.IndexNotReady, envelope.InternalError:
		return 2
	}
	return 1
}
