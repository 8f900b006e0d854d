package acceptance

import (
	"testing"

	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
)

func members(t *testing.T) *agenttest.Agent {
	t.Helper()
	t.Parallel()
	a := serveKeys(t, database(t, `
		CREATE TABLE member (id int PRIMARY KEY, full_name text, email text, notes text, birth_date date, password text, salary int, profile jsonb);
		CREATE TABLE sale (id int PRIMARY KEY, member_id int REFERENCES member, total int);
		INSERT INTO member SELECT i, 'Ann Lee', i || CASE WHEN i = 6 THEN '+test' ELSE '' END || '@example.com', 'Called about the late parcel, twice', '1990-01-01', 'x', 1000 * i,
			jsonb_build_object('plan', 'pro', 'income', i, 'phone', '+1 555 010 000' || i) FROM generate_series(1, 6) i;
		INSERT INTO sale VALUES (1, 1, 10), (2, 2, 30), (3, 6, 50)`), "")
	apply(t, a, entity("member", "member", "id", `where: "email not like '%+test@%'"`, "columns:",
		`  domain: {expr: "split_part(email, '@', 2)"}`,
		`  is_first: {expr: "email like '1%'"}`,
		`  income: {expr: "(profile ->> 'income')::int"}`,
		`  weak: {expr: length(password) < 8}`,
	), metric("early", "count", "member.id", `where: "birth_date < '2000-01-01' and not is_first"`))
	return a
}

const byEmail = `{"select":["sale.total"],"where":"member.email = '2@example.com'"}`

func TestWhatAnAgentMayDoWithPersonalColumns(t *testing.T) {
	a := members(t)
	answers(t, a, []answer{
		{"counts and tests for NULL", `{"select":["count(member.email)","count(distinct member.full_name)"],"where":"member.notes is not null"}`, "5|1"},
		{"the operator's own tests", `{"name":"early"}`, "4"},
	})
	wantRefused(t, a, byEmail,
		`{"select":["member.id"],"order_by":["member.email"]}`,
		`{"select":["count(member.*)"],"where":"nullif(left(member.email, 1), 'k') is null"}`,
		`{"let":["member.initial = left(email, 1)"],"select":["count(distinct member.initial)"]}`,
		`{"select":["member.id","rank() over (order by member.birth_date)"]}`,
		`{"select":["first(member.id order by member.email)"]}`,
		`{"select":["member.email as e"],"then":[{"select":["count(*)"]}]}`,
		`{"select":["member.id"],"where":"member.is_first"}`,
		`{"select":["count(member.*)"],"time_dimension":"member.birth_date","time_range":{"end":"1990-01-01"}}`)
}

func TestLookupGivesEqualityAlone(t *testing.T) {
	a := members(t)
	failure, _ := wantError(t, a, byEmail, envelope.PIIBlocked)
	wantText(t, failure.Get("error.message").Str, "`public.member.email: {sensitivity: public}`", "`lookup: [contact]`")
	writePolicyFile(t, a, document("lookup: [contact]"))
	wantRefused(t, a, byEmail) // until it is applied
	apply(t, a, document("lookup: [contact]"))
	wantRows(t, a, byEmail, "30")
	wantRefused(t, a, `{"select":["member.email"]}`, `{"select":["member.id"],"where":"member.email in ('a', 'b')"}`, `{"select":["member.id"],"where":"member.notes = 'a'"}`)
}

func TestAllowOpensACategory(t *testing.T) {
	a := members(t)
	apply(t, a, document("allow: [contact, free_text, financial]"))
	wantRows(t, a, `{"select":["upper(member.full_name)","member.email","left(member.notes, 6)","member.salary"],"limit":1}`, "ANN LEE|1@example.com|Called|1000")
	wantRefused(t, a, `{"select":["member.password"]}`)
	apply(t, a, document("allow: [contact]", "block: [contact]"))
	wantRefused(t, a, `{"select":["count(member.full_name)"]}`)
	if err := a.Apply(t, document("allow: [credential]")); err == nil {
		t.Error("the floor was allowed")
	}
}

func TestAComputedColumnCanHaveATagOfItsOwn(t *testing.T) {
	a := members(t)
	const byDomain = `{"select":["member.domain","count(*)"]}`
	failure, _ := wantError(t, a, byDomain, envelope.PIIBlocked)
	wantText(t, failure.Get("error.message").Str, "`member.domain: {sensitivity: internal}`")
	yaml := policy("", "member.domain: {sensitivity: public}", "member.weak: {sensitivity: public}", "member.income: {sensitivity: confidential, categories: [financial]}")
	apply(t, a, yaml)
	writePolicyFile(t, a, yaml)
	answers(t, a, []answer{
		{"an open one", byDomain, "example.com|5"},
		{"in an expression", `{"select":["sale.id","upper(member.domain)"]}`, "1|EXAMPLE.COM; 2|EXAMPLE.COM; 3|null"},
		{"a confidential one has cells", `{"select":["avg(member.income)"]}`, "3"},
	})
	wantRefused(t, a, `{"select":["member.email"]}`, `{"select":["member.income"]}`, `{"select":["member.weak"]}`)
}

func TestARefusalSuggestsIDsForNames(t *testing.T) {
	a := members(t)
	for request, rows := range map[string]string{
		`{"select":["member.full_name","member.email","sum(sale.total) as spent"],"order_by":["spent desc","full_name"],"where":"member.id < 6"}`: "[[2,30],[1,10]]",
		`{"from":"member","select":["id","full_name as who"],"order_by":["who"],"limit":1}`:                                                       "[[1]]",
		`{"name":"early","group_by":["member.full_name"],"limit":1}`:                                                                              `[{"group_col_0":2,"early":1}]`,
	} {
		_, nearest := wantError(t, a, request, envelope.PIIBlocked)
		wantFields(t, nearest, "data.rows", rows)
	}
}
