// Demo indexes the demo's database with the built binaries, plays an agent's
// first six steps against sb-mcp, and checks each of them.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sb/lib/cli"
	"sb/lib/cli/cachedir"
	"sb/lib/cli/sibling"
	"sb/lib/operate/demo"
	"sb/lib/source"
	"sb/lib/store"
)

func main() { cli.Main(command) }

var command = &cli.Command{
	Name:    "demo",
	Summary: "Play an agent's first six steps on the demo's database.",
	Help:    "The exit status is 1 if a step does not go as it should.",
	Setup: func(fs *flag.FlagSet) cli.Run {
		bin := fs.String("bin", "bin", "the `folder` with sb's binaries")
		return func(ctx context.Context, std cli.Streams, _ []string) error {
			t := &tour{ctx: ctx, std: std}
			if err := t.prepare(*bin); err != nil {
				return source.Explain(err)
			}
			defer t.db.Close()
			return t.play()
		}
	},
}

// A tour is one run of the demo.
type tour struct {
	ctx context.Context
	std cli.Streams

	bin, store, definitions string
	// url is what the binaries connect with, under the name application. The
	// tour checks their answers through db.
	url, application string
	db               *source.DB
	session          *mcp.ClientSession
}

// prepare starts Postgres and fills the store.
func (t *tour) prepare(bin string) (err error) {
	if t.bin, err = filepath.Abs(bin); err != nil {
		return err
	}
	if _, err := exec.LookPath(t.command("sb-mcp").Path); err != nil {
		return fmt.Errorf("%w\ntry: make build", err)
	}
	if t.store, err = cachedir.DemoStore(); err != nil {
		return err
	}
	t.definitions = store.DefinitionsDir(t.store)
	if err := demo.WriteDefinitions(t.definitions); err != nil {
		return err
	}

	t.heading("Start a private Postgres with a small SaaS company in it, and index that")
	url, err := demo.Start(t.ctx)
	if err != nil {
		return err
	}
	t.application = fmt.Sprint("sb-demo-", os.Getpid())
	t.url = url + "&application_name=" + t.application
	t.say("$ sb-introspect | sb-tag | sb-embed | sb-store")
	if err := t.pipe([]string{"sb-introspect"}, []string{"sb-tag"}, []string{"sb-embed"}, []string{"sb-store"}); err != nil {
		return err
	}
	t.say("$ sb-store apply %s", quote(t.definitions))
	if err := t.pipe([]string{"sb-store", "apply", t.definitions}); err != nil {
		return err
	}
	t.db, err = source.Open(url)
	return err
}

func (t *tour) env() []string { return []string{"DATABASE_URL=" + t.url, "SB_STORE_PATH=" + t.store} }

func (t *tour) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.ctx, filepath.Join(t.bin, name), args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), t.env()...), t.std.Err
	return cmd
}

// pipe runs a pipeline on the demo's database and store.
func (t *tour) pipe(commands ...[]string) error {
	var stages []sibling.Stage
	for _, args := range commands {
		stages = append(stages, sibling.Stage{Args: args, Env: t.env()})
	}
	return sibling.Runner{Dir: t.bin, Stderr: t.std.Err}.Pipe(t.ctx, nil, stages...)
}

func (t *tour) play() (err error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "demo", Version: cli.Version()}, nil)
	if t.session, err = client.Connect(t.ctx, &mcp.CommandTransport{Command: t.command("sb-mcp")}, nil); err != nil {
		return fmt.Errorf("start sb-mcp: %w", err)
	}
	defer t.session.Close()
	for i, step := range steps {
		t.heading("%d. %s", i+1, step.title)
		if err := step.play(t); err != nil {
			return &cli.ExitError{Code: 1, Err: fmt.Errorf(
				"step %d does not hold: %w\nif you have edited the demo's definitions, delete %s* to start afresh", i+1, err, t.definitions)}
		}
	}
	t.wireHost()
	return nil
}
