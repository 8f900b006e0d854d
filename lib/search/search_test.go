package search

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model"
	"sb/lib/model/semantic"
)

// build makes a catalog of tables written as "name: column column". A name may
// have a schema, and a column "name>table" has a foreign key.
func build(tables ...string) *catalog.Catalog {
	cat := new(catalog.Catalog)
	for _, spec := range tables {
		name, columns, _ := strings.Cut(spec, ":")
		t := &catalog.Table{Relation: relation(name), Type: catalog.PlainTable}
		for column := range strings.FieldsSeq(columns) {
			column, target, isKey := strings.Cut(column, ">")
			t.Columns = append(t.Columns, &catalog.Column{Name: column})
			if isKey {
				t.ForeignKeys = append(t.ForeignKeys, catalog.ForeignKey{Columns: []string{column}, Target: relation(target)})
			}
		}
		cat.Tables = append(cat.Tables, t)
	}
	return cat
}

func relation(name string) catalog.Relation {
	if schema, table, ok := strings.Cut(name, "."); ok {
		return catalog.Relation{Schema: schema, Name: table}
	}
	return catalog.Relation{Schema: "public", Name: name}
}

func isSecret(c *catalog.Column) bool { return strings.HasPrefix(c.Name, "password") }

func hitNames(r Result) []string {
	var list []string
	for _, h := range r.Hits {
		if h.Entity != nil {
			list = append(list, h.Entity.Name)
		} else {
			list = append(list, h.Table.Name)
		}
	}
	return list
}

// indexOf indexes a catalog with definitions, which may be nil.
func indexOf(cat *catalog.Catalog, defs *semantic.Definitions) *Index {
	if defs == nil {
		defs = new(semantic.Definitions)
	}
	return NewIndex(model.New(cat, defs), isSecret)
}

func wantTop(t *testing.T, cat *catalog.Catalog, defs *semantic.Definitions, question string, want ...string) {
	t.Helper()
	got := hitNames(indexOf(cat, defs).Tables(question, nil, len(want)))
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("%q finds %v, want %v", question, got, want)
	}
}

func TestSpellings(t *testing.T) {
	for _, c := range []struct{ question, name string }{
		{"salaries", "Salary"},
		{"http requests", "HTTPRequestLog"},
		{"transactions", "txn"},
		{"purchase orders", "PO_HDR"},
		{"facilities", "FCLT"},
		{"subscriptions", "subscr"},
		{"employees", "emps"},
		{"qty", "quantities"},
		{"prmtn", "promotion"},
		{"net promoter score", "nps"},
		{"MRR", "monthly_recurring_revenue"},
		{"tickers", "sbticker"},
		{"customer address", "xxcustaddr"},
		{"check ins", "checkin"},
		{"timesheets", "time_sheet"},
		{"vendors", "supplier"},
		{"doctors", "physcn"},
		{"cafés", "cafe"},
		{"resume", "re\u0301sume\u0301"},
		{"заказы", "Заказы"},
		{"客户订单", "历史客户订单表"},
		{"2024", "y2024"},
	} {
		wantTop(t, build("aardvark: id", c.name+": id", "zebra: id"), nil, c.question, c.name)
	}
}

func TestFullWordBeatsGuess(t *testing.T) {
	wantTop(t, build("car: id", "career: id"), nil, "careers", "career")
	wantTop(t, build("customs: id", "customer: id"), nil, "customers", "customer")
	wantTop(t, build("client: id", "customer: id"), nil, "customers", "customer")
}

func TestWhatIsWrittenCounts(t *testing.T) {
	for name, write := range map[string]func(*catalog.Table){
		"table comment":      func(t *catalog.Table) { t.Comment = "Payments that were disputed." },
		"table description":  func(t *catalog.Table) { t.Description = "One row for each dispute." },
		"column comment":     func(t *catalog.Table) { t.Columns[0].Comment = "Whether it is disputed" },
		"column description": func(t *catalog.Table) { t.Columns[0].Description = "State of the dispute" },
		"enum label":         func(t *catalog.Table) { t.Columns[0].EnumLabels = []string{"open", "IN_DISPUTE"} },
	} {
		t.Run(name, func(t *testing.T) {
			cat := build("t1: c1", "t2: c1")
			write(cat.Tables[1])
			wantTop(t, cat, nil, "disputes", "t2")
		})
	}
}

func TestJoinsBringInTheTableBetween(t *testing.T) {
	const question = "films of each actor"
	tables := func(between string) *catalog.Catalog {
		return build("actor: id", "film: id", "aardvark: id", between, "zebra: id")
	}
	wantTop(t, tables("roles: a>actor f>film"), nil, question, "actor", "film", "roles")

	observed := tables("roles: a f")
	observed.Queries = []*catalog.Query{{Joins: [][2]catalog.ColumnID{{relation("roles").ColumnID("a"), relation("actor").ColumnID("id")}}}}
	wantTop(t, observed, nil, question, "actor", "film", "roles")

	defs := &semantic.Definitions{
		Entities: []*semantic.Entity{entity("e1", "roles", ""), entity("e2", "film", "")},
		Joins:    []*semantic.Join{{Source: "e1", Target: "e2"}},
	}
	wantTop(t, tables("roles: a f"), defs, question, "actor", "film", "roles")
}

func TestImpliedJoins(t *testing.T) {
	for _, c := range []struct {
		from, to string
		want     bool
	}{
		{"a: customer_id", "customers: id", true},
		{"a: CustomerID", "Customer: id", true},
		{"a: category_id", "categories: id", true},
		{"a: movie_id", "movies: id", true},
		{"a: customer_id", "customs: id", false},
		{"a: custid", "customers: id", true},
		{"a: billing_address_id", "addresses: id", true},
		{"a: product_sk", "dim_product: id", true},
		{"a: term_code", "b: TermCode", true},
		{"a: customer_id", "other.customers: id", false},
		{"a: customer_name", "customers: id", false},
		{"a: id", "b: id", false},
		{"a: x prvdr_id", "providers: id", true},
		{"a: x volid", "blockvol: id", true},
		{"a: x cuno", "b: cuno cunm", true},
		{"a: x ship_cuno", "b: cuno cunm", true},
		{"a: x proc_cd", "ref.b: proc_cd text", true},
	} {
		if got := impliedJoins(build(c.from, c.to).Tables); (len(got) == 1) != c.want {
			t.Errorf("%q and %q: joins %v", c.from, c.to, got)
		}
	}
}

func TestATableComesBeforeItsCopies(t *testing.T) {
	const columns = ": id customer_id total status"
	cat := build("staging.orders"+columns, "orders_2019"+columns, "stg_orders: id", "legacy.orders"+columns, "sales.orders"+columns, "sales.orders_bak"+columns, "sales.orders_v2"+columns, "sales.orders_notes: id note")
	want := map[catalog.Relation]bool{}
	for _, name := range []string{"staging.orders", "stg_orders", "legacy.orders", "sales.orders_bak", "sales.orders_v2"} {
		want[relation(name)] = true
	}
	if got := findCopies(cat.Tables); !maps.Equal(got, want) {
		t.Errorf("the copies are %v", got)
	}
	cat = build("raw.customers: id name", "raw.dim_customer: id name", "dim_customer: id name")
	for question, want := range map[string]string{"customers": "public", "raw customers": "raw"} {
		if got := indexOf(cat, nil).Tables(question, nil, 1).Hits[0].Table; got.Schema != want {
			t.Errorf("%q finds %s", question, got)
		}
	}
}

func TestSchemasThatJoinAreOneArea(t *testing.T) {
	areas := newLayout(build("a.x: k>ref.p l>ref.q", "ref.p: id", "ref.q: id", "other.y: id"), new(semantic.Definitions)).areas
	if areas["a"] != areas["ref"] || areas["a"] == areas["other"] {
		t.Errorf("areas %v", areas)
	}
}

func TestEveryPartOfAQuestionGetsItsTable(t *testing.T) {
	cat := build("merge_requests: id title state", "users: id name", "projects: id name")
	for variant := range strings.FieldsSeq("metrics diffs blocks commits reviews") {
		cat.Tables = append(cat.Tables, build("merge_request_"+variant+": id state").Tables...)
	}
	for i := range 30 {
		cat.Tables = append(cat.Tables, build(fmt.Sprintf("log%d: user_id project_id", i)).Tables...)
	}
	wantTop(t, cat, nil, "merge requests by state, user and project", "merge_requests", "users", "projects")
}

func TestTieGoesToTheTableInUse(t *testing.T) {
	cat := build("orders_old: id", "orders_new: id")
	cat.Queries = []*catalog.Query{{Calls: 900, Tables: []catalog.Relation{relation("orders_new")}}}
	wantTop(t, cat, nil, "orders", "orders_new")
}

func TestBestColumn(t *testing.T) {
	cat := build("users: id password_hash last_name name signup_date")
	cat.Tables[0].Columns[1].Comment = "bcrypt"
	ix := indexOf(cat, nil)
	for question, want := range map[string]string{"name": "name", "last name": "last_name", "users": "", "password hash": ""} {
		var got string
		if c := ix.Tables(question, nil, 1).Hits[0].BestColumn; c != nil {
			got = c.Name
		}
		if got != want {
			t.Errorf("%q: best column %q, want %q", question, got, want)
		}
	}
	if hits := ix.Tables("bcrypt", nil, 1).Hits; hits != nil {
		t.Errorf("a hidden column's comment finds %v", hits)
	}
}

func entity(name, table, description string) *semantic.Entity {
	return &semantic.Entity{Header: semantic.Header{Name: name, Description: description}, Table: relation(table)}
}

func TestEntities(t *testing.T) {
	metric := func(name, description, entity, formula string) *semantic.Metric {
		return &semantic.Metric{Header: semantic.Header{Name: name, Description: description}, Entity: entity, Formula: formula}
	}
	ix := indexOf(build("t1: id", "t2: id", "t3: id"), &semantic.Definitions{
		Entities: []*semantic.Entity{
			entity("dropped", "gone", ""), entity("invoice", "t1", ""), entity("lead", "t2", "A prospect"),
			entity("person", "t2", ""), entity("seat", "t3", ""),
		},
		Metrics: []*semantic.Metric{
			metric("arpu", "", "", "turnover / licensed"), metric("growth", "", "", "arpu / prior(arpu)"),
			metric("licensed", "Paid turnover units", "seat", ""), metric("loop", "", "", "loop + unknown"),
			metric("turnover", "Gross takings", "invoice", ""),
		},
	})
	for question, want := range map[string]string{
		"person":    "person[]",
		"prospects": "lead[]",
		"takings":   "invoice[turnover]",
		"turnover":  "invoice[turnover] seat[licensed]",
		"growth":    "invoice[growth] seat[growth]",
		"dropped":   "",
	} {
		var got []string
		for _, h := range ix.Entities(question, nil, strings.Count(want, " ")+1).Hits {
			got = append(got, fmt.Sprint(h.Entity.Name, h.Metrics))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q finds %v, want %s", question, got, want)
		}
	}
	if got := hitNames(ix.Tables("seats", nil, 1)); !slices.Equal(got, []string{"t3"}) {
		t.Errorf("an entity's name finds the tables %v", got)
	}
}

func TestVectors(t *testing.T) {
	if indexOf(build("t1: id"), nil).HasVectors() {
		t.Error("vectors in a catalog with none")
	}
	cat := build("t1: id", "t2: id", "t3: id", "t4: id")
	cat.Tables[0].Vector, cat.Tables[1].Vector, cat.Tables[2].Vector = []byte{127, 0}, []byte{0, 0x81}, []byte{1, 2, 3}
	ix := indexOf(cat, nil)
	if got := hitNames(ix.Tables("anything", []float32{0.6, -0.8}, 2)); !ix.HasVectors() || !slices.Equal(got, []string{"t2", "t1"}) {
		t.Errorf("found %v", got)
	}
}

func TestNothingToFind(t *testing.T) {
	ix := indexOf(build("orders: id total"), nil)
	for _, r := range []Result{
		ix.Tables("", nil, 5), ix.Tables("what is the", nil, 5), ix.Tables("how do bees make honey", nil, 5),
		ix.Tables("orders", nil, 0), ix.Entities("orders", nil, 5), indexOf(build(), nil).Tables("orders", nil, 5),
	} {
		if len(r.Hits) > 0 || r.Confidence >= minConfidence {
			t.Errorf("result %+v", r)
		}
	}
}

// warehouse makes a catalog with vectors, and questions about it.
func warehouse(tables int) (cat *catalog.Catalog, question func() string, vector []float32) {
	r := rand.New(rand.NewPCG(1, 2))
	words := slices.Concat(slices.Sorted(maps.Keys(names.Abbreviations().Meanings)), slices.Concat(names.Prose().Synonyms...))
	for len(words) < 3*tables {
		words = append(words, strings.Map(func(rune) rune { return 'a' + r.Int32N(26) }, "seven.."))
	}
	name := func(n int, between string) string {
		parts := make([]string, n)
		for i := range parts {
			parts[i] = words[r.IntN(1+r.IntN(len(words)))]
		}
		return strings.Join(parts, between)
	}
	specs := make([]string, tables)
	for i := range specs {
		specs[i] = fmt.Sprintf("%s_%d: id created_at tenant_id %s_id", name(2, "_"), i, name(1, ""))
		for range 16 {
			specs[i] += " " + name(1+r.IntN(2), "_")
		}
	}
	cat = build(specs...)
	for _, t := range cat.Tables {
		for range 384 {
			t.Vector = append(t.Vector, byte(r.Uint32()))
		}
	}
	return cat, func() string { return "which of the " + name(7, " ") + " were created" }, slices.Repeat([]float32{0.051}, 384)
}

func TestRankingIsStable(t *testing.T) {
	cat, question, vector := warehouse(200)
	ix, again := indexOf(cat, nil), indexOf(cat, nil)
	var callers sync.WaitGroup
	for range 50 {
		q := question()
		callers.Go(func() {
			all := ix.Tables(q, vector, 1<<62)
			if len(all.Hits) != len(cat.Tables) || all.Hits[0].Score != all.Confidence {
				t.Errorf("%q: %d hits, confidence %v", q, len(all.Hits), all.Confidence)
				return
			}
			for i, h := range all.Hits[1:] {
				if !(h.Score > 0 && h.Score <= all.Hits[i].Score) {
					t.Errorf("%q: score %v follows %v", q, h.Score, all.Hits[i].Score)
				}
			}
			if !reflect.DeepEqual(again.Tables(q, vector, 7).Hits, all.Hits[:7]) {
				t.Errorf("%q: a short list is not the start of the long one", q)
			}
		})
	}
	callers.Wait()
}

func FuzzSearch(f *testing.F) {
	f.Add("sbCustName_2", "customers' names")
	f.Add("_", "\xff\x00 id")
	f.Add("idid", strings.Repeat("ｶﾞ客户é of ", 500))
	f.Fuzz(func(t *testing.T, name, question string) {
		cat := build("orders: id")
		cat.Tables = append(cat.Tables, &catalog.Table{Relation: relation(name), Comment: name, Columns: []*catalog.Column{{Name: name}}})
		for _, h := range indexOf(cat, nil).Tables(question, nil, 5).Hits {
			if !(h.Score > 0 && h.Score <= 1) {
				t.Errorf("score %v", h.Score)
			}
		}
	})
}

func BenchmarkSearch(b *testing.B) {
	for _, tables := range []int{600, 10000} {
		cat, question, vector := warehouse(tables)
		ix, q := indexOf(cat, nil), question()
		run := func(name string, search func()) {
			b.Run(fmt.Sprintf("%s/%d", name, tables), func(b *testing.B) {
				search()
				for b.Loop() {
					search()
				}
			})
		}
		run("first", func() { indexOf(cat, nil).Tables(q, nil, 10) })
		run("keywords", func() { ix.Tables(q, nil, 10) })
		run("vectors", func() { ix.Tables(q, vector, 10) })
	}
}
