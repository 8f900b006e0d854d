package oracle

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	_ "time/tzdata"

	"sb/lib/test/sbtest"
)

// A dice makes every random choice of one world.
type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, items ...T) T { return items[d.IntN(len(items))] }

// some returns up to n of the items, in any order.
func some[T any](d dice, n int, items []T) []T {
	items = slices.Clone(items)
	d.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items[:min(n, len(items))]
}

// awkward names need quotes, or are ones that generated SQL might use itself.
var awkward = []string{
	"order", "select", "User", "user", "a b", `x"y`, "it's", "$1", "a.b", "größe", "表", "back\\slash", "two\nlines", "--", "%s", ":name",
	"time_bucket", "group_col_0", "value", "t", "n", "count", "bucket", "key", "k0", "k1", "g0", "m0", "v0", "c0", "merged", "result", "periods",
	strings.Repeat("long", 15) + "_a", strings.Repeat("long", 15) + "_b", strings.Repeat("é", 31),
}

// A namer gives out names, each of them once.
type namer struct {
	dice
	odds  int
	taken map[string]bool
}

func (n namer) name(plain string, choices ...string) string {
	name := plain
	if choices == nil {
		choices = awkward
	}
	if odd := pick(n.dice, choices...); n.chance(n.odds) && !n.taken[odd] {
		name = odd
	}
	n.taken[name] = true
	return name
}

// Each moment is at, or near, a change of the clocks or an awkward end of a month.
var moments = []struct{ zone, instant string }{
	{"America/New_York", "2024-03-10T07:00:00Z"},
	{"America/New_York", "2024-11-03T06:00:00Z"},
	{"Europe/Amsterdam", "2024-03-31T01:00:00Z"},
	{"Europe/London", "2021-10-31T01:00:00Z"},
	{"America/Sao_Paulo", "2017-10-15T03:00:00Z"}, // midnight is skipped
	{"America/Sao_Paulo", "2018-02-18T02:00:00Z"}, // the day's last hour repeats
	{"America/Havana", "2020-11-01T05:00:00Z"},    // midnight repeats, on the 1st
	{"Australia/Adelaide", "2023-04-01T16:30:00Z"},
	{"America/Caracas", "2016-05-01T07:00:00Z"}, // the clocks move by half an hour
	{"Australia/Lord_Howe", "2023-09-30T15:30:00Z"},
	{"Australia/Lord_Howe", "2024-04-06T15:00:00Z"},
	{"Asia/Pyongyang", "2018-05-04T15:00:00Z"}, // and do so just before midnight
	{"Asia/Kathmandu", "2024-02-29T18:15:00Z"},
	{"Pacific/Kiritimati", "2023-12-31T10:00:00Z"},
	{"UTC", "2024-02-29T00:00:00Z"},
	{"UTC", "2025-01-01T00:00:00Z"},
}

// A builder makes a random world.
type builder struct {
	dice
	*world
	columnNames, tableNames, names namer
	id, tenant                     *column
	attributes                     []*column
	size                           int // about the most rows in a table
}

func newWorld(d dice, schema string) *world {
	b := newBuilder(d, schema)
	b.addTables()
	b.addEntityFilters()
	b.addMetrics()
	return b.world
}

// newBuilder settles what kind of world it will be.
func newBuilder(d dice, schema string) *builder {
	moment := pick(d, moments...)
	b := &builder{dice: d, size: pick(d, 5, 9, 14), world: &world{
		schema:     schema + pick(d, "", "", ` "S".x`),
		zone:       sbtest.Must(time.LoadLocation(moment.zone)),
		focus:      sbtest.Must(time.Parse(time.RFC3339, moment.instant)),
		spread:     pick(d, 30*time.Hour, 30*time.Hour, 12*day, 70*day, 70*day, 500*day),
		endless:    d.chance(20),
		collated:   d.chance(25),
		split:      d.chance(20),
		knownPaths: map[pathEnds][]path{},
	}}
	b.calendar, b.padded = calendar{zone: time.UTC, weekStart: time.Monday}, !b.collated && d.chance(12)
	if d.chance(35) {
		b.storedZone = sbtest.Must(time.LoadLocation(b.anyZone(d)))
	}
	b.monthEnds = d.chance(15)
	if b.monthEnds {
		b.focus, b.spread = time.Date(pick(d, 2023, 2024), time.March, 1, 0, 0, 0, 0, time.UTC), 36*day
	}
	odds := pick(d, 0, 30, 80)
	for _, n := range []*namer{&b.columnNames, &b.tableNames, &b.names} {
		*n = namer{d, odds, map[string]bool{}}
	}
	if d.chance(18) {
		b.size = 30
	}
	return b
}

// addTables adds them with their rows, entities and joins.
func (b *builder) addTables() {
	b.makeColumns()
	for i := range 1 + b.IntN(3) + b.IntN(3) {
		b.addTable(i)
	}
	if len(b.tables) > 1 && b.chance(35) {
		b.addJunction()
	}
	b.addLooseJoin()
	for _, t := range b.tables {
		b.fill(t)
	}
}

func numbers(double bool, texts ...string) (pool []value) {
	for _, s := range texts {
		n := parseNumber(s)
		if double {
			n = n.asDouble()
		}
		pool = append(pool, n)
	}
	return pool
}

func (b *builder) column(name, sqlType string, k kind, pool []value) *column {
	return &column{name: b.columnNames.name(name), sqlType: sqlType, kind: k, pool: pool}
}

func (b *builder) makeColumns() {
	b.id = b.column("id", pick(b.dice, "integer", "bigint", "numeric"), numberKind, nil)
	if b.chance(15) || b.collated || b.padded {
		b.id.sqlType, b.id.kind = "text", textKind
	}
	for i := range b.size + 2 {
		b.id.pool = append(b.id.pool, integer(i))
		if b.id.kind == textKind {
			b.id.pool[i] = fmt.Sprint("k", i)
		}
		if b.collated {
			b.id.pool[i] = fmt.Sprint(pick(b.dice, "k", "K"), (i*2+1)/3)
		}
		if b.padded {
			b.id.pool[i] = fmt.Sprint("k", (i*3+1)/4)
		}
	}
	b.collate(b.id)
	b.pad(b.id)
	b.tenant = b.column("tenant", "smallint", numberKind, numbers(false, "1", "2"))
	words := []value{"a", "ab", "Ab", "b", "", "50%", "a_c", `a\b`, "it's", "é", "NULL", `{"a",b}`, " a"}
	b.attributes = []*column{
		b.column("small", "smallint", numberKind, numbers(false, "0", "1", "2", "-32768", "32767")),
		b.column("qty", "integer", numberKind, numbers(false, "0", "1", "2", "3", "7", "-4", "2147483647", "-2147483648")),
		b.column("big", "bigint", numberKind, numbers(false, "0", "5", "11", "9007199254740993", "9223372036854775807", "-9223372036854775808")),
		b.column("price", pick(b.dice, "numeric", "numeric(12,2)", "money"), numberKind, numbers(false, "0", "0.1", "19.99", "100", "-2.5", "1234567.89")),
		b.column("weight", pick(b.dice, "real", "double precision"), numberKind, numbers(true, "0", "0.25", "1", "-1.5", "3", "16777216")),
		b.column("word", "text", textKind, some(b.dice, 4, words)),
		b.column("code", "varchar(9)", textKind, some(b.dice, 3, words)),
		b.column("state", "state", labelKind, []value{label(0), label(1), label(2), label(3)}),
		b.column("flag", "boolean", boolKind, []value{true, false}),
		b.column("day", "date", dateKind, b.times(dateKind)),
		b.clockColumn(),
		b.column("at", "timestamptz", instantKind, b.times(instantKind)),
		b.column("until", "timestamptz", instantKind, b.times(instantKind)),
	}
	if b.collated {
		b.attributes[6].pool = some(b.dice, 5, []value{"a", "A", "ab", "Ab", "AB", "b", "B"})
		b.collate(b.attributes[6])
	}
}

// clockColumn returns a timestamp with no zone. It holds instants if the calendar says where they were written.
func (b *builder) clockColumn() *column {
	if b.storedZone == nil {
		return b.column("clock", "timestamp", clockKind, b.times(clockKind))
	}
	c := b.column("clock", "timestamp", instantKind, each(b.times(instantKind), func(v value) value {
		return shifted(clockAt(v.(time.Time), b.storedZone), b.storedZone)
	}))
	c.storedIn = b.storedZone
	return c
}

// times returns values that crowd around the focus and the edges of periods.
func (b *builder) times(k kind) (pool []value) {
	for range 14 {
		t := b.focus.Add(time.Duration(b.Int64N(int64(2*b.spread))) - b.spread).Truncate(time.Second)
		switch c := (calendar{zone: b.zone, instants: true}); b.IntN(5) {
		case 0:
			t = b.focus.Add(time.Duration(b.IntN(9)-4) * 30 * time.Minute)
		case 1:
			t = c.floor(t, pick(b.dice, "hour", "day"))
		case 2:
			if edge := c.floor(t, "month").Add(-time.Duration(b.IntN(4)) * day); b.focus.Sub(edge) < b.spread {
				t = edge
			}
		}
		if b.monthEnds {
			t = instantOf(b.monthEnd(b.dice), b.zone).Add(12 * time.Hour)
		}
		if b.chance(20) {
			t = t.Add(-time.Microsecond)
		}
		if k != instantKind {
			t = clockAt(t, b.zone)
		}
		if k == dateKind {
			t = t.Truncate(day)
		}
		pool = append(pool, t)
	}
	if b.endless {
		pool = append(pool, beforeAll, afterAll, afterAll)
	}
	return pool
}

// monthEnd returns a day near the end of January, February or March, and most
// often February's last.
func (w *world) monthEnd(d dice) time.Time {
	if d.chance(25) {
		return w.focus.Add(-day)
	}
	return w.focus.AddDate(0, pick(d, -1, 0, 1, 1), -d.IntN(4))
}

func (b *builder) newTable(name string, key ...*column) *entity {
	t := &table{name: b.tableNames.name(name + "s"), key: key, form: keyed}
	if b.chance(50) {
		t.form = pick(b.dice, forms...)
	}
	t.columns = slices.Concat(key, some(b.dice, 1+b.IntN(2), b.attributes[:5]), some(b.dice, 2, b.attributes[5:9]),
		some(b.dice, pick(b.dice, 0, 1, 1, 1, 1, 2), b.attributes[9:]))
	e := &entity{name: b.names.name(name), table: t}
	b.tables, b.entities = append(b.tables, t), append(b.entities, e)
	return e
}

func (b *builder) addTable(i int) {
	key := []*column{b.id}
	if b.chance(20) {
		key = []*column{b.tenant, b.id}
	}
	others := slices.Clone(b.entities)
	e := b.newTable(fmt.Sprint("thing", i), key...)
	if len(others) > 0 {
		other := pick(b.dice, others...)
		child, parent := e, other
		if b.chance(35) {
			child, parent = other, e
		}
		b.link(child, parent, b.reference())
		if b.chance(20) {
			b.link(child, parent, b.reference()) // a second role
		}
		if b.chance(15) {
			b.link(e, pick(b.dice, others...), b.reference())
		}
	}
	if b.chance(20) {
		b.link(e, e, b.reference())
	}
	if b.chance(10) { // a second entity of the table
		twin := &entity{name: b.names.name(fmt.Sprint("twin", i)), table: e.table}
		b.entities = append(b.entities, twin)
		b.link(pick(b.dice, b.entities[:len(b.entities)-1]...), twin, b.reference())
	}
}

// reference returns a new column for ids, not always of their very type.
func (b *builder) reference() *column {
	sqlType := pick(b.dice, b.id.sqlType, "integer", "bigint")
	if b.id.kind == textKind {
		sqlType = pick(b.dice, "text", "varchar(5)")
	}
	ref := b.column(fmt.Sprint("ref", len(b.columnNames.taken)), sqlType, b.id.kind, b.id.pool[:2+b.IntN(b.size)])
	if b.collated {
		ref.pool = each(ref.pool, func(v value) value { return pick(b.dice, strings.ToLower, strings.ToUpper)(spell(v, textKind)) })
		b.collate(ref)
	}
	b.pad(ref)
	return ref
}

func (b *builder) link(child, parent *entity, ref *column) {
	from := []*column{ref}
	if len(parent.table.key) == 2 {
		from = []*column{b.tenant, ref}
	}
	for _, c := range from {
		if !slices.Contains(child.table.columns, c) {
			child.table.columns = append(child.table.columns, c)
		}
	}
	if b.chance(10) && child.table.form == keyed {
		child.table.unique = from // one to one
	}
	j := &join{source: child, target: parent, from: from, to: parent.table.key, cardinality: "many_to_one"}
	if b.chance(25) {
		j = &join{source: parent, target: child, from: parent.table.key, to: from, cardinality: "one_to_many"}
	}
	b.addJoin(j)
}

func (b *builder) addJoin(j *join) {
	if b.chance(25) {
		j.cardinality = pick(b.dice, "", "one_to_one", "one_to_many", "many_to_one", "many_to_many")
	}
	j.name, j.isDefault = b.names.name(fmt.Sprint("link", len(b.joins))), b.chance(20)
	b.joins = append(b.joins, j)
}

func (b *builder) addJunction() {
	ends := some(b.dice, 2, b.entities)
	left, right := b.reference(), b.reference()
	e := b.newTable("pair", left, right)
	b.link(e, ends[0], left)
	b.link(e, ends[1], right)
}

// addLooseJoin may join two entities on a column that is a key of neither.
func (b *builder) addLooseJoin() {
	source, target := pick(b.dice, b.entities...), pick(b.dice, b.entities...)
	c := pick(b.dice, b.attributes...)
	if slices.Contains(source.table.columns, c) && slices.Contains(target.table.columns, c) {
		b.addJoin(&join{source: source, target: target, from: []*column{c}, to: []*column{c}, cardinality: "many_to_many"})
	}
}

func (b *builder) fill(t *table) {
	if b.chance(4) {
		return
	}
	nulls := pick(b.dice, 0, 10, 25)
	for i := range b.size - b.IntN(b.size/2) {
		r := row{}
		for _, c := range t.columns {
			if !b.chance(nulls) || slices.Contains(t.key, c) && t.form.forbidsNull() {
				r[c] = pick(b.dice, c.pool...)
			}
		}
		if r[b.id] != nil && b.chance(80) {
			r[b.id] = b.id.pool[i]
		}
		if i > 0 && b.chance(8) {
			r = maps.Clone(pick(b.dice, t.rows...))
		}
		repeats := func(key []*column) bool {
			return key != nil && slices.ContainsFunc(t.rows, func(o row) bool { return slices.EqualFunc(o.values(key), r.values(key), equal) })
		}
		if (!t.form.forbidsRepeats() || !repeats(t.key)) && !repeats(t.unique) {
			r[rowID], t.rows = i, append(t.rows, r)
		}
	}
}
