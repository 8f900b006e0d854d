package setup

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"sb/lib/cli/text"
	"sb/lib/operate/hosts"
	"sb/lib/serve/envelope"
)

func (r *run) printsEntry() bool { return r.PrintOnly || r.Host.Name == hosts.Manual }

func (r *run) chooseHost(ctx context.Context) (err error) {
	switch {
	case r.Host != nil:
	case r.terminal != nil && !r.PrintOnly:
		r.Host, err = r.askHost(ctx)
	default:
		r.Host, err = hosts.Lookup(hosts.Manual)
	}
	return err
}

// wire writes the file of a host that was named or chosen, and of no other.
func (r *run) wire(ctx context.Context) error {
	if err := r.chooseHost(ctx); err != nil {
		return err
	}
	entry, err := hosts.NewEntry(r.server, hosts.Server{
		StorePath: r.StorePath, Demo: r.Demo, Variable: r.Variable, Connection: r.Connection, Block: r.Block, ModelDir: r.ModelDir,
	})
	if err != nil {
		return err
	}
	return r.placeEntry(ctx, entry)
}

func (r *run) placeEntry(ctx context.Context, entry hosts.Entry) error {
	if r.printsEntry() {
		return r.printEntry(entry)
	}
	if err := r.mayReplace(ctx, entry); err != nil {
		return err
	}
	return r.writeEntry(entry)
}

func (r *run) askHost(ctx context.Context) (*hosts.Host, error) {
	all, err := hosts.All()
	if err != nil {
		return nil, err
	}
	r.say("")
	r.say("Which host should use the server?")
	for i, h := range all {
		note := ""
		if h.Installed() {
			note = "found here"
		} else if h.Name == hosts.Manual {
			note = "print the entry, and change no file"
		}
		r.say("  %d %-15s %s", i+1, h.Name, note)
	}
	for {
		answer, err := r.terminal.read(ctx, "Host [manual]: ", false)
		if err != nil {
			return nil, err
		}
		for i, h := range all {
			if answer == strconv.Itoa(i+1) || strings.EqualFold(answer, h.Name) || answer == "" && h.Name == hosts.Manual {
				r.say("")
				return h, nil
			}
		}
	}
}

func (r *run) printEntry(entry hosts.Entry) error {
	snippet, withheld, err := r.Host.Snippet(entry)
	if err != nil {
		return err
	}
	r.step("Host", "add this entry to %s", cmp.Or(r.Host.Path, "your host's MCP settings"))
	if _, err := io.WriteString(r.std.Out, snippet); err != nil {
		return err
	}
	if withheld != nil {
		r.step("", "no password is printed: fill in %s yourself,", strings.Join(withheld, " and "))
		r.step("", "in a file that only you can read and that is never committed")
	}
	return nil
}

// mayReplace makes sure that no other store or server is taken from a host by accident.
func (r *run) mayReplace(ctx context.Context, entry hosts.Entry) error {
	old, err := r.Host.Current()
	if err != nil || old == nil || r.Yes {
		return err
	}
	served, _ := old.Flag("store-path")
	if old.URL == entry.URL && (entry.URL != "" || hosts.SameFile(served, r.StorePath)) {
		return nil
	}
	r.step("Host", "%s already serves %s", r.Host.Title, cmp.Or(old.URL, served, "another store"))
	if r.terminal != nil {
		if yes, err := r.terminal.confirm(ctx, "Serve this one in its place?", true); yes || err != nil {
			return err
		}
	}
	err = fmt.Errorf("%s was left as it is\nreplace its entry with --yes, or get one to add under another name with --print-only", r.Host.Path)
	if entry.URL == "" {
		return fmt.Errorf("the store is ready, but %w", err)
	}
	return err
}

func (r *run) writeEntry(entry hosts.Entry) error {
	installed := r.Host.Installed()
	result, err := r.Host.Wire(entry)
	if err != nil {
		return err
	}
	if result.Changed {
		r.step("Host", "wired %s, in %s", r.Host.Title, r.Host.Path)
	} else {
		r.step("Host", "%s is already wired, in %s", r.Host.Title, r.Host.Path)
	}
	if result.Backup != "" {
		r.step("", "the earlier file is %s", result.Backup)
	}
	if result.Secret {
		r.step("", "the entry holds the password, so keep that file to yourself")
	}
	if result.SecretLeft {
		r.step("", "that copy still holds the old entry's password, so delete it once this works")
	}
	if !installed {
		r.step("", "there was no sign of %s here, so its file is new", r.Host.Title)
	}
	project, err := os.Getwd()
	wirings, _ := r.Host.Find(project) // a project's broken file is for sb-doctor to report
	for _, w := range wirings {
		if w.Overrides {
			r.step("", "in this folder another %s entry, in %s, takes its place: delete that one", hosts.ServerName, w.Path)
		}
	}
	return err
}

func (r *run) showNextSteps(questions []question) {
	r.say("")
	if len(questions) == 0 {
		r.say("There is nothing to ask about yet. Define some entities in %s, then run sb-store apply.", r.dir())
	} else {
		r.say("%s, then ask:", r.Host.Reload)
	}
	for i, q := range questions {
		r.say("  %d. %s", i+1, q.text)
		r.say("     query %s", envelope.Marshal(q.call))
	}
	r.showReview()
	check := "sb-doctor --verify"
	if r.Demo {
		check += " --demo"
	}
	if r.StoreNamed {
		check += " --store-path " + text.ShellWord(r.StorePath)
	}
	r.say("")
	r.say("To check it all at any time: %s", check)
}
