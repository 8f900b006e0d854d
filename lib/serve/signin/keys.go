package signin

import (
	"context"
	"net/http"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/time/rate"
)

const (
	providerTimeout = 10 * time.Second
	// keysMaxAge is how long a key is trusted after the provider has withdrawn it.
	keysMaxAge = 5 * time.Minute
	// keysMinAge is the least time between two fetches of the keys.
	keysMinAge = time.Second
)

// newKeySet returns a provider's keys, and keeps them fresh until ctx ends. While the provider is
// away, the last ones stay in use.
func newKeySet(ctx context.Context, url string, logf func(format string, a ...any)) oidc.KeySet {
	client := &http.Client{Timeout: providerTimeout, Transport: &pacedTransport{rate.NewLimiter(rate.Every(keysMinAge), 3), logf}}
	keys := oidc.NewRemoteKeySet(oidc.ClientContext(ctx, client), url)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(keysMaxAge):
				refresh(ctx, keys)
			}
		}
	}()
	return keys
}

// unknownKeyToken is {"alg":"RS256","kid":"?"} and {}, with a signature of one byte.
const unknownKeyToken = "eyJhbGciOiJSUzI1NiIsImtpZCI6Ij8ifQ.e30.AA"

// refresh fetches the keys again. The library does so only for a token that it cannot verify.
func refresh(ctx context.Context, keys oidc.KeySet) {
	_, _ = keys.VerifySignature(ctx, unknownKeyToken) // the transport tells of a failure to fetch
}

// A pacedTransport fetches keys. Each forged token asks for a fetch, and a stream of them must not
// become a stream of requests to the provider.
type pacedTransport struct {
	pace *rate.Limiter
	logf func(format string, a ...any)
}

func (t *pacedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := t.pace.Wait(r.Context()); err != nil {
		return nil, err
	}
	resp, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		t.logf("cannot fetch the provider's keys: %v", err)
	} else if resp.StatusCode >= http.StatusBadRequest {
		t.logf("cannot fetch the provider's keys: %s answers %s", r.URL, resp.Status)
	}
	return resp, err
}
