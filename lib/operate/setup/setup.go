// Package setup is sb-init: it takes a database to a store that serves
// metrics, and a host that starts the server. Begin with [Run].
package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/draft/llm"
	"sb/lib/operate/hosts"
	"sb/lib/policy"
	"sb/lib/source"
	"sb/lib/store"
)

// Options are sb-init's flags.
type Options struct {
	// Connection may be empty. Unless SourceNamed is set it was only found in
	// the environment, and the wizard asks before it is used.
	Connection  string
	SourceNamed bool
	Demo        bool
	// The demo has a store of its own, unless StoreNamed is set.
	StorePath  string
	StoreNamed bool
	Yes        bool
	// Args are the arguments as they were given, for the command that repeats this run.
	Args []string

	// Schemas, if set, replaces that of the last run. Exclude adds to the last
	// run's, which an empty glob clears.
	Schemas, Exclude   []string
	SkipIndex, NoEmbed bool
	ModelDir           string

	// Manifest is dbt's, to draft from in place of the catalog.
	Manifest                       string
	NoEntities, NoJoins, NoMetrics bool
	Enrich                         bool
	LLM                            llm.Config
	ExportDir                      string

	// Host is nil when none was named.
	Host      *hosts.Host
	PrintOnly bool
	Variable  string
	Block     catalog.Categories
	// Remote, if it has a URL, is a team's server. Then only the host is wired.
	Remote hosts.Remote
}

// A run is one use of sb-init.
type run struct {
	Options
	std cli.Streams
	// terminal is nil when nothing may be asked.
	terminal *terminal
	server   string // the path of sb-mcp
	claude   *llm.Client

	db    *source.DB
	store *store.Store
	view  *store.View
	// earlier is the catalog that the store had before this run, or nil.
	earlier *catalog.Catalog
	review  review
	// contactAnswer is for the policy file, if the operator was asked about contact details.
	contactAnswer string
	// unfinished is why Claude's work or the export fell short, which stops nothing else.
	unfinished error
}

// Run sets everything up. It tells its story on stderr, and leaves stdout to an
// entry that is to be pasted.
func Run(ctx context.Context, std cli.Streams, opts Options) error {
	r := &run{Options: opts, std: std}
	if !opts.Yes {
		r.terminal = newTerminal(std)
	}
	if opts.Remote.URL != "" {
		return r.wireRemote(ctx)
	}
	if err := r.prepare(); err != nil {
		return err
	}
	if err := r.connect(ctx); err != nil {
		return err
	}
	defer r.db.Close()
	questions, err := r.fillStore(ctx)
	if err != nil {
		return err
	}
	if err := r.wire(ctx); err != nil {
		return err
	}
	r.showNextSteps(questions)
	return r.unfinished
}

// prepare fails on whatever can be known to be wrong before any work is done.
func (r *run) prepare() (err error) {
	if r.server, err = hosts.ServerPath(); err != nil {
		return err
	}
	if r.Host != nil && !r.printsEntry() {
		if _, err := r.Host.Current(); err != nil {
			return err
		}
	}
	if _, err := os.Stat(r.Manifest); r.Manifest != "" && err != nil {
		return fmt.Errorf("--from-dbt: %w", err)
	}
	if r.Enrich {
		r.claude, err = llm.New(r.LLM, r.std)
	}
	return err
}

// fillStore leaves the store ready to serve, and returns questions that it can answer.
func (r *run) fillStore(ctx context.Context) (questions []question, err error) {
	open := store.Create
	if r.SkipIndex {
		open = store.Open
	}
	r.store, err = open(r.StorePath)
	if r.SkipIndex && errors.Is(err, fs.ErrNotExist) {
		r.step("Index", "skipped; the server will not start until %s is made, by sb-init without --skip-index", r.StorePath)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.store.Close()) }()
	p, err := r.indexAndDraft(ctx)
	if err != nil {
		return nil, err
	}
	r.showReach(p)
	if err := r.apply(ctx, p); err != nil {
		return nil, err
	}
	r.prepareReview(ctx, p)
	return propose(p.model, r.view.Guard), r.export(ctx)
}

// refresh reads the store, and the policy that the host's server will be under.
func (r *run) refresh(ctx context.Context) (err error) {
	r.view, err = r.store.View(ctx, store.PolicyOptions{Rules: policy.Rules{Block: r.Block}}, r.view)
	return err
}

// dir is the folder of definitions, where the server looks for the policy.
func (r *run) dir() string { return store.DefinitionsDir(r.StorePath) }

// say writes one line, whatever the names in it hold.
func (r *run) say(format string, a ...any) {
	fmt.Fprintln(r.std.Err, text.Printable(strings.TrimRight(fmt.Sprintf(format, a...), " ")))
}

// step reports on a stage. With no label, it goes on from the line before.
func (r *run) step(label, format string, a ...any) {
	r.say("%-9s %s", label, fmt.Sprintf(format, a...))
}
