package suggest_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sb/lib/draft/suggest"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

const shop = `
	CREATE TABLE customers (id int PRIMARY KEY);
	CREATE TABLE stores (id int PRIMARY KEY);
	CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, store_id int, total numeric(8,2));
	INSERT INTO stores VALUES (1);
	INSERT INTO orders VALUES (1, NULL, 1, 5)`

type folder struct {
	*fixture
	t   *testing.T
	dir string
}

func newFolder(t *testing.T) folder {
	f := folder{load(t, shop), t, filepath.Join(t.TempDir(), defs.Dir)}
	f.run()
	return f
}

func (f folder) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// run suggests again, and lists the files that were written or are stale.
func (f folder) run(changes ...func(*suggest.Draft)) (lines []string) {
	f.t.Helper()
	opts, err := suggest.Resume(f.dir, f.cat, semantic.Suggested)
	f.must(err)
	d := suggest.FromCatalog(f.cat, opts)
	for _, change := range changes {
		change(d)
	}
	r, err := d.Write(f.dir)
	f.must(err)
	for what, paths := range map[string][]string{"created": r.Created, "refreshed": r.Refreshed, "in the way": r.Edited, "stale": opts.Stale(d)} {
		for _, path := range paths {
			lines = append(lines, what+" "+filepath.ToSlash(path))
		}
	}
	return lines
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f folder) read(name string) string {
	data, err := os.ReadFile(f.path(name))
	f.must(err)
	return string(data)
}

func (f folder) edit(name, from, to string) {
	f.must(os.WriteFile(f.path(name), []byte(strings.ReplaceAll(f.read(name), from, to)), 0o666))
}

func (f folder) applies() {
	f.t.Helper()
	set, err := defs.Read(f.dir)
	f.must(err)
	if faults := model.New(f.cat, &set.Definitions).Faults(); faults != nil {
		f.t.Errorf("faults: %v", faults)
	}
}

func TestRunningAgain(t *testing.T) {
	f := newFolder(t)
	expect(t, f.run(), "")

	f.edit("entities/store.yaml", "\n", "\r\n") // as git may: not an edit
	f.edit("entities/customer.yaml", "One row per customer", "Buyers")
	f.edit("metrics/revenue.yaml", "name: revenue", "name: sales")
	edited := f.read("entities/customer.yaml")
	f.change(t, `
		ALTER TABLE customers ADD deleted_at date; ALTER TABLE stores ADD deleted_at date;
		CREATE TABLE store (id int PRIMARY KEY)`)
	expect(t, f.run(), `
		refreshed entities/store.yaml
		created entities/store_2.yaml
		stale suggested/joins/order_store.yaml`)
	if got := f.read("entities/customer.yaml"); got != edited {
		t.Errorf("an edited file became:\n%s", got)
	}
	if got := f.read("entities/store.yaml"); !strings.Contains(got, "public.stores") || !strings.Contains(got, "is_null") {
		t.Errorf("store should keep its table and gain a filter:\n%s", got)
	}
	f.applies()
}

func TestMovedAndDeletedFilesStaySo(t *testing.T) {
	f := newFolder(t)
	f.must(os.Rename(f.path("suggested/joins/order_store.yaml"), f.path("joins/sold_at.yaml")))
	f.must(os.Remove(f.path("metrics/average_order_value.yaml")))
	expect(t, f.run(), "refreshed entities/order.yaml") // which now has its store
	f.applies()

	f.must(os.Remove(f.path("entities/customer.yaml")))
	expect(t, f.run(), `
		refreshed entities/order.yaml
		stale joins/order_customer.yaml`)

	// A draft that knows nothing of the folder brings nothing back either.
	f.change(t, "ALTER TABLE customers ADD login_count int")
	r, err := suggest.FromCatalog(f.cat, suggest.Options{}).Write(f.dir)
	f.must(err)
	if r.Created != nil {
		t.Errorf("created %v", r.Created)
	}

	for _, name := range []string{"entities", "joins", "metrics", "suggested"} {
		f.must(os.RemoveAll(f.path(name)))
	}
	if got := f.run(); !slices.Contains(got, "created entities/customer.yaml") {
		t.Errorf("an emptied folder got only %v", got)
	}
}

func TestOperatorsDefinitionsAreBuiltOn(t *testing.T) {
	f := folder{load(t, shop), t, t.TempDir()}
	f.must(os.WriteFile(f.path("mine.yaml"), []byte(`
{version: 1, name: Client, binding: {single_table: customers}, identity: id}
---
{version: 1, name: clients, entity: Client, measure: {agg: count, column: id}}`), 0o666))
	got := f.run()
	if slices.ContainsFunc(got, func(s string) bool { return strings.Contains(s, "/customer") || strings.Contains(s, "/client") }) {
		t.Errorf("suggested twice: %v", got)
	}
	if join := f.read("joins/order_customer.yaml"); !strings.Contains(join, "target_entity: Client") {
		t.Errorf("the join should lead to Client:\n%s", join)
	}
	f.applies()
}

func TestRewordingOutlivesAPlainRun(t *testing.T) {
	f := newFolder(t)
	expect(t, f.run(func(d *suggest.Draft) { d.Definitions.Entities[0].Description = "Paid for." }), "refreshed entities/customer.yaml")
	expect(t, f.run(), "")
}

func TestDamagedLedger(t *testing.T) {
	f := newFolder(t)
	f.edit(suggest.LedgerFile, `{"path":"joins`, "<<<<<<< HEAD\n"+`{"path":"joins`)
	if _, err := suggest.Resume(f.dir, f.cat, semantic.Suggested); err == nil || !strings.Contains(err.Error(), "entry 4 is damaged") {
		t.Errorf("got %v", err)
	}
	f.must(os.Remove(f.path(suggest.LedgerFile)))
	before := f.read("entities/order.yaml")
	f.change(t, "ALTER TABLE orders ADD deleted_at date")
	f.run()
	if f.read("entities/order.yaml") != before {
		t.Error("without a ledger, a file was overwritten")
	}
}

func TestExpressionsOfTheOperatorAreHonoured(t *testing.T) {
	f := folder{load(t, `
		CREATE TABLE customers (id int PRIMARY KEY, referrer_id int, code text);
		CREATE TABLE invoices (id int PRIMARY KEY, customer_id int REFERENCES customers, code text, currency text, total numeric(8,2),
			tax_amount numeric(8,2), issued_on date, booked_on date, deleted_at timestamptz);
		CREATE TABLE invoice_lines (id int PRIMARY KEY, invoice_id int REFERENCES invoices, quantity int, fee_amount numeric(8,2), amount numeric(8,2));
		INSERT INTO invoices (id, currency) VALUES (1, 'EUR'), (2, 'JPY')`), t, t.TempDir()}
	f.must(os.WriteFile(f.path("mine.yaml"), []byte(`
{version: 1, name: customer, binding: {single_table: customers}, identity: id, columns: {spend: {expr: sum(billed.total)}}}
---
{version: 1, name: invoice, binding: {single_table: invoices}, identity: id, where: deleted_at is null, time: booked_on, columns: {short: {expr: lower(code)}}}
---
{version: 1, name: invoice_line, binding: {single_table: invoice_lines}, identity: id, columns: {fee_amount: {additive: false}}}
---
{version: 1, name: billed, source_entity: customer, target_entity: invoice, on: {source: id, target: customer_id}}
---
{version: 1, name: coded, source_entity: invoice, target_entity: customer, on: {source: short, target: code}, cardinality: many_to_one}
---
{version: 1, name: referrer, source_entity: customer, target_entity: customer, on: {source: referrer_id, target: id}, reverse: invoice_line_invoice}
---
{version: 1, name: big_invoices, entity: invoice, measure: {agg: count, column: id}, where: total > 100}`), 0o666))
	var drafted, dropped []string
	f.run(func(d *suggest.Draft) {
		drafted, dropped = slices.Concat(joins(d.Definitions.Joins), metrics(d)), skipped(d)
	})
	f.applies()
	expect(t, drafted, `
		invoice_line_to_invoice invoice_line>invoice [{invoice_id id}]
		invoice_line_revenue sum(amount) of invoice_line at invoice.booked_on split [invoice.currency] where invoice.id not_null`)
	expect(t, dropped, "metric revenue") // its split would break customer.spend
}
