package main

import (
	"io"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"sb/lib/test/agenttest"
	"sb/lib/test/sbtest"
)

func TestView(t *testing.T) {
	sbtest.SkipOnWindows(t, "it needs a pseudo-terminal")
	db := database(t)
	db.Exec(t, `UPDATE invoices SET email = CASE id WHEN 1 THEN 'ada@example.com' ELSE E'=x\x1b[2J\u009b' END`)
	dir, env := filepath.Dir(agenttest.New(t, db, definitions).StorePath), []string{"DATABASE_URL=" + db.URL}
	// The link outlives the server that made it.
	call := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-mcp", "call", "get_metric", `{"name":"billed","group_by":["invoice.email"],"order_by":[{"column":"billed"}],"limit":1}`}, Env: env, Dir: dir})
	link := gjson.Get(call.Stdout, "error.recovery.view").Str

	if got := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-mcp", "view", link}, Env: env, Dir: dir}); got.Code != 2 || got.Stdout != "" || !strings.Contains(got.Stderr, "terminal") {
		t.Errorf("with no terminal: %+v", got)
	}
	for _, c := range []struct {
		line   string
		toFile bool
		code   int
		want   string
	}{
		{link, false, 0, "Invoice email    Billed\r\nada@example.com  5\r\nsb-mcp: the agent asked for only these rows"},
		{path.Base(link) + " --all", false, 0, `=x\x1b[2J\u009b`},
		{link + " --all --csv", false, 0, `"'=x\x1b[2J\u009b",7`},
		{link + " --all --csv", true, 0, "\"Invoice email\",\"Billed\"\r\n\"ada@example.com\",5\r\n\"'=x\x1b[2J\u009b\",7\r\n"},
		{link + " --json", true, 0, `{"invoice.email":"ada@example.com","billed":5}` + "\n"},
		{link + " --pii-block contact", false, 1, "the policy does not allow"},
		{"4fQ9zKp2LmXw7TbR1cVd", false, 1, "expired"},
		{link + " --source host=" + dir, false, 2, "cannot be answered now"},
		{link + "x", false, 2, "not a whole link"},
		{link + " --json --csv", false, 2, "not both"},
	} {
		screen, terminal, err := pty.Open()
		sbtest.Check(t, err)
		var file strings.Builder
		cmd := exec.CommandContext(t.Context(), sbtest.Bin(t, "sb-mcp"), strings.Fields("view "+c.line)...)
		cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, env, terminal, terminal, terminal
		if c.toFile {
			cmd.Stdout = &file
		}
		sbtest.Check(t, cmd.Start())
		terminal.Close()
		shown, _ := io.ReadAll(screen) // which ends with an error on Linux
		_ = cmd.Wait()                 // the exit status tells
		screen.Close()
		if c.toFile && file.String() != c.want || !c.toFile && !strings.Contains(string(shown), c.want) || cmd.ProcessState.ExitCode() != c.code {
			t.Errorf("view %s: exit %d, %q on the terminal and %q in the file", c.line, cmd.ProcessState.ExitCode(), shown, &file)
		}
	}
}
