package dashboard

import (
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/test/sbtest"
)

// pasteInBash runs a command in an empty folder, which must stay empty. An older sh lacks $'…'.
func (s site) pasteInBash(command string) {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), sbtest.Program(s.t, "bash"), "-c", command)
	cmd.Dir, cmd.Env = s.t.TempDir(), append(os.Environ(), "PATH="+sbtest.BinDir(s.t)+string(os.PathListSeparator)+os.Getenv("PATH"))
	if out, err := cmd.CombinedOutput(); err != nil || len(sbtest.Must(os.ReadDir(cmd.Dir))) > 0 {
		s.t.Fatalf("%s: %v\n%s", command, err, out)
	}
}

// pasteFrom pastes the first command on a page that has the given text.
func (s site) pasteFrom(path, text string) {
	s.t.Helper()
	found := keep(s.commands(path), func(command string) bool { return strings.Contains(command, text) })
	if found == nil {
		s.t.Fatalf("%s has no command with %q:\n%s", path, text, s.text(path))
	}
	s.pasteInBash(found[0])
}

func columnPath(id catalog.ColumnID) string { return "column?name=" + url.QueryEscape(id.String()) }

// TestEveryChoiceWorksAsGiven takes each column through all its choices, each from the page as the
// last one left it, and compares what follows with what the page foretold.
func TestEveryChoiceWorksAsGiven(t *testing.T) {
	s, agent, _ := newCompany(t)
	s.writePolicy("# Ours\nversion: 1\nblock: [financial]\n")
	current := func(id catalog.ColumnID) (*view, *column) {
		s.get("")
		return s.views.last, s.views.last.Policy.byID[id]
	}
	impossible := 0
	for _, name := range []string{"public.employees.password_hash", "public.employees.salary", "public.sales.total", "public.departments.name", "employee.domain", "employee.salt"} {
		id := sbtest.Must(catalog.ParseColumnID(name))
		for i := 0; ; i++ {
			v, c := current(id)
			if i >= len(v.choicesFor(c)) {
				break
			}
			want := v.choicesFor(c)[i]
			if want.Err != nil {
				impossible++
				continue
			}
			before := len(v.metricFaults())
			s.pasteFrom(columnPath(id), want.Command)
			v, c = current(id)
			if c.Level != want.Level || c.Allowed() != want.Allowed || len(v.metricFaults()) != before+len(want.Refused)-len(want.Freed) {
				t.Errorf("after %s: %s, %s and %v\nwant %+v", want.Command, c.Level, c.Allowed(), v.metricFaults(), want)
			}
			shown := agent.Call(t, "query", `{"select": ["`+strings.Replace(strings.TrimPrefix(name, "public."), "s.", ".", 1)+`"]}`).Get("data.rows").IsArray()
			if shown != (want.Level >= internal) {
				t.Errorf("after %s, the agent gets its values: %t", want.Command, shown)
			}
		}
		s.marks(agent)
		s.pasteFrom(columnPath(id), "unset")
		if _, c := current(id); c.Overridden() {
			t.Errorf("%s is still overridden", id)
		}
	}
	if impossible != 5 { // pii and blocked for a part of a breakdown, and the first three for a part of a password
		t.Errorf("%d choices were impossible", impossible)
	}
}

func TestAFreedPasswordIsBlockedAgain(t *testing.T) {
	s, agent, _ := newCompany(t)
	const page = "column?name=public.employees.password_hash"
	s.shows("metrics?q=passwords", "refused", "Change the tag of public.employees.password_hash", "!column_overrides")
	s.shows(page, "It loses the category credential. No value is masked. They gain the metrics: passwords")
	s.pasteFrom(page, " public ")
	s.pasteFrom("column?name=public.employees.birth_date", " internal ")
	s.pasteFrom("column?name=public.employees.salary", " public ")
	if marks := s.marks(agent); len(marks) != 0 {
		t.Errorf("still marked: %q", marks)
	}
	s.shows("pii?show=overridden", "3 columns", "The tagger says pii: the name means a password")
	s.pasteFrom(page, " pii --store-path")
	s.shows(page, "Tag blocked credential")
	if marks := s.marks(agent); len(marks) != 1 {
		t.Errorf("marked: %q", marks)
	}
}

func TestOnlyPublicEndsTheMasking(t *testing.T) {
	s, agent, _ := newCompany(t)
	const page = "column?name=public.employees.email"
	s.shows(page, "public Agents may use it for: anything. No value is masked", "internal Agents may use it for: anything. Addresses")
	for sensitivity, want := range map[string]string{" internal ": "[email]", " public ": "1@example.com"} {
		s.pasteFrom(page, sensitivity)
		if got := agent.Rows(t, `{"select": ["employee.email"], "where": "employee.id = 1"}`); got[0] != want {
			t.Errorf("as%sthe agent got %q", sensitivity, got)
		}
	}
}

func TestCommandsKeepNamesAsText(t *testing.T) {
	s, agent, db := newShop(t)
	db.Exec(t, "ALTER TABLE orders ADD \"$(touch x) `touch y`'; touch z\" int, ADD \"two\nlines' \\\u202e\x1b[2J\" int, ADD \"--help\" int, ADD \"a.b\" int")
	agent.Reindex(t)
	s.get("")
	for _, c := range keep(s.views.last.Policy.columns, func(c *column) bool { return strings.Contains(c.ID.String(), `"`) }) {
		if commands := s.commands(columnPath(c.ID)); strings.ContainsAny(strings.Join(commands, ""), "\n\u202e\x1b") {
			t.Errorf("a terminal would act on %q", commands)
		}
		s.pasteFrom(columnPath(c.ID), " confidential ")
		s.shows(columnPath(c.ID), "Tag confidential")
	}
	s.shows("pii?show=overridden", "8 columns")
}

func TestOverridesThatDriftedCanBeDeleted(t *testing.T) {
	s, agent, db := newCompany(t)
	s.pasteFrom("column?name=public.employees.grade", " pii --store-path")
	s.pasteFrom("column?name=public.sales.sku", " public ")
	db.Exec(t, "ALTER TABLE employees DROP grade; UPDATE sales SET sku = '4111111111111111'")
	agent.Reindex(t)
	s.shows("drift", "override_column_missing", "override_held_back")
	for _, command := range s.commands("drift") {
		s.pasteInBash(command)
	}
	s.shows("drift", "!override_")
}

func TestOpenText(t *testing.T) {
	s, _, _ := newCompany(t)
	page := s.text("pii?show=open")
	if !regexp.MustCompile(`sku text .* 30 different values in 30 sampled rows.* worth a look .* grade text .* code text`).MatchString(page) || strings.Contains(page, "email") {
		t.Errorf("got %s", page)
	}
	s.pasteFrom("column?name=public.employees.grade", " pii --store-path")
	s.pasteFrom("column?name=public.sales.sku", " public ")
	s.shows("pii?show=open", "2 columns", "!grade", "!sku")
	s.shows("pii?q=date+employees", "2 columns", "birth_date", "hired_on")
	s.shows("pii?q=means+a+password", "password_hash", "!email")
}
