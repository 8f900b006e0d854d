// Package pages serves people on a team's server: the answers behind links, and the dashboard for
// operators. They sign in with the provider that their agents use. The server keeps no session, so
// a browser may meet another server at each request. Begin with [Options.Mount].
package pages

import (
	"cmp"
	"errors"
	"net/http"

	"sb/lib/cli/web"
	"sb/lib/model/semantic"
	"sb/lib/policy/identity"
	"sb/lib/serve/answers"
	"sb/lib/serve/envelope"
	"sb/lib/serve/remote"
	"sb/lib/serve/tools"
)

const (
	callbackPath  = "/auth/callback"
	answersPath   = "/view"
	dashboardPath = "/dashboard"
)

// A site is the pages of one server.
type site struct {
	Options
	server *remote.Server
	tools  *tools.Service
	jar    jar
}

// Mount adds the pages to a server that is not serving yet, and gives the tools' answers links to
// them. The options must have passed [Options.Check], and have a ClientID.
func (o Options) Mount(server *remote.Server, service *tools.Service, dashboard http.Handler) {
	p := &site{Options: o, server: server, tools: service, jar: newJar(o.secret, server.PublicURL)}
	service.LinkPrefix = func() string { return server.PublicURL + answersPath + "/" }

	mux := http.NewServeMux()
	mux.Handle("GET /{$}", p.admit(area{"home", anyRole, page(p.home)}))
	mux.Handle("GET "+callbackPath, page(p.finishSignIn))
	mux.Handle("POST "+web.SignOutPath, page(p.signOut))
	mux.Handle("GET /assets/{file}", answers.Assets())
	mux.Handle("GET "+answersPath+"/assets/{file}", http.StripPrefix(answersPath, answers.Assets()))
	mux.Handle(answersPath+"/", p.admit(area{tools.ViewTool, anyRole, http.StripPrefix(answersPath, answers.ForSignedIn(service))}))
	mux.Handle("GET "+dashboardPath+"/", p.admit(area{"dashboard", isOperator, http.StripPrefix(dashboardPath, dashboard)}))

	sameOrigin := http.NewCrossOriginProtection()
	_ = sameOrigin.AddTrustedOrigin(server.PublicURL) // it is an origin
	server.Mux.Handle("/", web.Confine(sameOrigin.Handler(mux)))
}

// An area is a set of pages that some roles may see.
type area struct {
	// name stands for the tool in the log's row of a refusal.
	name   string
	admits func(*semantic.Role) bool
	pages  http.Handler
}

func anyRole(*semantic.Role) bool      { return true }
func isOperator(r *semantic.Role) bool { return r.Operator }

// admit serves an area to those who are signed in and have a role for it, under the policy of the
// moment and within their limits.
func (p *site) admit(a area) page {
	return func(w http.ResponseWriter, r *http.Request) error {
		id := p.person(r)
		if id == nil {
			return p.askToSignIn(w, r)
		}
		done, err := p.server.Callers.Admit(r.Context(), id.Issuer+"#"+id.Subject)
		if err != nil {
			return &notice{status: http.StatusTooManyRequests, Title: "You and your agents have made too many requests at once", Text: "Wait a little, and try again."}
		}
		defer done()
		ctx, account := identity.NewContext(r.Context(), id), web.Account{Name: displayName(id)}
		role, err := p.tools.Role(ctx, id)
		if err == nil {
			account.Role = role.Name
		}
		r = r.WithContext(web.WithAccount(ctx, account))
		if err == nil && a.admits(role) {
			a.pages.ServeHTTP(w, r)
			return nil
		}
		refusal := p.refusal(err)
		if refusal.status == http.StatusForbidden {
			p.tools.Reject(ctx, a.name, "browser", envelope.Errorf(envelope.PolicyBlocked, "%s", refusal.Title))
		}
		refusal.write(w, r)
		return nil
	}
}

// askToSignIn redirects only a person who is opening a page. A script could not follow.
func (p *site) askToSignIn(w http.ResponseWriter, r *http.Request) error {
	switch {
	case r.Header.Get("Authorization") != "":
		return &notice{status: http.StatusUnauthorized, Title: "This page is for a person, and takes no token", Text: "Pass the link on to the user as it is."}
	case r.Method != http.MethodGet || fromScript(r):
		return &notice{status: http.StatusUnauthorized, Title: "Your sign-in has run out", Text: "Load the page again."}
	}
	return p.beginSignIn(w, r)
}

// refusal words an error of [tools.Service.Role]. With none, the role is not one for the page.
func (p *site) refusal(err error) *notice {
	switch {
	case err == nil:
		return &notice{status: http.StatusForbidden, Title: "The dashboard is for operators", Text: "Your role is not marked as one."}
	case errors.Is(err, identity.ErrGroupsTruncated):
		return &notice{status: http.StatusForbidden, Title: "Your role is not known",
			Text: "The provider left some of your groups out. The server's operator can have it send only the groups that matter here."}
	case errors.Is(err, identity.ErrNoRole):
		return &notice{status: http.StatusForbidden, Title: "You have no role on this server",
			Text: "Its operator can give you one. If that is a new group of yours, sign out and in again."}
	}
	p.tools.Logf("%v", err)
	return &notice{status: http.StatusServiceUnavailable, Title: "Nothing can be shown now", Text: "The server's operator can find the cause in its log."}
}

// displayName only tells a person which account they are using, so it need not be verified.
func displayName(id *identity.Identity) string {
	name := id.Email
	if usernames := id.Claims["preferred_username"]; len(usernames) > 0 {
		name = cmp.Or(name, usernames[0])
	}
	return cmp.Or(name, id.Subject)
}

// home lets a person see which role they have.
func (p *site) home(_ http.ResponseWriter, r *http.Request) error {
	n := &notice{status: http.StatusOK, Title: "You are signed in", Text: "To let your agent ask this server, give it this address:", Command: p.server.Endpoint()}
	if role, err := p.tools.Role(r.Context(), identity.FromContext(r.Context())); err == nil && isOperator(role) {
		n.Link = link{"Open the dashboard", dashboardPath + "/"}
	}
	return n
}
