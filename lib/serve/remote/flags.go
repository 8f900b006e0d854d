package remote

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"sb/lib/cli"
	"sb/lib/serve/limit"
	"sb/lib/serve/signin"
)

// Options say where to listen, and whom to let in.
type Options struct {
	Address string
	// PublicURL is the server's origin as its callers see it, with no slash at the end. It is empty
	// if that is the address which it listens on.
	PublicURL         string
	CertFile, KeyFile string
	// Origins are those of the other sites whose scripts may call the tools.
	Origins []string
	// OIDC has no issuer where tokens are the only way in.
	OIDC signin.Config
	// AuthorizationServer is where hosts are sent to sign in. It is empty if that is the issuer.
	AuthorizationServer string
	Limits              limit.Limits
	// DrainDelay is how long requests are still taken once the server has said that it is not ready.
	DrainDelay time.Duration
}

// DeclareFlags declares the flags. Call [Options.Check] once they are parsed.
func (o *Options) DeclareFlags(fs *flag.FlagSet) {
	fs.StringVar(&o.Address, "listen", "", "the `address` to listen on, such as 127.0.0.1:8080 or :8443")
	fs.StringVar(&o.PublicURL, "public-url", "", "the `URL` at which callers reach this server, such as https://sb.example.com")
	fs.StringVar(&o.CertFile, "tls-cert", "", "the `file` of the certificate and its chain, as PEM")
	fs.StringVar(&o.KeyFile, "tls-key", "", "the `file` of the certificate's private key, as PEM")
	fs.Var((*cli.List)(&o.Origins), "allow-origin", "the `URL` of another site whose scripts may call the tools (may be repeated)")
	fs.StringVar(&o.OIDC.Issuer, "oidc-issuer", "", "the `URL` of the provider that people sign in with")
	fs.StringVar(&o.AuthorizationServer, "authorization-server", "", "the `URL` of the provider that hosts are given, if not the issuer")
	fs.StringVar(&o.OIDC.Audience, "audience", "", "the `audience` that an access token must have, if not the public URL with /mcp")
	fs.Func("scopes", "the `scopes` that an access token must have, joined by commas", func(s string) error {
		o.OIDC.Scopes = append(o.OIDC.Scopes, strings.Fields(strings.ReplaceAll(s, ",", " "))...)
		return nil
	})
	fs.StringVar(&o.OIDC.GroupsClaim, "groups-claim", "groups", "the `claim` that lists a person's groups")
	fs.IntVar(&o.Limits.PerMinute, "max-requests-per-minute", 600, "the most `requests` of one caller in a minute; 0 for any number")
	fs.IntVar(&o.Limits.Concurrent, "max-concurrent-requests", 4, "the most `requests` of one caller that are worked on at once")
	fs.DurationVar(&o.Limits.MaxWait, "max-wait", 20*time.Second, "the longest `time` that a request waits for its turn under those limits")
	fs.DurationVar(&o.DrainDelay, "drain-delay", 0, "the `time` between failing /readyz and taking no more requests, on SIGTERM")
}

// Check refuses options with which a token could cross a network in the clear, and spells each URL
// as a browser would.
func (o *Options) Check() (err error) {
	host, _, badAddress := net.SplitHostPort(o.Address)
	switch {
	case badAddress != nil:
		return errors.New("--listen takes a host and a port\ntry: --listen 127.0.0.1:8080")
	case (o.CertFile == "") != (o.KeyFile == ""):
		return errors.New("give both --tls-cert and --tls-key")
	case o.PublicURL == "" && !isLoopback(host):
		return errors.New("--public-url is needed, since other machines can reach this address\ntry: --public-url https://sb.example.com")
	case o.OIDC.Issuer == "" && (o.OIDC.Audience != "" || o.OIDC.Scopes != nil):
		return errors.New("--audience and --scopes need --oidc-issuer")
	case o.OIDC.Issuer == "" && o.AuthorizationServer != "":
		return errors.New("--authorization-server needs --oidc-issuer")
	case o.Limits.PerMinute < 0:
		return errors.New("--max-requests-per-minute cannot be negative")
	case o.Limits.Concurrent < 1:
		return errors.New("--max-concurrent-requests is 1 or more")
	case o.Limits.MaxWait < time.Millisecond || o.Limits.MaxWait > time.Minute:
		return errors.New("--max-wait is from 1ms to 1m")
	case o.DrainDelay < 0 || o.DrainDelay > maxDrainDelay:
		return errors.New("--drain-delay is from 0s to 1m")
	}
	return o.checkURLs()
}

func (o *Options) checkURLs() (err error) {
	if o.OIDC.Issuer != "" {
		if _, err := parseSecure("--oidc-issuer", o.OIDC.Issuer); err != nil {
			return err
		}
	}
	if o.AuthorizationServer != "" {
		if _, err := parseSecure("--authorization-server", o.AuthorizationServer); err != nil {
			return err
		}
	}
	for i, site := range o.Origins {
		if o.Origins[i], err = parseOrigin("--allow-origin", site); err != nil {
			return err
		}
	}
	if o.PublicURL != "" {
		o.PublicURL, err = parseOrigin("--public-url", strings.TrimSuffix(strings.TrimRight(o.PublicURL, "/"), endpointPath))
	}
	return err
}

// parseSecure takes a URL that uses TLS, or stays on this machine.
func parseSecure(flag, text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return nil, fmt.Errorf("%s takes a plain URL, such as https://example.com", flag)
	case u.Scheme != "https" && (u.Scheme != "http" || !isLoopback(u.Hostname())):
		return nil, fmt.Errorf("%s must begin with https://, unless its host is this machine", flag)
	}
	return u, nil
}

func parseOrigin(flag, text string) (string, error) {
	u, err := parseSecure(flag, text)
	if err != nil {
		return "", err
	}
	if strings.Trim(u.Path, "/") != "" {
		return "", fmt.Errorf("%s takes a host, and no path\ntry: %s://%s", flag, u.Scheme, u.Host)
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort), nil
}

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host) // a name gives the zero address
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}
