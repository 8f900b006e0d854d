package hosts

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Remote says how a host reaches a team's server. With only a URL, the host
// registers itself with the provider, and signs its user in.
type Remote struct {
	URL string
	// ClientID names the host to a provider that lets no client register itself.
	ClientID string
	// TokenVariable holds a bearer token, which takes the place of signing in.
	TokenVariable string
}

var clientID = regexp.MustCompile(`^[\w.:/@~+=-]*$`)

// NewRemote checks what a person typed. The address may leave out https:// and /mcp.
func NewRemote(address, client, tokenVariable string) (Remote, error) {
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return Remote{}, errors.New("--remote takes the address of a team's server, such as https://sb.example.com")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return Remote{}, errors.New("--remote takes an address with no user, password, ? or #")
	case !Encrypted(address):
		return Remote{}, errors.New("--remote needs https, or tokens and answers would cross the network in the clear")
	case !clientID.MatchString(client):
		return Remote{}, errors.New("--client-id takes the ID that the provider gave the hosts' client, with no spaces or quotes")
	case client != "" && tokenVariable != "":
		return Remote{}, errors.New("a token takes the place of signing in, so give --client-id or --token-env, and not both")
	}
	u.Host = strings.ToLower(u.Host)
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/mcp") + "/mcp"
	return Remote{URL: u.String(), ClientID: client, TokenVariable: tokenVariable}, nil
}

// Encrypted reports whether what is sent to a URL is safe from the network:
// it goes by TLS, or stays on this machine.
func Encrypted(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "https" || u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// A dialect is how a host's file spells a [Remote]. Each key is a path with dots.
// It is empty where the host has no such setting.
type dialect struct {
	// kind is the entry's "type".
	kind                     string
	url, clientID, port      string
	token, tokenWithVariable string
	// redirect takes the whole address that has the port.
	redirect string
	// expandsDollar is set if the host replaces a bare $NAME in a value.
	expandsDollar bool
}

// CallbackPort is where a host that must be told so waits for the provider's
// redirect. A client that is registered by hand needs a fixed one.
const CallbackPort = 33418

const authorization = "headers.Authorization"

var (
	claudeCodeDialect = dialect{kind: "http", url: "url", clientID: "oauth.clientId", port: "oauth.callbackPort", token: authorization, tokenWithVariable: "Bearer ${%s}"}
	cursorDialect     = dialect{url: "url", clientID: "auth.CLIENT_ID", token: authorization, tokenWithVariable: "Bearer ${env:%s}"}
	windsurfDialect   = dialect{url: "serverUrl", token: authorization, tokenWithVariable: "Bearer ${env:%s}"}
	vscodeDialect     = dialect{kind: "http", url: "url", clientID: "oauth.clientId", token: authorization, tokenWithVariable: "Bearer ${env:%s}"}
	zedDialect        = dialect{url: "url", clientID: "oauth.client_id"}
	geminiDialect     = dialect{kind: "http", url: "url", clientID: "oauth.clientId", redirect: "oauth.redirectUri", token: authorization, tokenWithVariable: "Bearer ${%s}", expandsDollar: true}
	codexDialect      = dialect{url: "url", clientID: "oauth.client_id", token: "bearer_token_env_var", tokenWithVariable: "%s"}
)

// The keys that belong to one way of reaching a server, in any host's file.
var (
	localKeys  = strings.Fields("type command args env env_vars envFile cwd")
	remoteKeys = strings.Fields("type url serverUrl httpUrl oauth auth bearer_token_env_var headers headersHelper http_headers env_http_headers")
)

// read finds the remote server in an entry. It also returns a token that is
// written out there.
func (d dialect) read(fields gjson.Result) (r Remote, token string) {
	r.URL = cmp.Or(fields.Get("httpUrl").Str, fields.Get("url").Str, fields.Get("serverUrl").Str)
	if r.URL == "" {
		return r, ""
	}
	r.ClientID = fields.Get(d.clientID).Str
	before, after, _ := strings.Cut(d.tokenWithVariable, "%s")
	if value := fields.Get(d.token).Str; strings.HasPrefix(value, before) && strings.HasSuffix(value, after) {
		r.TokenVariable = strings.TrimSuffix(strings.TrimPrefix(value, before), after)
	}
	header := cmp.Or(fields.Get(authorization).Str, fields.Get("http_headers.Authorization").Str)
	if !strings.Contains(header, "${") {
		token = strings.TrimPrefix(header, "Bearer ")
	}
	return r, token
}

// TakesRemote reports whether the host reads remote servers from its file.
func (h *Host) TakesRemote() bool { return h.dialect.url != "" }

// CheckRemote says what to do where the host has no setting for a part of r.
func (h *Host) CheckRemote(r Remote) error {
	switch {
	case r.TokenVariable != "" && !h.TakesRemote():
		return fmt.Errorf("%s cannot be given a token, and only signs people in\nleave out --token-env", h.Title)
	case r.TokenVariable != "" && h.dialect.token == "":
		return fmt.Errorf("%s takes no token from a variable\nleave out --token-env, and then add \"headers\": {\"Authorization\": \"Bearer TOKEN\"} to the entry yourself", h.Title)
	case r.ClientID != "" && h.TakesRemote() && h.dialect.clientID == "":
		return fmt.Errorf("%s has no setting for a client ID\nlet it register itself with the provider, or give it a token with --token-env", h.Title)
	}
	return nil
}

// A setting is a value for a path within the entry. Nil removes what is there.
type setting struct {
	path  string
	value any
}

// settings turns the entry old into one for r. What was meant for another
// server goes, so that no header or password reaches this one.
func (d dialect) settings(old Entry, r Remote) []setting {
	stale := slices.Concat(localKeys, remoteKeys)
	if old.URL == r.URL {
		client, _, _ := strings.Cut(d.clientID, ".")
		stale = append(slices.Clone(localKeys), client, authorization, "http_headers.Authorization", d.token)
	}
	var settings []setting
	if d.kind != "" {
		settings = append(settings, setting{"type", d.kind})
	}
	settings = append(settings, setting{d.url, r.URL})
	for _, path := range stale {
		if path != "" && path != d.url && (path != "type" || d.kind == "") {
			settings = append(settings, setting{path, nil})
		}
	}
	if r.ClientID != "" {
		settings = append(settings, setting{d.clientID, r.ClientID})
	}
	if r.ClientID != "" && d.port != "" {
		settings = append(settings, setting{d.port, CallbackPort})
	}
	if r.ClientID != "" && d.redirect != "" {
		settings = append(settings, setting{d.redirect, fmt.Sprintf("http://localhost:%d/oauth/callback", CallbackPort)})
	}
	if r.TokenVariable != "" {
		settings = append(settings, setting{d.token, fmt.Sprintf(d.tokenWithVariable, r.TokenVariable)})
	}
	return settings
}

// write turns the entry in the text, which is old, or absent if that is zero, into e.
func (h *Host) write(text string, old, e Entry) (_ string, err error) {
	if e.URL != "" {
		return h.format.apply(text, h.key(), h.dialect.settings(old, e.Remote))
	}
	text, err = h.format.write(text, h.key(), old, e)
	if err != nil || old.URL == "" {
		return text, err
	}
	var removals []setting
	for _, path := range remoteKeys {
		if path != "type" || h.format != (jsonFormat{typed: true}) {
			removals = append(removals, setting{path, nil})
		}
	}
	return h.format.apply(text, h.key(), removals)
}
