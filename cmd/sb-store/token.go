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
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy/identity"
	"sb/lib/store"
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
		return withTokens(fs, audit.Location.Open, func(ctx context.Context, std cli.Streams, log tokenLog, args []string) error {
			if len(args) != 1 || *role == "" {
				return errors.New("give one name and a role\ntry: sb-store token add reports --role finance")
			}
			if err := checkRole(ctx, log.storePath, *role, claims); err != nil {
				return err
			}
			secret, err := log.AddToken(ctx, audit.Token{Name: args[0], Role: *role, Claims: claims})
			if err != nil {
				return err
			}
			log.noteChange(std, "added", args[0])
			_, err = fmt.Fprintln(std.Out, secret)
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
		return withTokens(fs, audit.Location.OpenReadOnly, func(ctx context.Context, std cli.Streams, log tokenLog, _ []string) error {
			tokens, err := log.Tokens(ctx)
			switch {
			case err != nil:
				return err
			case *asJSON:
				return cli.WriteJSONLines(std.Out, tokens)
			case len(tokens) == 0:
				std.Notef("there are no tokens in %s", log.place())
				return nil
			}
			std.Notef("the tokens in %s", log.place())
			return writeTokens(std.Out, tokens)
		})
	},
}

var tokenRevokeCommand = &cli.Command{
	Name:     "revoke",
	Args:     "NAME",
	Summary:  "Revoke a token. Every server refuses it from then on.",
	Examples: []string{"sb-store token revoke reports"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		return withTokens(fs, audit.Location.Open, func(ctx context.Context, std cli.Streams, log tokenLog, args []string) error {
			if len(args) != 1 {
				return errors.New("give the name of one token\nsee: sb-store token list")
			}
			if err := log.revoke(ctx, std, args[0]); err != nil || !log.at.InPostgres() {
				return err
			}
			return revokeInStore(ctx, std, log.storePath, args[0])
		})
	},
}

// checkRole refuses a token that no server would answer, and one with a claim that would keep it from no row.
func checkRole(ctx context.Context, storePath, name string, claims identity.Claims) error {
	snapshot, err := store.Read(ctx, storePath)
	if err != nil {
		return fmt.Errorf("a token's role is checked against the store: %w", err)
	}
	role, err := identity.FindRole(snapshot.Definitions.Policy, name)
	if err != nil {
		return err
	}
	if role.Rows != nil {
		m := model.New(snapshot.Catalog, snapshot.Definitions).ForRole(role)
		if err := m.CheckClaims(func(key string) []string { return claims[key] }); err != nil {
			return fmt.Errorf("%w\ngive it as --claim KEY=VALUE", err)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(claims)) {
		if !slices.ContainsFunc(role.Rows, func(rule semantic.RowRule) bool { return rule.Claim == key }) {
			return fmt.Errorf("the role %s has no rule under rows for the claim %q, which would keep the token from nothing", name, key)
		}
	}
	return nil
}

// revokeInStore ends a token that was left in the store when the log moved, which a server that has not moved still takes.
func revokeInStore(ctx context.Context, std cli.Streams, storePath, name string) error {
	log, err := audit.InStore.OpenReadOnly(ctx, storePath)
	if err != nil {
		return nil //nolint:nilerr // there need be no store on this machine
	}
	tokens, err := log.Tokens(ctx)
	isLive := func(t audit.Token) bool { return t.Name == name && t.RevokedAt.Value == "" }
	if err := errors.Join(err, log.Close()); err != nil || !slices.ContainsFunc(tokens, isLive) {
		return err
	}
	if log, err = audit.InStore.Open(ctx, storePath); err != nil {
		return err
	}
	return errors.Join(tokenLog{log, audit.InStore, storePath}.revoke(ctx, std, name), log.Close())
}

// A tokenLog is an open log, and where it is.
type tokenLog struct {
	*audit.Log
	at        audit.Location
	storePath string
}

func (l tokenLog) place() string { return l.at.Describe(l.storePath) }

func (l tokenLog) revoke(ctx context.Context, std cli.Streams, name string) error {
	if err := l.RevokeToken(ctx, name); err != nil {
		return fmt.Errorf("in %s: %w", l.place(), err)
	}
	l.noteChange(std, "revoked", name)
	return nil
}

// noteChange says where a token was changed, to the operator and to later commands.
func (l tokenLog) noteChange(std cli.Streams, verb, name string) {
	std.Notef("%s the token %s in %s", verb, name, l.place())
	if err := l.at.MarkMoved(l.storePath); err != nil {
		std.Notef("%v", err)
	}
}

// withTokens declares where the log is, and returns a command that runs with it open.
func withTokens(fs *flag.FlagSet, open func(audit.Location, context.Context, string) (*audit.Log, error),
	run func(context.Context, cli.Streams, tokenLog, []string) error,
) cli.Run {
	storePath := cli.StorePath(fs)
	var at audit.Location
	at.DeclareFlag(fs)
	return func(ctx context.Context, std cli.Streams, args []string) error {
		log, err := open(at, ctx, *storePath)
		if err != nil {
			return err
		}
		return errors.Join(run(ctx, std, tokenLog{log, at, *storePath}, args), log.Close())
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
