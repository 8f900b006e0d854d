// Package serve speaks MCP, in every revision of the protocol that the SDK knows, and hands each
// call to package tools. It has the transport for stdio, and package remote that for HTTP. Begin
// with [Open].
package serve

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/serve/tools"
)

// Name is what the server calls itself, and what hosts know it by.
const Name = "schemabrain"

// An AnswerFunc answers a call, as [tools.Service.Call] does.
type AnswerFunc func(context.Context, tools.Request) tools.Reply

// Protocol returns the SDK's server of the tools, for any transport.
func (s *Server) Protocol(answer AnswerFunc) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: Name, Version: cli.Version()}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	server.AddTool(&mcp.Tool{Name: anyTool, InputSchema: json.RawMessage(`{"type":"object"}`)}, answer.callTool)
	server.AddReceivingMiddleware(route, s.offer)
	return server
}

// Serve answers the messages on in until it ends and all are answered.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	conn := newConnection(ctx, in, out, s.Call, func(tool string) { s.Reject(ctx, tool, "", tools.ErrMalformed) })
	err := s.Protocol(s.Call).Run(context.WithoutCancel(ctx), conn)
	return cmp.Or(err, conn.awaitDirect(), ctx.Err())
}

// The SDK knows one tool, which takes every call, with the real name in the
// context. It would turn away an unknown tool with no envelope, and sort the list.
const anyTool = "any"

type toolNameKey struct{}

func route(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if call, ok := req.(*mcp.CallToolRequest); ok && call.Params != nil {
			ctx, call.Params.Name = context.WithValue(ctx, toolNameKey{}, call.Params.Name), anyTool
		}
		return next(ctx, method, req)
	}
}

// cacheScope keeps a proxy from giving one caller what was offered to another.
const cacheScope = "private"

// offer fills in the instructions and the tools, as the policy has them at the time of asking.
func (s *Server) offer(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		if err != nil {
			return result, err
		}
		switch result := result.(type) {
		case *mcp.InitializeResult:
			result.Instructions = s.Offer(ctx).Instructions
		case *mcp.DiscoverResult:
			result.Instructions, result.CacheScope = s.Offer(ctx).Instructions, cacheScope
		case *mcp.ListToolsResult:
			result.Tools, result.CacheScope = toolList(s.Offer(ctx).Tools), cacheScope
		}
		return result, nil
	}
}

func toolList(offered []tools.Tool) []*mcp.Tool {
	hints := &mcp.ToolAnnotations{ReadOnlyHint: true, DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false)}
	list := make([]*mcp.Tool, len(offered))
	for i, t := range offered {
		list[i] = &mcp.Tool{Name: t.Name, Description: t.Description, InputSchema: t.Schema, Annotations: hints}
	}
	return list
}

// callTool gives the envelope in both forms, since hosts differ in which they
// show. It is an MCP error only for an unknown tool: on those some hosts drop
// the envelope, and with it the recovery.
func (answer AnswerFunc) callTool(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	name, _ := ctx.Value(toolNameKey{}).(string)
	reply := answer(ctx, tools.Request{Tool: name, Arguments: req.Params.Arguments, Caller: caller(req.ClientInfo())})
	return &mcp.CallToolResult{
		Content:           []mcp.Content{&mcp.TextContent{Text: string(reply.JSON)}},
		StructuredContent: json.RawMessage(reply.JSON),
		IsError:           tools.Lookup(name) == nil,
	}, nil
}

// caller returns a host's name for itself, as the log has it.
func caller(client *mcp.Implementation) string {
	if client == nil {
		return ""
	}
	return text.Clip(strings.TrimSpace(client.Name+" "+client.Version), 120)
}
