package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"sb/lib/operate/hosts"
	"sb/lib/schemabrain"
)

// wirings returns the entries of the hosts that are to be checked, and the
// faults of the files that could not be read.
func (e *checkup) wirings() (found []wiring, faults []error) {
	all, errHosts := hosts.All()
	project, errProject := os.Getwd()
	if errHosts != nil || errProject != nil { // with no home, as in a container, no host is wired
		return nil, nil
	}
	if e.Host != nil {
		all = []*hosts.Host{e.Host}
	}
	for _, h := range all {
		wirings, err := h.Find(project)
		if err != nil {
			faults = append(faults, err)
		}
		for _, w := range wirings {
			found = append(found, wiring{w, h, project})
		}
	}
	return found, faults
}

// onlyRemote reports whether this machine only uses a team's server, and so
// has no store, database or model to check.
func (e *checkup) onlyRemote() bool {
	if _, err := os.Stat(e.StorePath); e.StoreNamed || !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	found, _ := e.wirings()
	return len(found) > 0 && !slices.ContainsFunc(found, func(w wiring) bool { return w.URL == "" })
}

func (e *checkup) checkHosts(ctx context.Context) {
	const name = "host_config_present"
	if e.Host != nil && e.Host.Name == hosts.Manual {
		return
	}
	before := len(e.Checks)
	found, faults := e.wirings()
	for _, err := range faults {
		e.fault(name, Fail, err, "")
	}
	for _, w := range found {
		e.pass(name, "%s is wired in %s", w.host.Title, w.Path)
		if w.URL != "" {
			e.checkRemote(ctx, w)
		} else {
			e.checkWiring(w)
		}
	}
	switch {
	case len(e.Checks) > before:
	case e.Host != nil:
		e.add(name, Fail, e.Host.Title+" is not wired", "run sb-init --host "+e.Host.Name)
	default:
		e.add(name, Warn, "no known host is wired", "run sb-init --host NAME, unless you wired another host yourself")
	}
}

// A wiring is one entry of one host.
type wiring struct {
	hosts.Wiring
	host    *hosts.Host
	project string
}

// A verdict is a check that has no name yet.
type verdict struct {
	outcome Outcome
	message string
}

func (e *checkup) checkWiring(w wiring) {
	fix := "run sb-init --host " + w.host.Name
	if w.Overrides {
		fix = "edit that entry in " + w.Path + ", or delete it and " + fix
	}
	record := func(name string, v verdict) {
		message := w.host.Title + " " + v.message
		if v.outcome == Pass {
			e.pass(name, "%s", message)
		} else {
			e.add(name, v.outcome, message, fix)
		}
	}
	record("host_config_command", w.command())
	record("host_config_store_path", w.paths(e.StorePath))
	record("host_config_uses_url_env", w.variable())
	e.checkSecret(w, "password", fix)
}

func (e *checkup) checkSecret(w wiring, kind, fix string) {
	const name = "host_config_password"
	switch {
	case w.Secret() && w.Project:
		e.add(name, Warn, w.host.Title+" has a "+kind+" in a project's file, which is often shared", fix)
	case w.Secret():
		checkPrivate(&e.Report, name, w.Path, "which holds a "+kind)
	}
}

// expanded reports whether the host fills in part of a value, which then
// cannot be judged here.
func expanded(value string) bool { return strings.Contains(value, "${") }

func (w wiring) command() verdict {
	_, err := exec.LookPath(w.Command)
	outdated := schemabrain.CheckHostEntry(w.Args)
	switch {
	case expanded(w.Command):
	case err != nil:
		return verdict{Fail, fmt.Sprintf("cannot start %q: there is no such program", w.Command)}
	case outdated != nil:
		return verdict{Warn, outdated.Error()}
	case !filepath.IsAbs(w.Command):
		return verdict{Warn, fmt.Sprintf("looks for %s on a PATH that may not be yours", w.Command)}
	}
	return verdict{Pass, "starts " + w.Command}
}

func (w wiring) paths(ours string) verdict {
	_, demo := w.Flag("demo")
	_, indexes := w.Flag("index")
	served, _ := w.Flag("store-path")
	served = cmp.Or(served, w.Env["SB_STORE_PATH"])
	if served == "" && demo {
		return verdict{Pass, "serves the demo"}
	}
	served = cmp.Or(served, "schemabrain.db")
	policy, _ := w.Flag("policy-path")
	model, _ := w.Flag("model-dir")
	for _, path := range []string{served, policy, model} {
		_, err := os.Stat(path)
		switch {
		case path == "" || expanded(path):
		case !filepath.IsAbs(path) && w.Overrides && err == nil:
			return verdict{Warn, fmt.Sprintf("finds %s only when it is started in %s", path, w.project)}
		case !filepath.IsAbs(path):
			return verdict{Fail, fmt.Sprintf("is given the relative path %s, and has a working folder of its own", path)}
		case err != nil && (path != served || !demo && !indexes):
			return verdict{Fail, fmt.Sprintf("is given %s, which is not there", path)}
		}
	}
	switch {
	case expanded(served):
		return verdict{Pass, "serves " + served}
	case !hosts.SameFile(served, ours):
		return verdict{Warn, "serves another store, " + served}
	}
	return verdict{Pass, "serves this store"}
}

func (w wiring) variable() verdict {
	name := w.Variable()
	switch {
	case name == "":
		return verdict{Pass, "needs no variable"}
	case strings.ContainsAny(name, ":= "):
		return verdict{Fail, "gives --url-env something other than a variable's name"}
	case strings.HasPrefix(w.Env[name], "<"):
		return verdict{Fail, "still has a placeholder in " + name}
	case w.Env[name] != "" || w.EnvFile != "" || slices.Contains(w.Forwarded, name):
		return verdict{Pass, "supplies " + name}
	case w.host.Name == "claude-code" && os.Getenv(name) != "":
		return verdict{Warn, "has " + name + " only when it is started from a shell like this one"}
	}
	return verdict{Fail, "does not supply " + name + ", so get_metric cannot reach the database"}
}
