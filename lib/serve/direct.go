package serve

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"sb/lib/cli"
	"sb/lib/serve/envelope"
	"sb/lib/serve/tools"
)

// A DirectCall is a call of the usual form, which is answered without the SDK. That decodes a message
// four to six times, which costs as much as a small query's answer. Any message with something unusual
// or wrong in it is left to the SDK.
type DirectCall struct {
	tools.Request
	// NoHandshake is set if it is of [NoHandshakeRevision]. Only then does it name its caller.
	NoHandshake bool
	id          gjson.Result
}

// NoHandshakeRevision is the first revision of the protocol in which each request stands alone.
const NoHandshakeRevision = "2026-07-28"

var usualID = regexp.MustCompile(`^(0|[1-9]\d{0,14}|"[\w.:-]*")$`)

// DirectCall reads a message that is valid JSON, and reports whether it is such a call.
func (m Message) DirectCall() (call DirectCall, ok bool) {
	message, whole := members(gjson.ParseBytes(m), "jsonrpc", "id", "method", "params")
	params, wholeParams := members(message[3], "name", "arguments", "_meta")
	name, arguments, meta := params[0], params[1], params[2]
	if !whole || !wholeParams || message[0].Str != "2.0" || !usualID.MatchString(message[1].Raw) || message[2].Str != methodCall ||
		tools.Lookup(name.Str) == nil || arguments.Exists() && !arguments.IsObject() || meta.Exists() && !meta.IsObject() {
		return call, false
	}
	fields, _ := members(meta, mcp.MetaKeyProtocolVersion, mcp.MetaKeyClientCapabilities, mcp.MetaKeyClientInfo) // hosts add keys of their own
	version, capabilities, client := fields[0], fields[1], fields[2]
	call = DirectCall{tools.Request{Tool: name.Str, Arguments: []byte(arguments.Raw)}, version.Exists(), message[1]}
	if !call.NoHandshake {
		return call, !client.Exists()
	}
	call.Caller = callerIn(client)
	return call, version.Str == NoHandshakeRevision && capabilities.IsObject() && (client.IsObject() || !client.Exists())
}

func callerIn(clientInfo gjson.Result) string {
	return caller(&mcp.Implementation{Name: clientInfo.Get("name").Str, Version: clientInfo.Get("version").Str})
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
	string(envelope.Marshal(mcp.Implementation{Name: Name, Version: cli.Version()})), "}",
}, "")

// Response returns the message with which the SDK would give a reply.
func (c DirectCall) Response(reply tools.Reply) []byte {
	b := make([]byte, 0, 5*len(reply.JSON)/2+256) // it stands there twice, once with escapes
	b = append(b, `{"jsonrpc":"2.0","id":`+c.id.Raw+`,"result":{"content":[{"type":"text","text":`...)
	b = append(gjson.AppendJSONString(b, string(reply.JSON)), `}],"structuredContent":`...)
	b = append(b, reply.JSON...)
	if c.NoHandshake {
		b = append(b, noHandshakeFields...)
	}
	return append(b, "}}"...)
}
