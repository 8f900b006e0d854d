package dashboard

import (
	"fmt"
	"html"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"sb/lib/audit"
	"sb/lib/policy/identity"
	"sb/lib/serve/envelope"
	"sb/lib/serve/tools"
	"sb/lib/serve/viewlink"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

var commandBlock = regexp.MustCompile(`(?s)<pre class="command">(.*?)</pre>`)

// commands returns those that a page gives, as they would be copied.
func (s site) commands(path string) (commands []string) {
	_, body := s.get(path)
	for _, m := range commandBlock.FindAllStringSubmatch(body, -1) {
		commands = append(commands, html.UnescapeString(m[1]))
	}
	return commands
}

// paste runs a command in a shell, in a folder that has no store.
func paste(t *testing.T, command string) sbtest.Result {
	bin := sbtest.BinDir(t)
	sh := sbtest.Program(t, "sh")
	return sbtest.Run(t, sbtest.Cmd{Args: []string{sh, "-c", "PATH=" + bin + ":$PATH; " + command}, Dir: t.TempDir(), Env: []string{"LOG_URL=" + os.Getenv("LOG_URL")}})
}

// A testLog is a log of five rows beside a store, and the ways of someone who owns it.
type testLog struct {
	Options
	t      *testing.T
	tamper func(statement string)
	// rollBack leaves the log as a copy that was made at that many rows.
	rollBack func(rows int)
}

func inBothLogs(t *testing.T, test func(*testing.T, testLog)) {
	t.Run("store", func(t *testing.T) {
		l := testLog{Options: Options{StorePath: fixture(t, filepath.Join(t.TempDir(), "it's a store.db"), 1)}, t: t}
		l.tamper = func(statement string) { tamper(l.StorePath, statement) }
		l.rollBack = func(rows int) {
			tamperUnseen(l.StorePath, fmt.Sprintf("DELETE FROM mcp_audit WHERE id > %d; UPDATE sqlite_sequence SET seq = %[1]d", rows))
		}
		l.add(3)
		test(t, l)
	})
	t.Run("postgres", func(t *testing.T) {
		db := pgtest.New(t)
		t.Setenv("LOG_URL", db.URL)
		l := testLog{Options: Options{StorePath: fixture(t, storePath(t), 1), Audit: audit.Location{URLEnv: "LOG_URL"}}, t: t}
		_, _, err := l.Audit.Setup(t.Context(), audit.Roles{})
		sbtest.Check(t, err)
		l.tamper = func(statement string) {
			db.Exec(t, "ALTER TABLE mcp_audit DISABLE TRIGGER mcp_audit_no_change;"+statement+"; ALTER TABLE mcp_audit ENABLE TRIGGER mcp_audit_no_change")
		}
		l.rollBack = func(rows int) {
			db.Exec(t, fmt.Sprintf("SET LOCAL sb.archiving = on; DELETE FROM mcp_audit WHERE id > %d; UPDATE mcp_audit_issued SET id = %[1]d", rows))
		}
		l.add(5)
		test(t, l)
	})
}

func (l testLog) add(n int) {
	for range n {
		l.append(audit.Entry{Tool: "list_joins"})
	}
}

func (l testLog) append(e audit.Entry) {
	log := sbtest.Must(l.Audit.Open(l.t.Context(), l.StorePath))
	defer log.Close()
	e.Status = envelope.Success
	sbtest.Check(l.t, log.Append(l.t.Context(), e))
}

// agreesWithItsCommand runs the command on the card of a broken chain.
func (s site) agreesWithItsCommand(fault string) {
	s.t.Helper()
	s.shows("audit", "chain is broken", fault)
	command := s.commands("audit")[0]
	if got := paste(s.t, command); got.Code != 1 || !strings.Contains(got.Stdout, fault) {
		s.t.Errorf("%s does not say %q: %+v", command, fault, got)
	}
}

func TestAnEditShowsOnEveryPageAndLeavesATrace(t *testing.T) {
	inBothLogs(t, func(t *testing.T, l testLog) {
		told := new(sbtest.Buffer)
		l.Logf = func(format string, a ...any) { fmt.Fprintf(told, format+"\n", a...) }
		s := serve(t, l.Options)
		s.shows("audit", "intact through row 5", "!schema was changed")
		s.postponeFullPass()
		l.tamper("UPDATE mcp_audit SET duration_us = 7 WHERE id = 4; UPDATE mcp_audit SET duration_us = 0 WHERE id = 4")
		s.shows("audit", "intact through row 5", "schema was changed")

		s.postponeFullPass()
		l.tamper("UPDATE mcp_audit SET duration_us = 7 WHERE id = 4")
		for _, entry := range menu {
			s.shows(strings.TrimPrefix(entry.Link, "./"), "The audit chain is broken")
		}
		s.agreesWithItsCommand("row 4: chain mismatch")

		l.tamper("UPDATE mcp_audit SET duration_us = 0 WHERE id = 4")
		s.shows("metrics", "changed back", "!is broken")
		s.shows("audit", "whole again through row 5", "row 4: chain mismatch", "!intact")
		s.shows("call?id=4", "Chain restored")
		if !regexp.MustCompile(`^the audit chain is broken at .*row 4.*\nthe audit chain is whole again.*\n$`).MatchString(told.String()) {
			t.Errorf("the operator was told:\n%s", told)
		}
	})
}

func TestAnOlderLogIsAFaultByTheCardsCommand(t *testing.T) {
	inBothLogs(t, func(t *testing.T, l testLog) {
		s := serve(t, l.Options)
		s.shows("audit", "intact through row 5")
		s.postponeFullPass()
		l.rollBack(3)
		s.agreesWithItsCommand("the log had 5 rows and now has 3")
		s.shows("call?id=5", "Row 5 is missing", "Earlier")
		l.add(3)
		s.get("verify")
		s.agreesWithItsCommand("row 5 no longer has the hash")
		s.shows("audit", "!changed it back")
	})
}

func TestACheckpointOutlastsTheDashboard(t *testing.T) {
	inBothLogs(t, func(t *testing.T, l testLog) {
		l.CheckpointPath = filepath.Join(t.TempDir(), "checkpoint")
		s := serve(t, l.Options)
		s.shows("metrics", "could not be checked")
		advance := "sb-audit verify --checkpoint " + l.CheckpointPath + " " + s.logFlags()
		paste(t, advance)
		s.shows("audit", "intact through row 5", "extends the checkpoint at row 5")
		l.add(1)
		paste(t, advance)
		s.shows("audit", "extends the checkpoint at row 6")
		s.chain.finish()

		l.rollBack(4)
		s = serve(t, l.Options)
		s.shows("", "does not extend the checkpoint")
		s.agreesWithItsCommand("the log had 6 rows and now has 4")
	})
}

func TestAMissingRowHasAPage(t *testing.T) {
	inBothLogs(t, func(t *testing.T, l testLog) {
		l.tamper("DELETE FROM mcp_audit WHERE id IN (3, 5)")
		s := serve(t, l.Options)
		s.agreesWithItsCommand("row 5: missing")
		s.shows("call?id=5", "Row 5 is missing", "the log ends at row 4")
		s.shows("call?id=3", "Row 3 is missing", "Earlier Later")
		s.shows("call?id=9", "Not found", "It ends at row 4")
		s.crawl("audit")
	})
}

func TestACallIsFoundBySubjectDayAndCaller(t *testing.T) {
	inBothLogs(t, func(t *testing.T, l testLog) {
		long := `{"select":["` + strings.Repeat("order.total, ", 40) + `"],"where":"city \u003c '%s'"}`
		l.append(audit.Entry{Tool: "query", Caller: "cursor 1.2", Person: "ada", Role: "finance", Arguments: fmt.Sprintf(long, `\u00c9vry`)})
		l.append(audit.Entry{Tool: "query", Caller: "zed 0.9", Person: "bob", Arguments: fmt.Sprintf(long, "Oslo")})
		s := serve(t, l.Options)
		s.shows("audit", "ada finance cursor 1.2", "city < 'Évry'", "city < 'Oslo'")
		s.shows("call?id=6", "city < 'Évry'", `!\u00`)
		shown := regexp.MustCompile(` 6 (\S+ \S+) 0.0 ms ada`).FindStringSubmatch(s.text("audit"))[1]
		day, second := shown[:len(time.DateOnly)], url.QueryEscape(shown)
		s.shows("audit?q=order.total&caller=cursor&since="+day+"&until="+day, "ada finance", "!bob", "!list_joins success")
		s.shows("audit?q=évry&since="+second+"&until="+second+"+UTC", "ada finance", "!bob")
		s.shows("audit?q=oslo&caller=ada", "No rows.")
		s.shows("audit?until=1h", "No rows.")
		s.shows("audit?until=then", "For Until, give a duration")
		s.shows("audit?q="+strings.Repeat("a+", 17), "at most 16 words")
	})
}

func TestViewings(t *testing.T) {
	s, agent, _ := newShop(t)
	s.shows("viewings", "No viewings")
	agent.Server.LinkPrefix = func() string { return "/" }
	link := agent.Call(t, "get_metric", `{"name": "revenue", "group_by": ["customer.email"]}`).Get("error.recovery.view").Str
	sbtest.Check(t, agent.Apply(t, "version: 1\nroles: {support: {view: [contact]}}"))
	grace := identity.NewContext(t.Context(), &identity.Identity{Issuer: "https://id.example", Subject: "7", Email: "grace@example.com", Role: "support"})
	sbtest.Must(agent.Server.View(grace, tools.Viewing{Link: viewlink.Secret(path.Base(link)), Caller: "browser", MaxRows: 10}))

	s.shows("viewings?caller=grace&q=customers.email", "grace@example.com support browser", "group_by: customer.email contact", "1 shown", "Asked in row 6 agent refused")
	s.shows("call?id=6", "Viewings of its link", "grace@example.com support")
	s.shows("call?id=8", "The call, and other viewings", "get_metric name: revenue")
}
