package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v7"
)

const (
	maxTries = 6
	// maxWait is a little over the five minutes in which the hub counts requests.
	maxWait = 6 * time.Minute
)

// client sends a token to the endpoint alone. Go's default would pass it on to a subdomain, or another port.
var client = &http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		next.Header.Del("Authorization")
	}
	if len(via) >= 10 {
		return errors.New("too many redirects")
	}
	return nil
}}

// A statusError is a response other than 200.
type statusError struct {
	code int
	// wait is how long the hub asks to be left alone, or 0.
	wait time.Duration
}

func (e *statusError) Error() string {
	return fmt.Sprintf("status %d %s", e.code, http.StatusText(e.code))
}

func (e *statusError) isTemporary() bool {
	return slices.Contains([]int{408, 429, 500, 502, 503, 504}, e.code)
}

// get returns a body, which the caller closes. The model is public, so a token that the hub
// refuses is left out.
func get(ctx context.Context, source *url.URL, token string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source.String(), nil)
	if err != nil {
		return nil, err
	}
	isPrivate := source.Scheme == "https" || source.Hostname() == "localhost" || net.ParseIP(source.Hostname()).IsLoopback()
	sendsToken := token != "" && isPrivate && source.User == nil
	if sendsToken {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // without the URL, which may be signed
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	response.Body.Close()
	if sendsToken && response.StatusCode == http.StatusUnauthorized {
		return get(ctx, source, "")
	}
	return nil, &statusError{response.StatusCode, askedWait(response.Header)}
}

// exhausted finds the seconds until a limit is lifted, in a RateLimit header such as "resolvers";r=0;t=55.
var exhausted = regexp.MustCompile(`;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)`)

func askedWait(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if limit := exhausted.FindStringSubmatch(header.Get("RateLimit")); limit != nil {
		text = limit[1]
	}
	seconds, _ := strconv.ParseUint(text, 10, 32) // 0 if it is no number
	return time.Duration(seconds) * time.Second
}

// retry runs do again for as long as it fails with a temporary status, and tells of each wait.
func (m *model) retry(ctx context.Context, progress io.Writer, do func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier, pauses.MaxInterval = m.firstPause, 2, 8*m.firstPause
	var last error
	_, _ = backoff.Retry(ctx, func() (none struct{}, _ error) { // its error only wraps the last
		last = do()
		switch status, ok := errors.AsType[*statusError](last); {
		case !ok || !status.isTemporary():
			return none, backoff.Permanent(last)
		case status.wait > 0:
			return none, backoff.RetryAfter(status.wait+m.firstPause, last) // the hub rounds its wait
		}
		return none, last
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(maxWait),
		backoff.WithNotify(func(_ error, wait time.Duration) {
			if progress != nil {
				fmt.Fprintf(progress, "the model's hub gave %v; trying again in %v\n", last, wait.Round(time.Second))
			}
		}))
	if last != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return last
}
