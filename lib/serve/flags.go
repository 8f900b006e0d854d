package serve

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"time"

	"sb/lib/cli"
	"sb/lib/cli/cachedir"
	"sb/lib/schemabrain"
)

// Flags say what to serve, whether over stdio, over HTTP or for a single call.
type Flags struct {
	Options
	set               *flag.FlagSet
	storePath         *string
	source            cli.Source
	timeoutMS, costMS int
	checkOldFlags     func(cli.Streams) error
}

// maxConnections is far more than Postgres has use for.
const maxConnections = 1000

// DeclareFlags declares them all, with a default for the number of connections.
func DeclareFlags(fs *flag.FlagSet, connections int) *Flags {
	f := &Flags{set: fs, storePath: cli.StorePath(fs), source: cli.SourceFlags(fs), checkOldFlags: schemabrain.ServeFlags(fs)}
	f.DeclareFlags(fs)
	f.Audit.DeclareFlag(fs)
	cli.ExpectDatabaseFlag(fs, &f.ExpectedDatabase)
	fs.IntVar(&f.timeoutMS, "statement-timeout-ms", 30_000, "the time limit of a query in `milliseconds`; 0 for none")
	fs.IntVar(&f.costMS, "max-cost-ms", 0, "refuse a query that is estimated to take more `milliseconds`; 0 refuses none (default: the time limit)")
	fs.IntVar(&f.Connections, "max-connections", connections, "the most `connections` to the database; further queries wait in a queue")
	fs.IntVar(&f.MaxRows, "max-rows-per-result", 10_000, "the most `rows` in an answer; 0 leaves it to the call")
	fs.StringVar(&f.ModelDir, "model-dir", "", "a `folder` with the search model, in place of the downloaded one")
	fs.BoolVar(&f.Index, "index", false, "index the database, and apply schemabrain/ beside the store, while serving")
	fs.Var((*cli.List)(&f.Schemas), "schema", "index only the schemas that match this `glob` (may be repeated)")
	fs.Var((*cli.List)(&f.Exclude), "exclude", "leave the tables that match this `glob` out of this and later indexes (may be repeated)")
	fs.BoolVar(&f.Demo, "demo", false, "start the demo's database and serve that")
	return f
}

// Read checks the parsed flags, and returns what they say.
func (f *Flags) Read(std cli.Streams) (Options, error) {
	if err := f.checkOldFlags(std); err != nil {
		return Options{}, err
	}
	opts := f.Options
	opts.StorePath, opts.Timeout, opts.Logf = *f.storePath, time.Duration(f.timeoutMS)*time.Millisecond, std.Notef
	opts.MaxCost = opts.Timeout
	if cli.Given(f.set, "max-cost-ms") {
		opts.MaxCost = time.Duration(f.costMS) * time.Millisecond
	}
	opts.Programs.Stderr = std.Err
	badPolicy := f.CheckFlags()
	var err error
	switch {
	case f.timeoutMS < 0 || f.timeoutMS > math.MaxInt32:
		err = errors.New("--statement-timeout-ms is from 0 to 2147483647")
	case f.costMS < 0 || f.costMS > math.MaxInt32:
		err = errors.New("--max-cost-ms is from 0 to 2147483647")
	case f.Connections < 1 || f.Connections > maxConnections:
		err = fmt.Errorf("--max-connections is from 1 to %d", maxConnections)
	case f.MaxRows < 0:
		err = errors.New("--max-rows-per-result cannot be negative")
	case (f.Schemas != nil || f.Exclude != nil) && !f.Index:
		err = errors.New("--schema and --exclude need --index, since they take effect only while indexing")
	case f.Demo && f.source.Named():
		err = errors.New("--demo has a database of its own, so it takes no --source or --url-env")
	case badPolicy != nil:
		err = badPolicy
	case f.Demo && !cli.Given(f.set, "store-path"):
		opts.StorePath, err = cachedir.DemoStore()
	case !f.Demo:
		opts.Connection, err = f.connection()
	}
	return opts, err
}

func (f *Flags) connection() (string, error) {
	conn, err := f.source.Read()
	if !f.Index && !f.source.Named() {
		return conn, nil // the store can still be searched and described
	}
	return conn, err
}
