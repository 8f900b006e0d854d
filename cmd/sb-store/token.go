package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"sb/lib/audit"
	"sb/lib/cli"
	"sb/lib/policy/identity"
)

var tokenCommand = &cli.Command{
	Name:    "token",
	Summary: "Issue, list and revoke the bearer tokens of sb-mcp --listen.",
	Help:    "Tokens are kept where the audit log is, and only as hashes.",
	Examples: []string{
		"sb-store token add reports --role finance",
		"sb-store token list",
		"sb-store token revoke reports",
	},
	Subcommands: []*cli.Command{tokenAddCommand, tokenListCommand, tokenRevokeCommand},
}

var tokenAddCommand = &cli.Command{
	Name:     "add",
	Args:     "NAME",
	Summary:  "Issue a token, and print it this once.",
	Examples: []string{"sb-store token add reports --role finance", "sb-store token add acme --role customer --claim workspace_id=7"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		role := fs.String("role", "", "the `role` of the policy that the token has")
		claims := identity.Claims{}
		fs.Var(&claims, "claim", "a claim of the token, as `KEY=VALUE` (may be repeated)")
		return withTokens(fs, audit.Location.Open, func(ctx context.Context, std cli.Streams, log *audit.Log, args []string) error {
			if len(args) != 1 || *role == "" {
				return errors.New("give one name and a role\ntry: sb-store token add reports --role finance")
			}
			secret, err := log.AddToken(ctx, audit.Token{Name: args[0], Role: *role, Claims: claims})
			if err == nil {
				_, err = fmt.Fprintln(std.Out, secret)
			}
			return err
		})
	},
}

var tokenListCommand = &cli.Command{
	Name:     "list",
	Summary:  "Show every token that was issued, without its secret.",
	Examples: []string{"sb-store token list"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		asJSON := jsonFlag(fs)
		return withTokens(fs, audit.Location.OpenReadOnly, func(ctx context.Context, std cli.Streams, log *audit.Log, _ []string) error {
			tokens, err := log.Tokens(ctx)
			switch {
			case err != nil:
				return err
			case *asJSON:
				return cli.WriteJSONLines(std.Out, tokens)
			case len(tokens) == 0:
				std.Notef("there are no tokens")
				return nil
			}
			return writeTokens(std.Out, tokens)
		})
	},
}

var tokenRevokeCommand = &cli.Command{
	Name:     "revoke",
	Args:     "NAME",
	Summary:  "End a token. No server takes it once this has returned.",
	Examples: []string{"sb-store token revoke reports"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		return withTokens(fs, audit.Location.Open, func(ctx context.Context, _ cli.Streams, log *audit.Log, args []string) error {
			if len(args) != 1 {
				return errors.New("give the name of one token\nsee: sb-store token list")
			}
			return log.RevokeToken(ctx, args[0])
		})
	},
}

// withTokens declares where the log is, and returns a command that runs with it open.
func withTokens(fs *flag.FlagSet, open func(audit.Location, context.Context, string) (*audit.Log, error),
	run func(context.Context, cli.Streams, *audit.Log, []string) error,
) cli.Run {
	storePath := cli.StorePath(fs)
	var at audit.Location
	at.DeclareFlag(fs)
	return func(ctx context.Context, std cli.Streams, args []string) error {
		log, err := open(at, ctx, *storePath)
		if err != nil {
			return err
		}
		return errors.Join(run(ctx, std, log, args), log.Close())
	}
}

func writeTokens(out io.Writer, tokens []audit.Token) error {
	table := cli.NewTable(out, "name", "role", "created_at", "created_by", "revoked_at", "claims")
	for _, t := range tokens {
		var claims []string
		for _, key := range slices.Sorted(maps.Keys(t.Claims)) {
			for _, value := range t.Claims[key] {
				claims = append(claims, key+"="+value)
			}
		}
		table.Row(t.Name, t.Role, audit.ToSeconds(t.CreatedAt), t.CreatedBy, audit.ToSeconds(t.RevokedAt.Value), strings.Join(claims, " "))
	}
	return table.Flush()
}
