package oracle

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	getmetric "sb/lib/query/request"

	"github.com/tidwall/gjson"

	"sb/lib/query"
	"sb/lib/serve/envelope"
)

// check compares an answer with the lines of the oracle. It returns those
// that the answer holds.
func (ev *evaluation) check(answer gjson.Result, lines []line) ([]line, error) {
	data := answer.Get("data")
	rows := data.Get("rows").Array()
	rest := lines[min(ev.offset, len(lines)):]
	page := onePage(answer, rest, ev.limit)
	for i, l := range page[:min(len(page), len(rows))] {
		if key := ev.mismatch(rows[i], l); key != "" {
			return nil, fmt.Errorf("row %d differs in %q: got %s, want %s", i, key, rows[i].Raw, ev.describe(l))
		}
	}
	truncated, status, next := len(page) < len(rest), "success", 0
	switch {
	case truncated:
		status, next = "partial", ev.offset+len(page)
	case !slices.ContainsFunc(page, func(l line) bool { return l.backed }):
		status = "empty"
	}
	if ev.degraded {
		status = "degraded"
	}
	const format = "status %v, %v rows, row_count %v, truncated %v, offset %v"
	got := fmt.Sprintf(format, answer.Get("status"), len(rows), data.Get("row_count"), data.Get("truncated"), data.Get("offset").Int())
	switch want := fmt.Sprintf(format, status, len(page), len(page), truncated, next); {
	case got != want:
		return nil, fmt.Errorf("got %s; want %s", got, want)
	case len(answer.Raw) > envelope.MaxBytes:
		return nil, fmt.Errorf("the answer has %d bytes", len(answer.Raw))
	case !data.Get("groups_overlap").Bool() && ev.overlaps(lines):
		return nil, fmt.Errorf("a row counts in two groups, and groups_overlap is false")
	}
	return page, nil
}

// onePage returns the rows that an answer should hold: as many as the limit, unless it is full.
func onePage[T any](answer gjson.Result, rows []T, limit int) []T {
	if len(answer.Raw) > envelope.MaxBytes*9/10 {
		limit = min(limit, int(answer.Get("data.rows.#").Int()))
	}
	return rows[:min(limit, len(rows))]
}

// An entry is one key of a row.
type entry struct {
	key   string
	value value
	kind  kind
}

func (ev *evaluation) entries(l line) (entries []entry) {
	if ev.grain != "" {
		entries = append(entries, entry{"time_bucket", l.bucket, bucketKind(ev.grain, ev.instants)})
	}
	for i, g := range ev.groups {
		entries = append(entries, entry{fmt.Sprint("group_col_", i), l.group[i], g.column.kind})
	}
	for _, m := range ev.outputs() {
		entries = append(entries, entry{m.name, l.values[m], m.kind()})
	}
	return entries
}

func (e entry) String() string {
	if n, ok := e.value.(number); ok {
		return fmt.Sprintf("%s=%s", e.key, new(big.Float).SetPrec(200).SetRat(n.Rat).Text('g', 40))
	}
	return fmt.Sprintf("%s=%s", e.key, spell(e.value, e.kind))
}

func (ev *evaluation) describe(l line) string { return list(ev.entries(l), entry.String) }

// mismatch returns the first key in which a row is not the line, or "".
func (ev *evaluation) mismatch(row gjson.Result, l line) string {
	got, want := row.Map(), ev.entries(l)
	for _, e := range want {
		if !got[e.key].Exists() || !matches(got[e.key], e, ev.zone) {
			return e.key
		}
	}
	if len(got) != len(want) {
		return "its keys"
	}
	return ""
}

func matches(got gjson.Result, want entry, zone *time.Location) bool {
	switch v := want.value.(type) {
	case nil:
		return got.Type == gjson.Null
	case bool:
		return got.Raw == fmt.Sprint(v)
	case number:
		return matchesNumber(got, v)
	case caseless: // any of the spellings may stand for the rest
		return got.Type == gjson.String && strings.EqualFold(got.Str, v.text)
	case time.Time:
		if want.kind == instantKind {
			want.value = v.In(zone)
			if want.key == "time_bucket" && v.In(zone).Minute() != 0 { // it began as the clocks moved by half an hour
				want.value = v.In(time.FixedZone(v.Add(time.Hour).In(zone).Zone()))
			}
			got.Str = strings.Replace(got.Str, "+00:00", "Z", 1)
		}
	}
	return got.Type == gjson.String && got.Str == spell(want.value, want.kind)
}

func matchesNumber(got gjson.Result, want number) bool {
	text := got.Raw
	if got.Type == gjson.String {
		text = got.Str
	}
	r, ok := new(big.Rat).SetString(text)
	if !ok {
		return false
	}
	// A number is text only where a double would lose digits of it.
	if f, _ := r.Float64(); (want.double || parseNumber(fmt.Sprint(f)).Cmp(r) == 0) != (got.Type == gjson.Number) {
		return false
	}
	if !want.rounded && want.slack == 0 {
		return r.Cmp(want.Rat) == 0
	}
	return distance(number{Rat: r}, want) <= 2*want.slack+want.size()*1e-14
}

// checkFilterByShown asks again, with a filter by a number that the answer shows. The row
// that showed it must be among those that are left.
func (s *stage) checkFilterByShown(req *request, answer gjson.Result) error {
	rows, m := answer.Get("data.rows").Array(), pick(s.dice, req.outputs()...)
	if len(rows) == 0 || m.kind() != numberKind || len(req.groups) == 0 && req.grain == "" && len(req.outputs()) > 1 {
		return nil
	}
	row := pick(s.dice, rows...)
	shown := row.Map()[m.name]
	if shown.Type == gjson.Null {
		return nil
	}
	again := *req
	again.having = append(slices.Clone(req.having), filter{metric: m, op: "eq", operands: []operand{{text: strings.Trim(shown.Raw, `"`)}}})
	again.limit, again.offset = getmetric.DefaultLimit, 0
	plan, refusal := compileJSON(s.compiler, again.arguments())
	if refusal != nil {
		return refusal
	}
	filtered, _, err := ask(s.t.Context(), s.source, plan)
	found := strings.Contains(strings.ToLower(filtered.Get("data.rows").Raw), strings.ToLower(row.Raw))
	if err == nil && !found && !filtered.Get("data.truncated").Bool() {
		err = fmt.Errorf("%s does not find the row %s", again.arguments(), row.Raw)
	}
	return err
}

// oddSession has settings that a person's psql might.
func oddSession() string {
	// Citus itself garbles a backslash without standard_conforming_strings.
	return "SET TimeZone = 'Pacific/Chatham'; SET jit = off; SET standard_conforming_strings = " + ifElse(*citus, "on", "off") + ";\n"
}

// checkShownSQL runs the two forms of the query that people see.
func (s *stage) checkShownSQL(plan *query.Compiled, answer gjson.Result, want [][]*string, limit int) error {
	params := answer.Get("data.sql_params").Map()
	var values []string
	for i := range len(params) {
		values = append(values, quoteText(params[fmt.Sprint("$", i+1)].String()))
	}
	prepared := "PREPARE shown AS " + answer.Get("data.sql_skeleton").Str + "; EXECUTE shown"
	if values != nil {
		prepared += "(" + strings.Join(values, ", ") + ")"
	}
	want = want[:min(limit, len(want))]
	queries := []string{plan.SQL(), prepared}
	if answer.Get("data.sql_skeleton").Str == "" || s.compiler.Model.HasTenants() {
		queries = queries[:1] // too long to show, or shown without the role's rule
	}
	for _, sql := range queries {
		got, err := s.db.Server.Query(s.t.Context(), s.db.Name, oddSession()+sql)
		if err != nil {
			return fmt.Errorf("%w\nin %s", err, sql)
		}
		if !slices.EqualFunc(got, want, func(g [][]byte, w []*string) bool {
			return len(g) <= len(w) && slices.EqualFunc(g, w[:len(g)], sameText)
		}) {
			return fmt.Errorf("another session gets other rows: %q\nfrom %s", got, sql)
		}
	}
	return nil
}

// sameText reports whether two sessions printed the same value.
func sameText(got []byte, want *string) bool {
	if got == nil || want == nil {
		return got == nil && want == nil
	}
	return string(got) == *want || sameCaseless(string(got), *want) || inUTC(string(got)) == inUTC(*want)
}

// inUTC returns one text for an instant, in whichever zone it was printed, and any other text as it is.
func inUTC(text string) string {
	for _, offset := range []string{"Z07", "Z07:00", "Z07:00:00"} {
		if t, err := time.Parse(time.DateTime+offset, text); err == nil {
			return t.UTC().String()
		}
	}
	return text
}
