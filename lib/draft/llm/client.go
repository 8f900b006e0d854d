// Package llm asks Claude about a database's tables, from their metadata alone
// and within a budget. [Outline] decides what may be sent, [Ask] sends it and
// keeps each answer on disk, and [Suggest] improves a draft of definitions.
package llm

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"sb/lib/cli"
	"sb/lib/cli/cachedir"
	"sb/lib/cli/text"
)

const (
	keyVariable = "ANTHROPIC_API_KEY"
	maxRetries  = 6
	// attemptTimeout leaves room for the longest answer of the slowest model.
	attemptTimeout = 5 * time.Minute
	// maxFailures is how many requests in a row the API may fail before the
	// rest are given up: the fault is then the key's or the service's.
	maxFailures = 3
)

// A Client sends requests to the Messages API.
type Client struct {
	config   Config
	std      cli.Streams
	key      string
	messages anthropic.MessageService
	budget   *budget
	cache    cache
	failures atomic.Int32
}

// New returns a client that reports on std. It needs a key, from
// ANTHROPIC_API_KEY, only once there is something to send.
func New(config Config, std cli.Streams) (*Client, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	dir, err := cachedir.Path("answers")
	if err != nil {
		return nil, err
	}
	key := strings.TrimSpace(os.Getenv(keyVariable))
	// The SDK would otherwise spend from any profile that it finds on the machine.
	options := []option.RequestOption{
		option.WithoutEnvironmentDefaults(), option.WithAPIKey(key), option.WithoutOpenTelemetry(),
		option.WithMaxRetries(maxRetries), option.WithRequestTimeout(attemptTimeout),
	}
	if url := os.Getenv("ANTHROPIC_BASE_URL"); url != "" {
		options = append(options, option.WithBaseURL(url))
	}
	return &Client{
		config: config, std: std, key: key, messages: anthropic.NewClient(options...).Messages,
		budget: newBudget(config.MaxCost), cache: cache(dir),
	}, nil
}

// A bill tracks one request's hold on the budget across the SDK's retries.
type bill struct {
	budget  *budget
	ceiling float64
	held    bool
	// open is set while an attempt may have been charged an unknown amount.
	open bool
	stop context.CancelCauseFunc
}

// attempt is the SDK middleware. An answer that was lost on its way may have
// been charged, so it counts in full and the retry needs a hold of its own.
func (b *bill) attempt(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	if b.open {
		b.close(b.ceiling)
	}
	if !b.held {
		if err := b.budget.hold(b.ceiling); err != nil {
			b.stop(err)
			return nil, err
		}
		b.held = true
	}
	res, err := next(req)
	op, isNet := errors.AsType[*net.OpError](err)
	unsent := isNet && (op.Op == "dial" || op.Op == "proxyconnect")
	b.open = !unsent && (err != nil || res.StatusCode < http.StatusBadRequest)
	return res, err
}

func (b *bill) close(cost float64) {
	if b.held {
		b.budget.settle(b.ceiling, cost)
	}
	b.held, b.open = false, false
}

// send makes one request, with retries, and returns the text of the answer.
func (c *Client) send(ctx context.Context, r *request) ([]byte, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	b := &bill{budget: c.budget, ceiling: r.ceiling, stop: stop}
	message, err := c.messages.New(ctx, r.params, option.WithMiddleware(b.attempt))
	if err == nil && message == nil {
		err = errors.New("the API sent no message")
	}
	switch {
	case err == nil && message.Usage.OutputTokens > 0:
		b.close(c.config.Price.of(message.Usage.InputTokens, message.Usage.OutputTokens))
	case b.open:
		b.close(r.ceiling)
	default:
		b.close(0)
	}
	if err == nil {
		c.failures.Store(0)
		return answerOf(message)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	c.failures.Add(1)
	return nil, c.explain(err)
}

func answerOf(m *anthropic.Message) ([]byte, error) {
	switch m.StopReason {
	case anthropic.StopReasonEndTurn:
	case anthropic.StopReasonRefusal:
		return nil, errors.New("the model refused")
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded:
		return nil, errors.New("the answer was cut short")
	default:
		return nil, errors.New("the model did not finish its answer")
	}
	var answer []byte
	for _, block := range m.Content {
		if block.Type == "text" {
			answer = append(answer, block.Text...)
		}
	}
	return answer, nil
}

// explain words a failure. It wraps nothing, since a server or proxy may have
// echoed the key.
func (c *Client) explain(err error) error {
	message, hint := err.Error(), ""
	if api, ok := errors.AsType[*anthropic.Error](err); ok {
		message = strings.TrimSpace(fmt.Sprintf("the API answered %d %s", api.StatusCode, api.Message))
		switch api.StatusCode {
		case http.StatusUnauthorized, http.StatusForbidden:
			hint = "; check " + keyVariable
		case http.StatusNotFound:
			hint = "; check --model"
		case http.StatusTooManyRequests:
			hint = "; a lower --concurrency may help"
		}
	}
	return errors.New(text.Printable(text.Clip(strings.ReplaceAll(message, c.key, "[key]"), 300)) + hint)
}
