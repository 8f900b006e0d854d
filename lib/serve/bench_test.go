package serve_test

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"sb/lib/operate/demo"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
)

// BenchmarkCall times calls on the demo from the line in to the line out, in
// this process, so that a profile shows the whole server.
func BenchmarkCall(b *testing.B) {
	db := pgtest.New(b)
	db.Exec(b, demo.SQL)
	dir := b.TempDir()
	if err := demo.WriteDefinitions(dir); err != nil {
		b.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	var documents []string
	for _, file := range files {
		yaml, _ := os.ReadFile(file)
		documents = append(documents, string(yaml))
	}
	a := agenttest.New(b, db, strings.Join(documents, "---\n"))

	serverIn, in, _ := os.Pipe()
	replies, serverOut, _ := os.Pipe()
	defer in.Close()
	go a.Server.Serve(b.Context(), serverIn, serverOut) //nolint:errcheck // a failure shows as a missing reply
	out := bufio.NewReaderSize(replies, 1<<20)
	ask := func(method, params string) {
		fmt.Fprintf(in, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, params)
		if _, err := out.ReadSlice('\n'); err != nil {
			b.Fatal(err)
		}
	}
	ask("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)

	for _, c := range [][3]string{
		{"list", "list_entities", `{}`},
		{"describe", "describe_entity", `{"name":"user"}`},
		{"refusal", "get_metric", `{"name":"total_revenue","group_by":["payment_method.card_number_last4"]}`},
		{"fresh", "query", `{"select":["count(plan.*)"],"where":"plan.id < #"}`},
		{"month", "get_metric", `{"name":"total_revenue","time_grain":"month"}`},
		{"join", "get_metric", `{"name":"total_revenue","group_by":["plan.title"]}`},
		{"full page", "get_metric", `{"name":"usage_volume","group_by":["usage_event.id"]}`},
	} {
		b.Run(c[0], func(b *testing.B) {
			for serial := 0; b.Loop(); serial++ { // which stands in for #, so that no rows are reused
				ask("tools/call", `{"name":"`+c[1]+`","arguments":`+strings.ReplaceAll(c[2], "#", strconv.Itoa(serial))+`}`)
			}
		})
	}
}
