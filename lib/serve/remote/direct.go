package remote

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sb/lib/serve"
)

var revisions = mcp.SupportedProtocolVersions()

// readDirectCall is like [serve.Message.DirectCall], and also wants the usual headers.
func readDirectCall(header http.Header, body serve.Message) (serve.DirectCall, bool) {
	call, ok := body.DirectCall()
	revision := header.Get("Mcp-Protocol-Version")
	if !ok || header.Get("Content-Type") != "application/json" || header["Last-Event-Id"] != nil {
		return call, false
	}
	if call.NoHandshake {
		return call, revision == serve.NoHandshakeRevision && header.Get("Mcp-Method") == "tools/call" && header.Get("Mcp-Name") == call.Tool
	}
	return call, revision == "" || revision < serve.NoHandshakeRevision && slices.Contains(revisions, revision)
}

func writeJSON(w http.ResponseWriter, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) // the client has gone
}
