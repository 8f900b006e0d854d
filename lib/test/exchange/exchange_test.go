package exchange

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/test/agenttest"
)

const probesPerWorld = 70

func TestRepliesAreAlikeWhereOnlySecretsDiffer(t *testing.T) {
	required := []string{
		"confidential values changed", "answered", "answered by cells", "answered with a pool", "refused",
		"failed in the database", "with samples", "with near values", "with SQL",
	}
	eachWorld(t, required, func(t *testing.T, w *world, seen *tally) {
		calls := w.otherCalls()
		for range probesPerWorld {
			calls = append(calls, w.newProbe())
		}
		seemsLarge := w.chance(30)
		original, _ := w.serve(t, w.dml(asStored), seemsLarge)
		respelled, _ := w.serve(t, w.dml(w.respelling()), seemsLarge)
		changed, all := w.exchangeSecrets()
		exchanged, _ := w.serve(t, w.dml(asStored), seemsLarge)
		seen.add("confidential values", all)
		seen.add("confidential values changed", changed)

		for _, c := range calls {
			reply := original.Call(t, c.tool, c.arguments)
			wantAlike(t, "other spellings", c, reply, respelled)
			wantAlike(t, "other confidential values", c, reply, exchanged)
			if kind := reply.Get("error.kind").Str; kind == "internal_error" || kind == "schema_drift" {
				t.Errorf("%s\n%s\n%s", c, reply.Get("error.message"), lastLines(original.Log(), 30))
			}
			seen.note(casesOf(c, reply))
		}
	})
}

// link matches all that may differ between two replies.
var link = regexp.MustCompile(`"view":"[^"]*"`)

func wantAlike(t *testing.T, change string, c call, reply gjson.Result, twin *agenttest.Agent) {
	t.Helper()
	want, got := link.ReplaceAllString(reply.Raw, "link"), link.ReplaceAllString(twin.Call(t, c.tool, c.arguments).Raw, "link")
	if got == want {
		return
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	from := max(0, at-150)
	t.Errorf("%s change the reply to %s\n from …%.400s\n   to …%.400s", change, c, want[from:], got[from:])
}

func lastLines(log string, n int) string {
	lines := strings.Split(log, "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}

func casesOf(c call, reply gjson.Result) map[string]bool {
	isAnswered := reply.Get("data.rows.#").Int() > 0
	return map[string]bool{
		c.tool:                   true,
		"answered":               isAnswered,
		"answered by cells":      isAnswered && strings.Contains(reply.Get("notes").Raw, "Confidential"),
		"answered with a pool":   strings.Contains(reply.Get("data.rows").Raw, other),
		"refused":                reply.Get("status").Str == "refused",
		"mistaken":               reply.Get("status").Str == "error",
		"failed in the database": strings.Contains(reply.Get("error.message").Str, "SQLSTATE"),
		"with samples":           strings.Contains(reply.Raw, `"sample_values"`),
		"with near values":       reply.Get("data.near_values").Exists(),
		"with SQL":               reply.Get("data.sql_skeleton").Str != "",
	}
}
