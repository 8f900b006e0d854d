package acceptance

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	"sb/lib/catalog"
)

// marker matches any planted value. Each holds the letters zqxj, or digits
// that stand in no other value.
var marker = regexp.MustCompile(`(?i)zqxj|4111[ -]?9977|587-93-\d{4}`)

// A kind makes marked values of one sort.
type kind struct {
	name string
	make func(r *rand.Rand) string
	// shaped is whether such a value can be recognised inside other text.
	shaped bool
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func jumble(r *rand.Rand, alphabet string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(b)
}

const (
	digits       = "0123456789"
	letters      = "abcdefghiklmnoprstuvw"
	alphanumeric = digits + letters + "ABCDEFGHIKLMNOPRSTUVW"
)

// cardNumber passes Luhn's check.
func cardNumber(r *rand.Rand) string {
	number, sum := "41119977"+jumble(r, digits, 7), 0
	for i, c := range number {
		d := int(c-'0') * (2 - i%2)
		sum += d/10 + d%10
	}
	return fmt.Sprint(number, (10-sum%10)%10)
}

var kinds = []kind{
	{"email", func(r *rand.Rand) string { return "zqxj." + jumble(r, letters, 6) + "@example.com" }, true},
	{"street", func(r *rand.Rand) string {
		return fmt.Sprint(1+r.IntN(900), " Zqxj ", pick(r, "Street", "Road", "Avenue"))
	}, true},
	{"card", cardNumber, true},
	{"national id", func(r *rand.Rand) string { return fmt.Sprint("587-93-", 1000+r.IntN(9000)) }, true},
	{"API key", func(r *rand.Rand) string { return "sk_live_zqxj" + jumble(r, alphanumeric, 24) }, true},
	{"password hash", func(r *rand.Rand) string { return "$2b$12$zqxj" + jumble(r, alphanumeric, 49) }, true},
	{"name", func(r *rand.Rand) string {
		return pick(r, "Mary", "James", "Priya", "Ahmed", "Sofia", "David") + " Zqxj" + jumble(r, letters, 4)
	}, false},
	{"prose", func(r *rand.Rand) string {
		return "she rang to say that zqxj" + jumble(r, letters, 5) + " has been unwell and will not be coming in " + pick(r, "today", "this week")
	}, false},
}

// A planting is a database with marked values wherever it can hold any.
type planting struct {
	*rand.Rand
	schema, queries, definitions []string
	// values were all planted. Tables, and their entities, are called t0, v0…
	values  []plantedValue
	tables  []string
	columns []string // as entity.column
	metrics []string
}

type plantedValue struct {
	text   string
	shaped bool
}

// literal plants a new value as a string in SQL.
func (p *planting) literal(k kind) string {
	v := k.make(p.Rand)
	p.values = append(p.values, plantedValue{v, k.shaped})
	return "'" + v + "'"
}

// comment is free for agents to read, so it gets only what can be recognised.
func (p *planting) comment() string {
	for {
		if k := pick(p.Rand, kinds...); k.shaped {
			return "'For example " + p.literal(k)[1:]
		}
	}
}

// oddName says nothing of what a column holds.
func (p *planting) oddName(n int) string {
	return catalog.Quote(fmt.Sprintf(pick(p.Rand, "c%d", "Fld_%d", "attr %d", "x%dval", "données%d", `z"%d`, "misc.%d", "LEGACY%d"), n))
}

// A holder is a type, and how a value goes into it.
type holder struct{ dataType, format string }

var holders = []holder{
	{"text", "%s"}, {"text", "%s"}, {"varchar(200)", "%s"}, {"char(120)", "%s"}, {"blob", "%s"},
	{"text[]", "ARRAY[%s]"}, {"jsonb", "jsonb_build_object('k', %s)"}, {"json", "json_build_array(%s)"},
	{"text", "json_build_object('k', %s)::text"}, {"wrapped", "ROW(1, %s)::wrapped"},
}

var viewExpressions = []string{
	"%s", "%s", "upper(%s::text)", "coalesce(%s::text, '')", "substr(%s::text, 1, 40)", "'ref ' || %s::text", "to_jsonb(%s) #>> '{}'",
	"(ARRAY[%s::text])[1]", "CASE WHEN id > 0 THEN %s::text END", "max(%s::text) OVER ()", "(SELECT %s::text)", "echo(%s::text)",
}

func plant(seed uint64) *planting {
	p := &planting{Rand: rand.New(rand.NewPCG(seed, 0))}
	p.schema = []string{`CREATE EXTENSION pg_stat_statements; CREATE DOMAIN blob AS text; CREATE TYPE wrapped AS (n int, s text);
		CREATE FUNCTION echo(s text) RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN s; END'`}
	for n := range 4 {
		columns := p.addTable(n)
		p.addView(n, columns)
		if n == 0 {
			// Postgres's error for any read of this view quotes a value.
			p.run(`CREATE VIEW failing AS SELECT id, stage, amount, at FROM t0 WHERE %s::text::int > 0`, columns[0])
			p.define("failing", nil)
		}
	}
	return p
}

func (p *planting) run(format string, a ...any) {
	p.schema = append(p.schema, fmt.Sprintf(format, a...))
}

// addTable makes a table with a column of each kind, and returns their names.
func (p *planting) addTable(n int) (columns []string) {
	table, rows := fmt.Sprint("t", n), pick(p.Rand, 3, 12, 40)
	p.run(`CREATE TABLE %s (id int PRIMARY KEY, parent int REFERENCES t0, stage text, amount int, at date)`, table)
	p.run(`INSERT INTO %s SELECT n, 1 + n %% 3, 'stage_' || n %% 2, n, date '2026-01-01' + n FROM generate_series(1, %d) n`, table, rows)
	p.run(`COMMENT ON TABLE %s IS %s`, table, p.comment())
	for i, k := range kinds {
		column, h := p.oddName(i), pick(p.Rand, holders...)
		if k.name == "card" && p.IntN(2) == 0 {
			h = holder{"bigint", "%s::bigint"}
		}
		p.run(`ALTER TABLE %s ADD %s %s`, table, column, h.dataType)
		for id := 1; id <= rows; id += pick(p.Rand, 1, 1, 2) {
			p.run(`UPDATE %s SET %s = `+h.format+` WHERE id = %d`, table, column, p.literal(k), id)
		}
		p.run(`ALTER TABLE %s ALTER %s SET DEFAULT `+h.format, table, column, p.literal(k))
		if p.IntN(3) == 0 {
			p.run(`COMMENT ON COLUMN %s.%s IS %s`, table, column, p.comment())
		}
		p.queries = append(p.queries, fmt.Sprintf("SELECT /* %s */ stage, %s AS tag FROM %s WHERE %s::text = %s -- %s",
			p.literal(k), p.literal(k), table, column, p.literal(k), p.literal(k)))
		columns = append(columns, column)
	}
	p.run(`ALTER TABLE %s ALTER stage SET DEFAULT %s, ADD CHECK (stage <> %s)`, table, p.literal(pick(p.Rand, kinds...)), p.literal(kinds[0]))
	p.run(`COMMENT ON COLUMN %s.stage IS %s`, table, p.comment())
	p.define(table, columns)
	if n > 0 {
		p.definitions = append(p.definitions, join(table+"_parent", table+".parent", "t0.id"))
	}
	return columns
}

func (p *planting) addView(n int, sources []string) {
	view := fmt.Sprint("v", n)
	var columns, items []string
	for i, source := range append(sources, "s::text") { // s is the whole row
		columns = append(columns, p.oddName(i))
		items = append(items, fmt.Sprintf(pick(p.Rand, viewExpressions...), source)+" AS "+columns[i])
	}
	items = append(items, "stage = "+p.literal(pick(p.Rand, kinds...))+" AS chosen")
	from := fmt.Sprintf(pick(p.Rand, "t%d", "(SELECT * FROM t%d)", "(WITH w AS (TABLE t%d) SELECT * FROM w)", "(TABLE t%d UNION ALL SELECT * FROM t%[1]d WHERE false)"), n)
	sort := "VIEW"
	if n%2 == 1 {
		sort = "MATERIALIZED VIEW"
	}
	p.run(`CREATE %s %s AS SELECT id, stage, amount, at, %s FROM %s s`, sort, view, strings.Join(items, ", "), from)
	p.define(view, columns)
	p.definitions = append(p.definitions, join(view+"_source", view+".id", fmt.Sprint("t", n, ".id")))
}

// define makes an entity, and notes its marked columns.
func (p *planting) define(name string, marked []string) {
	p.tables = append(p.tables, name)
	p.definitions = append(p.definitions, entity(name, name, "id"))
	p.measure(name+"_amount", "sum", name+".amount", "time_dimension: "+name+".at")
	for _, column := range marked {
		p.columns = append(p.columns, name+"."+column)
	}
}

func (p *planting) measure(name, agg, of string, more ...string) {
	p.metrics, p.definitions = append(p.metrics, name), append(p.definitions, metric(name, agg, of, more...))
}

// measureMarked defines the metrics that the type of each marked column allows.
func (p *planting) measureMarked(cat *catalog.Catalog) {
	for i, ref := range p.columns {
		id, _ := catalog.ParseColumnID(ref) // define wrote it
		id.Schema = "public"
		of := id.Table + "." + id.Column
		p.measure(fmt.Sprint(id.Table, "_count", i), "count_distinct", of)
		if class := cat.Column(id).Class(); class == catalog.Text || class.IsNumber() {
			p.measure(fmt.Sprint(id.Table, "_max", i), "max", of)
		}
	}
}
