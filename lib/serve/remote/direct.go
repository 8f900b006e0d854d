package remote

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"sb/lib/cli"
	"sb/lib/serve"
	"sb/lib/serve/envelope"
	"sb/lib/serve/tools"
)

// A directCall is a call of the usual form, which is answered without the SDK. That sets up a
// session for each request and decodes its message six times, which costs as much as a small
// query's answer. Any message with something unusual or wrong in it is left to the SDK.
type directCall struct {
	tools.Request
	id          string // as JSON
	noHandshake bool
}

const noHandshakeRevision = "2026-07-28"

var (
	revisions = mcp.SupportedProtocolVersions()
	usualID   = regexp.MustCompile(`^(0|[1-9]\d{0,14}|"[\w.:-]*")$`)
)

// readDirectCall takes a body that is a JSON object.
func readDirectCall(header http.Header, body []byte) (call directCall, ok bool) {
	message, whole := members(gjson.ParseBytes(body), "jsonrpc", "id", "method", "params")
	params, wholeParams := members(message[3], "name", "arguments", "_meta")
	name, arguments, meta := params[0], params[1], params[2]
	revision := header.Get("Mcp-Protocol-Version")
	if !whole || !wholeParams || message[0].Str != "2.0" || !usualID.MatchString(message[1].Raw) || message[2].Str != "tools/call" ||
		tools.Lookup(name.Str) == nil || arguments.Exists() && !arguments.IsObject() || meta.Exists() && !meta.IsObject() ||
		header.Get("Content-Type") != "application/json" || header["Last-Event-Id"] != nil || revision != "" && !slices.Contains(revisions, revision) {
		return call, false
	}
	call = directCall{tools.Request{Tool: name.Str, Arguments: []byte(arguments.Raw)}, message[1].Raw, revision == noHandshakeRevision}
	fields, _ := members(meta, mcp.MetaKeyProtocolVersion, mcp.MetaKeyClientCapabilities, mcp.MetaKeyClientInfo) // hosts add keys of their own
	version, capabilities, client := fields[0], fields[1], fields[2]
	if !call.noHandshake {
		return call, revision < noHandshakeRevision && !version.Exists()
	}
	call.Caller = serve.Caller(&mcp.Implementation{Name: client.Get("name").Str, Version: client.Get("version").Str})
	return call, version.Str == revision && capabilities.IsObject() && (client.IsObject() || !client.Exists()) &&
		header.Get("Mcp-Method") == "tools/call" && header.Get("Mcp-Name") == call.Tool
}

// members returns the values of an object's keys, and whether it has no other key and none twice.
func members(object gjson.Result, keys ...string) (values []gjson.Result, whole bool) {
	values, whole = make([]gjson.Result, len(keys)), object.IsObject()
	for key, value := range object.ForEach {
		i := slices.Index(keys, key.Str)
		whole = whole && i >= 0 && !values[i].Exists()
		if i >= 0 {
			values[i] = value
		}
	}
	return values, whole
}

var noHandshakeFields = strings.Join([]string{
	`,"resultType":"complete","_meta":{`, strconv.Quote(mcp.MetaKeyServerInfo), ":",
	string(envelope.Marshal(mcp.Implementation{Name: serve.Name, Version: cli.Version()})), "}",
}, "")

// write gives the reply that the SDK would.
func (c directCall) write(w http.ResponseWriter, reply tools.Reply) {
	fields := ""
	if c.noHandshake {
		fields = noHandshakeFields
	}
	body := slices.Concat([]byte(`{"jsonrpc":"2.0","id":`+c.id+`,"result":{"content":[{"type":"text","text":`), envelope.Marshal(string(reply.JSON)),
		[]byte(`}],"structuredContent":`), reply.JSON, []byte(fields+"}}"))
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) // the client has gone
}
