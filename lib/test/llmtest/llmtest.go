// Package llmtest stands in for Anthropic's Messages API in tests, which have
// no key. It reads requests into the SDK's types, and answers with the bodies,
// statuses and headers that the API documents.
package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/shared"
)

// Key is the only key that the server accepts.
const Key = "not-a-real-key-0123456789"

// A Reply is what the server does with a request.
type Reply struct {
	// Text is the model's answer, or the message of an error.
	Text string
	// Status is 200, and Stop end_turn, when zero.
	Status int
	Stop   anthropic.StopReason
	// Greedy bills a token for each byte of the prompt, and all of max_tokens.
	Greedy bool
	// Drop bills the request, then closes the connection without an answer.
	Drop bool
}

// A Server records what it is sent and what it bills.
type Server struct {
	t     *testing.T
	reply func(data string) Reply

	mu            sync.Mutex
	bodies        []string
	input, output int64
}

// New starts a server that replies to each user message as told. For the
// length of the test, the environment points at it and at an empty cache.
func New(t *testing.T, reply func(data string) Reply) *Server {
	s := &Server{t: t, reply: reply}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	t.Setenv("ANTHROPIC_BASE_URL", server.URL)
	t.Setenv("ANTHROPIC_API_KEY", Key)
	t.Setenv("SB_CACHE_DIR", t.TempDir())
	return s
}

// Bodies returns the requests so far.
func (s *Server) Bodies() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.bodies)
}

// Billed returns the tokens billed so far.
func (s *Server) Billed() (input, output int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.input, s.output
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a short body fails below
	s.mu.Lock()
	s.bodies = append(s.bodies, string(body))
	s.mu.Unlock()
	var params anthropic.MessageNewParams
	switch err := json.Unmarshal(body, &params); {
	case r.Header.Get("Authorization") != "Bearer "+Key:
		fail(w, http.StatusUnauthorized, "invalid key: "+r.Header.Get("Authorization")) // as a careless proxy might
	case err != nil || r.URL.Path != "/v1/messages" || r.Header.Get("Anthropic-Version") == "" ||
		params.MaxTokens < 1 || len(params.Messages) != 1 || params.Messages[0].OfUser == nil || params.OutputConfig.Format.Schema == nil:
		s.t.Errorf("not a request for structured output: %s %s", r.URL, body)
		fail(w, http.StatusBadRequest, "invalid request")
	default:
		s.answer(w, params, int64(len(body)))
	}
}

func (s *Server) answer(w http.ResponseWriter, params anthropic.MessageNewParams, size int64) {
	reply := s.reply(params.Messages[0].OfUser.Content[0].OfText.Text)
	if reply.Status != 0 {
		fail(w, reply.Status, reply.Text)
		return
	}
	input, output := size/3, int64(len(reply.Text)/3+1)
	if reply.Greedy {
		input, output = size, params.MaxTokens
	}
	s.mu.Lock()
	s.input, s.output = s.input+input, s.output+output
	s.mu.Unlock()
	if reply.Drop {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"id":"msg_1","type":"message","role":"assistant","model":%q,"stop_reason":%q,"stop_sequence":null,
		"content":[{"type":"thinking","thinking":"","signature":"x"},{"type":"text","text":%s}],"usage":{"input_tokens":%d,"output_tokens":%d}}`,
		params.Model, cmp.Or(reply.Stop, anthropic.StopReasonEndTurn), quote(reply.Text), input, output)
}

var errorTypes = map[int]shared.ErrorType{
	400: shared.ErrorTypeInvalidRequestError, 401: shared.ErrorTypeAuthenticationError, 404: shared.ErrorTypeNotFoundError,
	429: shared.ErrorTypeRateLimitError, 500: shared.ErrorTypeAPIError, 529: shared.ErrorTypeOverloadedError,
}

func fail(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Retry-After", "0")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":%s},"request_id":"req_1"}`, errorTypes[status], quote(message))
}

func quote(s string) []byte {
	quoted, _ := json.Marshal(s) // any string can be
	return quoted
}
