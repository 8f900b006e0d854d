package acceptance

import (
	"testing"
	"time"

	"sb/lib/serve"
	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
)

var toy = entity("person", "people", "id") + entity("order", "orders", "id") + entity("tag", "tags", "id") +
	entity("visit", "visits", "id") + entity("badge", "badges", "id") + entity("return", "returns", "id") +
	join("order_person", "order.person_id", "person.id") + join("visit_person", "visit.person_id", "person.id") +
	join("badge_person", "badge.person_id", "person.id") + join("return_order", "return.order_id", "order.id") +
	join("order_tag", "order.id", "tag.order_id") + // declared many-to-one, which it is not
	metric("rev", "sum", "order.cents", "time_dimension: order.placed_at") + metric("sum_n", "sum", "order.n") +
	metric("daily_rev", "sum", "order.cents", "time_dimension: order.placed_at", "time_grains: [day, month]") +
	sumOf("unit_prices", "order", "cents / qty") + metric("sort_keys", "sum", "tag.Sort Key") +
	metric("visits", "count", "visit.id") + metric("badges", "count", "badge.id") + metric("people", "count", "person.id") +
	metric("returns", "count", "return.id", "time_dimension: order.placed_at")

func serveToy(t *testing.T, options ...func(*serve.Options)) (*agenttest.Agent, *pgtest.DB) {
	t.Helper()
	db := database(t, testdata(t, "toy.sql"))
	db.Exec(t, "ALTER DATABASE "+db.Name+" SET timezone = 'Asia/Tokyo'; ALTER DATABASE "+db.Name+" SET datestyle = 'SQL, DMY'")
	return agenttest.New(t, db, toy, options...), db
}

func TestToyNumbers(t *testing.T) {
	t.Parallel()
	a, _ := serveToy(t)
	answers(t, a, []answer{
		{"a wrong cardinality inflates nothing", grouped("rev", "tag.label"), "a|100; b|200; null|400"},
		{"rows with no match form a NULL group", grouped("rev", "person.id"), "1|300; null|400"},
		{"is_null finds unmatched rows", filtered("rev", "person.id", "is_null", "null"), "400"},
		{"the request's time dimension is used", `{"name":"visits","time_grain":"day","time_dimension":"visit.placed_at"}`, "2020-01-01|1; 2021-01-01|1"},
		{"a time dimension keeps its entity", `{"name":"returns","time_grain":"month"}`, "2026-01-01|1"},
		{"buckets are in UTC whatever the database's zone", `{"name":"rev","time_grain":"month"}`, "2026-01-01|100; 2026-03-01|600"},
		{"buckets follow the zone asked for", `{"name":"rev","time_grain":"month","time_zone":"Asia/Tokyo"}`, "2026-02-01|100; 2026-03-01|600"},
		{"fill gives empty periods", `{"name":"rev","time_grain":"month","fill":true}`, "2026-01-01|100; 2026-02-01|0; 2026-03-01|600"},
		{"a name with a space can be a group", grouped("rev", `tag."Sort Key"`), "1|200; 5|100; null|400"},
		{"a name with a space needs no quotes", grouped("rev", `tag.Sort Key`), "1|200; 5|100; null|400"},
		{"NULL does not win a top-N", `{"name":"sum_n","group_by":["order.id"],"order_by":[{"column":"sum_n","direction":"desc"}],"limit":1}`, "1|1.5"},
		{"NULL groups come last when descending",
			`{"name":"rev","group_by":["tag.label"],"order_by":[{"column":"tag.label","direction":"desc"}]}`, "b|200; a|100; null|400"},
	})
	t.Run("a zero divisor loses only its row", func(t *testing.T) { wantAbout(t, a, `{"name":"unit_prices"}`, 433.33, 0.005) })
	t.Run("sums of integer and bigint are both numbers", func(t *testing.T) {
		wantFields(t, a.Call(t, "get_metric", `{"metrics":["rev","sort_keys"]}`), "data.rows", `[{"rev":700,"sort_keys":11}]`)
	})
	t.Run("an exact fit is not truncated", func(t *testing.T) {
		wantFields(t, a.Call(t, "get_metric", `{"name":"rev","limit":1}`), "status", "success", "data.truncated", "false")
	})
}

func TestRecoveriesCanBeReplayed(t *testing.T) {
	t.Parallel()
	a, _ := serveToy(t)
	failure, replay := wantError(t, a, `{"name":"revv"}`, envelope.UnknownMetric)
	wantText(t, failure.Get("error.recovery.fuzzy_matches").Raw, `"rev"`)
	wantText(t, replay.Get("data").Raw, `"rev"`)

	failure, _ = wantError(t, a, grouped("rev", "tag.lable"), envelope.UnknownGroupByColumn)
	wantText(t, failure.Get("error.recovery.fuzzy_matches").Raw, "label")

	_, replay = wantError(t, a, `{"name":"daily_rev","time_grain":"hour"}`, envelope.InvalidTimeGrain)
	wantFields(t, replay, "data.rows.0.time_bucket", "2026-01-31")

	_, replay = wantError(t, a, filtered("rev", "tag.label", "eq", "5"), envelope.InvalidArgument)
	wantFields(t, replay, "status", "empty", `data.near_values.tag\.label.#`, "2")
}

func TestEachDatabaseFailureHasItsKind(t *testing.T) {
	t.Parallel()
	t.Run("timeout", func(t *testing.T) {
		a, db := serveToy(t, func(o *serve.Options) { o.Timeout = 50 * time.Millisecond })
		db.Exec(t, `ALTER TABLE tags RENAME TO old_tags; CREATE VIEW tags AS SELECT old_tags.* FROM old_tags, pg_sleep(10)`)
		wantError(t, a, `{"name":"sort_keys"}`, envelope.QueryTimeout)
	})
	t.Run("renamed join column", func(t *testing.T) {
		a, db := serveToy(t)
		db.Exec(t, `ALTER TABLE orders RENAME person_id TO buyer_id`)
		wantError(t, a, grouped("rev", "person.id"), envelope.SchemaDrift)
		a.Reindex(t)
		wantError(t, a, grouped("rev", "person.id"), envelope.SchemaDrift)
		wantRows(t, a, `{"name":"rev"}`, "700")
	})
	t.Run("no grant", func(t *testing.T) {
		db := database(t, testdata(t, "toy.sql"))
		a := agenttest.New(t, db, toy, func(o *serve.Options) { o.Connection = db.Role(t, "stranger") })
		wantError(t, a, `{"name":"rev"}`, envelope.PermissionDenied)
	})
}

func TestLostUniqueIndexIsDriftAndNotAWrongNumber(t *testing.T) {
	t.Parallel()
	for change, sql := range map[string]string{
		"dropped":      `DROP INDEX shops_code`,
		"made plain":   `DROP INDEX shops_code; CREATE INDEX shops_code ON shops (code)`,
		"made partial": `DROP INDEX shops_code; CREATE UNIQUE INDEX shops_code ON shops (code) WHERE id = 1`,
		"made wider":   `DROP INDEX shops_code; CREATE UNIQUE INDEX shops_code ON shops (code, id)`,
		"left behind":  `ALTER TABLE shops RENAME TO old_shops; CREATE TABLE shops AS TABLE old_shops`,
		"inherited":    `CREATE TABLE outlets () INHERITS (shops)`,
	} {
		t.Run(change, func(t *testing.T) {
			db := database(t, `CREATE TABLE shops (id int, code int, kind text); CREATE UNIQUE INDEX shops_code ON shops (code);
				CREATE TABLE sales (id int PRIMARY KEY, code int, cents int);
				INSERT INTO shops VALUES (1, 7, 'web'); INSERT INTO sales VALUES (1, 7, 100)`)
			a := agenttest.New(t, db, entity("shop", "shops", "code")+entity("sale", "sales", "id")+
				join("sale_shop", "sale.code", "shop.code")+metric("sold", "sum", "sale.cents"))
			wantRows(t, a, grouped("sold", "shop.kind"), "web|100")

			db.Exec(t, sql)
			if change == "inherited" {
				db.Exec(t, `INSERT INTO outlets VALUES (2, 7, 'web')`)
			} else {
				db.Exec(t, `INSERT INTO shops VALUES (2, 7, 'web')`)
			}
			wantError(t, a, grouped("sold", "shop.kind"), envelope.SchemaDrift)
			a.Reindex(t)
			wantRows(t, a, grouped("sold", "shop.kind"), "web|100")
		})
	}
}
