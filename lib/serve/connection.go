package serve

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"sb/lib/cli/text"
)

// MaxOpenCalls is how many requests are worked on at once. Others wait unread.
const MaxOpenCalls = 256

// A connection carries one JSON-RPC message a line. Unlike the SDK's own, it
// outlives a bad line, answers all open requests before it reports the end of
// input, leaves a cancelled one unanswered, as the protocol asks, and tells of
// each tools/call that never reaches a tool.
type connection struct {
	in       *bufio.Reader
	messages chan jsonrpc.Message
	answer   AnswerFunc
	rejected func(tool string)
	// ctx ends when the connection is closed.
	ctx       context.Context
	cancelAll func()

	writing sync.Mutex
	out     io.Writer

	mu       sync.Mutex
	open     map[jsonrpc.ID]*openRequest
	answered *sync.Cond
	// host is the caller that the handshake named.
	host string
	// served holds each value of [DirectCall.NoHandshake] with which the SDK has answered a call. It is
	// the judge of whether the session allows such calls.
	served map[bool]bool
	direct errgroup.Group
}

type openRequest struct {
	*jsonrpc.Request
	cancelled bool
	// cancel stands in for the request, if that is a direct call.
	cancel func()
}

func newConnection(ctx context.Context, in io.Reader, out io.Writer, answer AnswerFunc, rejected func(tool string)) *connection {
	ctx, cancel := context.WithCancel(ctx)
	c := &connection{
		in: bufio.NewReaderSize(text.NewReader(in), 64<<10), messages: make(chan jsonrpc.Message), answer: answer, rejected: rejected,
		ctx: ctx, cancelAll: cancel, out: out, open: map[jsonrpc.ID]*openRequest{}, served: map[bool]bool{},
	}
	c.answered = sync.NewCond(&c.mu)
	return c
}

// Connect implements [mcp.Transport].
func (c *connection) Connect(context.Context) (mcp.Connection, error) {
	go c.readMessages()
	return c, nil
}

func (c *connection) SessionID() string { return "" }

func (c *connection) Close() error {
	c.cancelAll()
	return nil
}

func (c *connection) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case msg := <-c.messages:
		return msg, nil
	case <-c.ctx.Done():
		return nil, io.EOF
	}
}

func (c *connection) readMessages() {
	defer c.cancelAll()
	for {
		line, err := c.readLine()
		if msg := c.accept(line); msg != nil {
			select {
			case c.messages <- msg:
			case <-c.ctx.Done():
				return
			}
		}
		if err != nil {
			c.awaitOpen(0)
			return
		}
		c.awaitOpen(MaxOpenCalls - 1)
	}
}

// readLine keeps no more of a long line than shows that it is too long.
func (c *connection) readLine() ([]byte, error) {
	var line []byte
	for {
		piece, err := c.in.ReadSlice('\n')
		if len(line) <= MaxMessageBytes {
			line = append(line, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// awaitOpen waits until no more than n requests await an answer.
func (c *connection) awaitOpen(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.open) > n {
		c.answered.Wait()
	}
}

// accept returns the message of a line. It answers a bad line itself.
func (c *connection) accept(line []byte) jsonrpc.Message {
	switch trimmed := bytes.TrimSpace(line); {
	case len(line) > MaxMessageBytes:
		return c.refuse(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a message has at most %d MiB", MaxMessageBytes>>20))
	case len(trimmed) == 0:
		return nil
	case !json.Valid(trimmed):
		return c.refuse(line, jsonrpc.CodeParseError, "the line is not JSON")
	}
	if call, ok := Message(line).DirectCall(); ok && c.beginDirect(call) {
		return nil
	}
	msg, err := jsonrpc.DecodeMessage(bytes.TrimSpace(line))
	if err != nil {
		return c.refuse(line, jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
	}
	req, ok := msg.(*jsonrpc.Request)
	switch {
	case !ok:
		return nil // the server asks nothing, so expects no response
	case !req.IsCall() && req.Method == methodCall:
		c.rejected(gjson.GetBytes(req.Params, "name").Str)
		return nil
	case !req.IsCall() && req.Method == "notifications/cancelled":
		c.cancel(gjson.GetBytes(req.Params, "requestId"))
	case req.IsCall() && req.Method != "subscriptions/listen" && !c.begin(req): // a subscription is never answered
		return c.refuse(line, jsonrpc.CodeInvalidRequest, "a request with this id is still open")
	}
	return req
}

func (c *connection) begin(req *jsonrpc.Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open[req.ID] != nil {
		return false
	}
	c.open[req.ID] = &openRequest{Request: req}
	return true
}

// beginDirect answers a call in the background, unless it reports false.
func (c *connection) beginDirect(call DirectCall) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	id, err := jsonrpc.MakeID(call.id.Value())
	if err != nil || !c.served[call.NoHandshake] || c.open[id] != nil || c.ctx.Err() != nil {
		return false
	}
	call.Caller = cmp.Or(call.Caller, c.host)
	ctx, cancel := context.WithCancel(c.ctx)
	c.open[id] = &openRequest{cancel: cancel}
	c.direct.Go(func() error {
		defer cancel()
		response := call.Response(c.answer(ctx, call.Request))
		if c.end(id).cancelled {
			return nil
		}
		err := c.writeLine(response)
		if err != nil {
			c.cancelAll()
		}
		return err
	})
	return true
}

// awaitDirect closes the connection, and returns once each direct call is on the record.
func (c *connection) awaitDirect() error {
	c.mu.Lock() // so that none begins after this
	c.cancelAll()
	c.mu.Unlock()
	return c.direct.Wait()
}

// noteServed learns from a request that the SDK has answered.
func (c *connection) noteServed(req *jsonrpc.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch params := gjson.ParseBytes(req.Params); req.Method {
	case "initialize":
		c.host = callerIn(params.Get("clientInfo"))
	case methodCall:
		c.served[params.Get("_meta").Get(gjson.Escape(mcp.MetaKeyProtocolVersion)).Exists()] = true
	}
}

func (c *connection) cancel(requestID gjson.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	id, err := jsonrpc.MakeID(requestID.Value())
	req := c.open[id]
	if err != nil || req == nil {
		return
	}
	req.cancelled = true
	if req.cancel != nil {
		req.cancel()
	}
}

func (c *connection) end(id jsonrpc.ID) *openRequest {
	c.mu.Lock()
	defer c.mu.Unlock()
	req := c.open[id]
	delete(c.open, id)
	c.answered.Broadcast()
	return req
}

// refuse answers a bad line, under its id if that can be made out.
func (c *connection) refuse(line Message, code int, why string) jsonrpc.Message {
	if tool, isCall := line.Call(); isCall {
		c.rejected(tool)
	}
	_ = c.writeLine(line.Refusal(code, why)) // a host that has gone ends the input too
	return nil
}

func (c *connection) Write(_ context.Context, msg jsonrpc.Message) error {
	line, err := encode(msg)
	if err != nil {
		return err
	}
	if resp, ok := msg.(*jsonrpc.Response); ok {
		// The id is freed first, since the host may use it again once it has the reply.
		req := c.end(resp.ID)
		if req != nil && req.Method == methodCall && resp.Error != nil {
			c.rejected(gjson.GetBytes(req.Params, "name").Str)
		}
		if req != nil && resp.Error == nil {
			c.noteServed(req.Request)
		}
		if req != nil && req.cancelled {
			return nil
		}
	}
	return c.writeLine(line)
}

// encode is like [jsonrpc.EncodeMessage], which would parse a result that the SDK has only just written.
func encode(msg jsonrpc.Message) ([]byte, error) {
	resp, ok := msg.(*jsonrpc.Response)
	if !ok || resp.Error != nil || len(resp.Result) == 0 {
		return jsonrpc.EncodeMessage(msg)
	}
	head, err := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: resp.ID})
	return slices.Concat(bytes.TrimSuffix(head, []byte("}")), []byte(`,"result":`), resp.Result, []byte("}")), err
}

func (c *connection) writeLine(line []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(append(line, '\n'))
	return err
}
