package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"sb/lib/cli/text"
	"sb/lib/policy/identity"
	"sb/lib/serve"
	"sb/lib/serve/envelope"
	"sb/lib/serve/limit"
	"sb/lib/serve/telemetry"
	"sb/lib/serve/tools"
)

// An exchange is one request to the endpoint, and what has become of it.
type exchange struct {
	*http.Request
	body  serve.Message
	role  string
	reply atomic.Pointer[tools.Reply] // once a tool has had the call, which is then on the record
}

type exchangeKey struct{}

// A refusal turns a request away before it reaches the protocol.
type refusal struct {
	status int
	fault  *envelope.Error
}

func refuse(status int, kind envelope.Kind, format string, a ...any) *refusal {
	return &refusal{status, envelope.Errorf(kind, format, a...)}
}

func (s *Server) serveMCP(rw http.ResponseWriter, r *http.Request) {
	w, x, end := &responseWriter{ResponseWriter: rw}, &exchange{Request: r}, s.telemetry.Begin(r)
	w.Header().Set("Cache-Control", "no-store")
	refused := s.handle(w, x)
	if refused != nil {
		s.record(x, refused.fault)
		refused.write(w, x.body)
	}
	end(x.outcome(w.status, refused))
}

// handle takes a request through each check in turn, and then to the protocol.
func (s *Server) handle(w *responseWriter, x *exchange) *refusal {
	if refused := s.checkOrigin(w, x.Request); refused != nil {
		return refused
	}
	if x.Method == http.MethodOptions { // a browser's preflight, which has no token
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	id, refused := s.authenticate(w, x.Request)
	if refused != nil {
		return refused
	}
	x.Request = x.WithContext(identity.NewContext(context.WithValue(x.Context(), exchangeKey{}, x), id))
	// The body waits unread, so the limits also bound the memory that a caller can take.
	done, err := s.Callers.Admit(x.Context(), id.Issuer+"#"+id.Subject)
	if err != nil {
		_ = x.readBody(w, maxRefusedBytes) // only to name the call
		return s.overLimit(w, err)
	}
	defer done()
	badBody := x.readBody(w, serve.MaxMessageBytes)
	x.Request = x.WithContext(s.tools.Pin(x.Context()))
	x.role, refused = s.authorize(x.Request, id)
	if refused = cmp.Or(refused, badBody); refused != nil {
		return refused
	}
	if call, ok := readDirectCall(x.Header, x.body); ok {
		writeJSON(w, call.Response(s.answer(x, call.Request)))
	} else {
		s.forward(w, x)
	}
	return nil
}

// maxRefusedBytes is how much is read of a request that is over its caller's limits.
const maxRefusedBytes = 64 << 10

func (s *Server) overLimit(w http.ResponseWriter, err error) *refusal {
	w.Header().Set("Retry-After", "5")
	if errors.Is(err, limit.ErrRate) {
		return refuse(http.StatusTooManyRequests, envelope.RateLimited, "A caller may make %d requests a minute. Wait a little, and try again.", s.Limits.PerMinute)
	}
	return refuse(http.StatusTooManyRequests, envelope.RateLimited, "A caller may have %d requests open at once. Wait for those, and try again.", s.Limits.Concurrent)
}

// readBody keeps what it has read even of a body that it refuses, since that may show a call.
func (x *exchange) readBody(w http.ResponseWriter, maxBytes int64) *refusal {
	if x.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return refuse(http.StatusMethodNotAllowed, envelope.InvalidArgument, "This server keeps no session or stream, so it takes only POST.")
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(transferTimeout)) // if it fails, so does the read
	body, err := io.ReadAll(io.LimitReader(x.Body, maxBytes+1))
	x.body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refuse(http.StatusRequestTimeout, envelope.InvalidArgument, "A message must arrive within %v.", transferTimeout)
	case int64(len(body)) > maxBytes:
		return refuse(http.StatusRequestEntityTooLarge, envelope.InvalidArgument, "A message has at most %d MiB.", serve.MaxMessageBytes>>20)
	case err != nil || !json.Valid(x.body):
		return &refusal{http.StatusBadRequest, errNotJSON}
	case x.body[0] != '{':
		return refuse(http.StatusBadRequest, envelope.InvalidArgument, "A request holds one JSON-RPC message, and no batch.")
	}
	return nil
}

var errNotJSON = envelope.Errorf(envelope.InvalidArgument, "The body is not JSON.")

// write gives the refusal as a JSON-RPC error, under the request's id if that can be made out.
func (r *refusal) write(w http.ResponseWriter, request serve.Message) {
	code := jsonrpc.CodeInvalidRequest
	if r.fault == errNotJSON {
		code = jsonrpc.CodeParseError
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(r.status)
	_, _ = w.Write(request.Refusal(code, r.fault.Message)) // the client has gone
}

// record gives a row to a verified caller's call that reached no tool. A stranger gets none, or
// anyone could fill the log.
func (s *Server) record(x *exchange, fault *envelope.Error) {
	if tool, isCall := x.body.Call(); isCall && x.reply.Load() == nil {
		s.tools.Reject(x.Context(), tool, x.host(), fault)
	}
}

// host is what a request's sender calls itself. Before 2026-07-28 no message but the first says so.
func (x *exchange) host() string { return text.Clip(x.UserAgent(), 120) }

// answer makes the call. No stream can be resumed, so in every revision a client that hangs up cancels it.
func (s *Server) answer(x *exchange, req tools.Request) tools.Reply {
	req.Caller = cmp.Or(req.Caller, x.host())
	reply := s.tools.Call(x.Context(), req)
	x.reply.Store(&reply)
	return reply
}

func (s *Server) newProtocol() http.Handler {
	server := s.tools.Protocol(func(ctx context.Context, req tools.Request) tools.Reply {
		return s.answer(ctx.Value(exchangeKey{}).(*exchange), req)
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true,
		DisableLocalhostProtection: true, // a proxy on this machine sends the public name, and every request needs a token
	})
}

// forward gives a message to the SDK. If that turns a call away, the call's row precedes the reply.
func (s *Server) forward(w *responseWriter, x *exchange) {
	x.Body = io.NopCloser(bytes.NewReader(x.body))
	x.Header.Set("Accept", "application/json, text/event-stream") // a script need not ask for a stream that it never gets
	reply := heldReply{ResponseWriter: w}
	s.protocol.ServeHTTP(&reply, x.Request)
	s.record(x, tools.ErrMalformed)
	w.WriteHeader(cmp.Or(reply.status, http.StatusOK))
	_, _ = w.Write(reply.body.Bytes()) // the client has gone
}

// A heldReply passes on only the headers.
type heldReply struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (h *heldReply) WriteHeader(status int)      { h.status = status }
func (h *heldReply) Write(p []byte) (int, error) { return h.body.Write(p) }

// methods are those that telemetry names.
var methods = []string{"initialize", "notifications/initialized", "notifications/cancelled", "ping", "server/discover", "subscriptions/listen", "tools/list", "tools/call"}

func (x *exchange) outcome(status int, refused *refusal) telemetry.Outcome {
	o := telemetry.Outcome{HTTPStatus: status, Role: x.role}
	if method := gjson.GetBytes(x.body, "method").Str; slices.Contains(methods, method) {
		o.Method = method
	}
	if tool, isCall := x.body.Call(); isCall && tools.Lookup(tool) != nil {
		o.Tool = tool
	}
	switch reply := x.reply.Load(); {
	case refused != nil:
		o.ErrorType = string(refused.fault.Kind)
	case reply != nil:
		o.Status, o.ErrorType = string(reply.Status), string(reply.Kind)
	case status >= http.StatusBadRequest:
		o.ErrorType = string(envelope.InvalidArgument)
	}
	return o
}
