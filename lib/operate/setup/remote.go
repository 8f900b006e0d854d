package setup

import (
	"context"
	"os"
	"strings"

	"sb/lib/operate/doctor"
	"sb/lib/operate/hosts"
)

// wireRemote wires a host to a team's server. It needs no database, store or sb-mcp.
func (r *run) wireRemote(ctx context.Context) error {
	if err := r.chooseHost(ctx); err != nil {
		return err
	}
	if err := r.Host.CheckRemote(r.Remote); err != nil {
		return err
	}
	if !r.Host.TakesRemote() {
		r.showConnectorSteps()
		return nil
	}
	if err := r.placeEntry(ctx, hosts.Entry{Remote: r.Remote}); err != nil {
		return err
	}
	wired := hosts.Entry{Remote: r.Remote}
	if !r.printsEntry() {
		current, err := r.Host.Current() // which may have kept its way to sign in
		if err != nil {
			return err
		}
		wired = *current
	}
	r.tryServer(ctx, wired)
	r.say("")
	switch {
	case wired.TokenVariable != "":
		r.say("Set %s to your token where the host is started. %s.", wired.TokenVariable, r.Host.Reload)
	case wired.Token != "":
		r.say("%s.", r.Host.Reload)
	default:
		r.say("%s, and sign in%s.", r.Host.Reload, signInSteps[r.Host.Name])
	}
	r.say("To check it at any time: sb-doctor")
	return ctx.Err()
}

// signInSteps are for the hosts that do not offer to sign in by themselves.
var signInSteps = map[string]string{
	"claude-code": " with /mcp",
	"codex":       " with codex mcp login " + hosts.ServerName,
}

// tryServer only reports. A laptop may well be wired while it is off the company's network.
func (r *run) tryServer(ctx context.Context, e hosts.Entry) {
	token := e.Token
	if e.TokenVariable != "" {
		token = os.Getenv(e.TokenVariable)
	}
	found, err := doctor.TryRemote(ctx, e.Remote, token)
	if err != nil {
		found = "warning: " + err.Error()
	}
	label := "Server"
	for line := range strings.SplitSeq(found, "\n") {
		r.step(label, "%s", line)
		label = ""
	}
}

// showConnectorSteps is for Claude Desktop, whose remote servers belong to the account.
func (r *run) showConnectorSteps() {
	r.step("Host", "%s reads no remote server from its file, so nothing was written", r.Host.Title)
	r.say("")
	r.say("In its settings, open Connectors and add a custom connector. On a team's plan, an owner does this.")
	r.say("  URL        %s", r.Remote.URL)
	if r.Remote.ClientID != "" {
		r.say("  Client ID  %s, under the advanced settings", r.Remote.ClientID)
	}
	r.say("Anthropic's servers make the connection, so they must be able to reach that address.")
	if old, _ := r.Host.Current(); old != nil { // a file that cannot be read has no entry to speak of
		r.say("Then delete the %s entry in %s, which starts a server of its own.", hosts.ServerName, r.Host.Path)
	}
}
