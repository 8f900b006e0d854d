package schemabrain

import (
	"errors"
	"flag"

	"sb/lib/cli"
)

// StoreFlags declares the flag that sb-store takes from SchemaBrain's command lines.
func StoreFlags(fs *flag.FlagSet) {
	fs.String("url-env", "", "ignored: SchemaBrain's command lines name a `variable` here, but sb-store never connects")
}

// ServeFlags declares the flags that sb-mcp takes from `schemabrain serve`. Call
// check once they are parsed.
func ServeFlags(fs *flag.FlagSet) (check func(cli.Streams) error) {
	events := fs.String("events-path", "", "has no effect, as there is no events `file`: use sb-audit tail")
	fs.Bool("no-events", false, "has no effect")
	noAudit := fs.Bool("no-audit", false, "is refused: every call is logged")
	return func(std cli.Streams) error {
		if *events != "" {
			std.Notef("--events-path has no effect\ntry: sb-audit tail")
		}
		if *noAudit {
			return errors.New("--no-audit is refused: no answer leaves without a row in the audit log")
		}
		return nil
	}
}

var ignoredInitFlags = []struct{ name, usage string }{
	{"enable-sonnet", "has no effect: one model does all the work, and --model names it"},
	{"skip-llm-confirm", "has no effect: a model is asked only with --enrich, and then with no question"},
}

// InitFlags declares the flags that sb-init takes from `schemabrain init`. Call
// apply once they are parsed: it lowers maxCost to any budget that they give.
func InitFlags(fs *flag.FlagSet, maxCost *float64) (apply func(cli.Streams)) {
	for _, f := range ignoredInitFlags {
		fs.Bool(f.name, false, f.usage)
	}
	budgets := map[string]*float64{}
	for _, name := range []string{"entities-max-cost-usd", "metrics-max-cost-usd"} {
		budgets[name] = fs.Float64(name, 0, "lowers --max-cost, the one budget, to this many `dollars`")
	}
	return func(std cli.Streams) {
		for _, f := range ignoredInitFlags {
			if cli.Given(fs, f.name) {
				std.Notef("--%s %s", f.name, f.usage)
			}
		}
		for name, budget := range budgets {
			if cli.Given(fs, name) {
				*maxCost = min(*maxCost, *budget)
			}
		}
	}
}
