package serve

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"sb/lib/serve/envelope"
)

// MaxMessageBytes is the size of the largest message, on any transport.
const MaxMessageBytes = 4 << 20

const methodCall = "tools/call"

// A Message is what a host has sent. It may be cut short, or no JSON at all.
type Message []byte

// Call reports whether the message may have been meant as a call, and of which tool.
func (m Message) Call() (tool string, isCall bool) {
	if bytes.Contains(m, []byte(`"`+methodCall+`"`)) || gjson.GetBytes(m, "method").Str == methodCall {
		return gjson.GetBytes(m, "params.name").Str, true
	}
	return "", false
}

// Refusal returns a JSON-RPC error in reply, under the message's id if that can be made out.
func (m Message) Refusal(code int, why string) []byte {
	id := "null"
	if v := gjson.GetBytes(m, "id"); code != jsonrpc.CodeParseError && (v.Type == gjson.Number || v.Type == gjson.String) && json.Valid([]byte(v.Raw)) {
		id = v.Raw
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, envelope.Marshal(why))
}
