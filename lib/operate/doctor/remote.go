package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"sb/lib/operate/hosts"
)

func (e *checkup) checkRemote(ctx context.Context, w wiring) {
	const name = "host_config_remote"
	title, rewire := w.host.Title, "run sb-init --host "+w.host.Name+" --remote URL"
	e.checkSecret(w, "token", rewire+" --token-env VARIABLE")
	switch {
	case !w.host.TakesRemote():
		e.add(name, Fail, title+" reads no remote server from its file", "delete the entry, and "+rewire+" for the steps")
	case expanded(w.URL):
		e.pass(name, "%s reaches %s", title, w.URL)
	case !hosts.Encrypted(w.URL):
		e.add(name, Fail, title+" is given an address without https", rewire)
	case w.Project: // anyone may have written it, so it gets no request, and above all no token
		e.pass(name, "%s is given %s by a project's file, which is not tried", title, w.URL)
	case w.TokenVariable != "" && os.Getenv(w.TokenVariable) == "":
		e.add(name, Warn, title+" takes its token from "+w.TokenVariable+", which is not set here", "set it where "+title+" is started")
	default:
		found, err := TryRemote(ctx, w.Remote, cmp.Or(os.Getenv(w.TokenVariable), w.Token))
		if _, unsure := errors.AsType[signInDoubt](err); unsure {
			e.fault(name, Warn, fmt.Errorf("%s: %w", title, err), "")
		} else if err != nil {
			e.fault(name, Fail, fmt.Errorf("%s: %w", title, err), "")
		} else {
			e.pass(name, "%s: %s", title, found)
		}
	}
}

// A signInDoubt is a fault that some hosts get past.
type signInDoubt struct{ error }

// remoteClient follows no redirect, since hosts differ on whether they do.
var remoteClient = &http.Client{
	Timeout:       10 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

const greeting = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sb-doctor","version":"1"}}}`

// TryRemote takes a host's first steps with a team's server, as far as they need
// no person, and says what it found. The token may be empty.
func TryRemote(ctx context.Context, r hosts.Remote, token string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL, strings.NewReader(greeting))
	if err != nil {
		return "", errors.New("the server's address is no URL\nrun sb-init --remote again")
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+strings.TrimSpace(token))
	}
	reply, err := remoteClient.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return "", fmt.Errorf("cannot reach %s: %w\ncheck the address, and that this machine is on the server's network", r.URL, failed.Err)
	}
	defer reply.Body.Close()
	switch status := reply.StatusCode; {
	case token != "" && status == http.StatusOK:
		return r.URL + " takes the token", nil
	case token != "" && (status == http.StatusUnauthorized || status == http.StatusForbidden):
		return "", fmt.Errorf("%s refuses the token (%s)\nask its operator for a new one, from sb-store token add", r.URL, reply.Status)
	case status != http.StatusUnauthorized:
		return "", fmt.Errorf("%s answers %s, where sb would ask who is calling\nask its operator for the server's --public-url", r.URL, reply.Status)
	case r.TokenVariable != "":
		return r.URL + " asks for a token", nil
	}
	return trySignIn(ctx, r, reply.Header.Values("WWW-Authenticate"))
}

// trySignIn follows a 401 to the provider, and sees whether a host could be its client.
func trySignIn(ctx context.Context, r hosts.Remote, headers []string) (string, error) {
	challenges, _ := oauthex.ParseWWWAuthenticate(headers) // a header that does not parse names no metadata
	var location string
	for _, c := range challenges {
		location = cmp.Or(location, c.Params["resource_metadata"])
	}
	if location == "" {
		return "", fmt.Errorf("%s signs nobody in, and takes only tokens\nask its operator for one, and give sb-init --token-env VARIABLE", r.URL)
	}
	resource, err := oauthex.GetProtectedResourceMetadata(ctx, location, r.URL, remoteClient)
	if err == nil && len(resource.AuthorizationServers) == 0 {
		err = errors.New("it names no provider")
	}
	if err != nil {
		return "", fmt.Errorf("%s does not say how to sign in at that address: %w\nuse the server's --public-url, letter for letter", r.URL, err)
	}
	issuer := resource.AuthorizationServers[0]
	if r.ClientID == "" {
		if err := checkRegistration(ctx, issuer); err != nil {
			return "", signInDoubt{fmt.Errorf("%w\nask the server's operator for the hosts' client ID, and give sb-init --client-id ID", err)}
		}
	}
	return r.URL + " signs people in at " + issuer, nil
}

func checkRegistration(ctx context.Context, issuer string) error {
	switch provider, err := auth.GetAuthServerMetadata(ctx, issuer, remoteClient); {
	case err != nil:
		return fmt.Errorf("cannot tell whether the provider lets a host register itself: %w", err)
	case provider == nil || provider.RegistrationEndpoint == "" && !provider.ClientIDMetadataDocumentSupported:
		return fmt.Errorf("the provider %s lets no host register itself", issuer)
	}
	return nil
}
