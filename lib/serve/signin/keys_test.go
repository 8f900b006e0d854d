package signin

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sb/lib/test/oidctest"
	"sb/lib/test/sbtest"
)

// A rig reaches its provider without a network, so that it can run on the test's own clock.
type rig struct {
	*oidctest.Provider
	verifier Verifier
	away     atomic.Bool
}

func (r *rig) RoundTrip(req *http.Request) (*http.Response, error) {
	if r.away.Load() {
		return nil, errors.New("the provider is away")
	}
	reply := httptest.NewRecorder()
	r.Config.Handler.ServeHTTP(reply, req)
	return reply.Result(), nil
}

func run(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	r, network := &rig{Provider: oidctest.New(t)}, http.DefaultTransport
	http.DefaultTransport = r
	defer func() { http.DefaultTransport = network }()
	synctest.Test(t, func(t *testing.T) {
		r.verifier.Provider = sbtest.Must(Discover(t.Context(), Config{Issuer: r.URL, Audience: "sb"}, t.Logf))
		test(t, r)
	})
}

var kim = oidctest.Claims{"sub": "kim", "aud": "sb"}

func (r *rig) expect(t *testing.T, token string, want error) {
	t.Helper()
	if _, err := r.verifier.Verify(t.Context(), token); !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
	synctest.Wait() // the library keeps the keys only after it has answered
}

func TestKeysRotate(t *testing.T) {
	run(t, func(t *testing.T, r *rig) {
		old := r.Token(kim)
		r.expect(t, old, nil)
		r.Rotate()
		r.expect(t, r.Token(kim), nil)
		time.Sleep(10*time.Minute - time.Second)
		r.Retire()
		r.expect(t, old, nil)
		time.Sleep(6 * time.Minute)
		r.expect(t, old, ErrInvalidToken)
		r.expect(t, r.Token(kim), nil)
	})
}

func TestKnownKeysOutlastAnOutage(t *testing.T) {
	run(t, func(t *testing.T, r *rig) {
		r.expect(t, r.Token(kim), nil)
		r.away.Store(true)
		time.Sleep(time.Hour + time.Second)
		r.expect(t, r.Token(kim), nil)
		r.Rotate()
		r.expect(t, r.Token(kim), ErrInvalidToken)
		r.away.Store(false)
		r.expect(t, r.Token(kim), nil)
	})
}

func TestUnknownKeysAreFetchedAtAPace(t *testing.T) {
	run(t, func(t *testing.T, r *rig) {
		began := time.Now()
		for range 20 {
			r.expect(t, unknownKeyToken, ErrInvalidToken)
		}
		if fetches, seconds := r.KeyFetches(), int(time.Since(began).Seconds()); fetches > seconds+3 {
			t.Errorf("%d fetches in %d seconds", fetches, seconds)
		}
	})
}

func TestATokenInUseExpires(t *testing.T) {
	run(t, func(t *testing.T, r *rig) {
		token := r.Token(kim.With(oidctest.Claims{"exp": time.Now().Add(10 * time.Second).Unix()}))
		r.expect(t, token, nil)
		time.Sleep(11 * time.Second)
		r.expect(t, token, ErrInvalidToken)
	})
}
