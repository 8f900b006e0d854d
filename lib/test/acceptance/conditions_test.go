package acceptance

import (
	"testing"

	"sb/lib/serve/envelope"
)

func TestPolymorphicKeys(t *testing.T) {
	a, _ := serveFixture(t, "conditions")
	answers(t, a, []answer{
		{"to-one", grouped("votes", "post.topic"), "go|3; sql|8; null|52"},
		{"both kinds", grouped("votes", "post.topic", "video.topic"), "go|null|3; sql|null|8; null|cats|4; null|null|48"},
		{"to-many", `{"from":"post","select":["topic","remark.id"]}`, "go|1; go|2; sql|4; css|null"},
		{"a filter to-many", `{"select":["count(post.*)"],"where":"remark.votes >= 4"}`, "1"},
		{"exists", `{"from":"video","select":["topic"],"where":"not exists(remark)"}`, "dogs"},
		{"two groups that are one column to the first aggregate", `{"select":["post.remark.id","remark.id","count(post.*)","count(remark.*)","max(remark.id + 0) over (partition by remark.id) as own"],` +
			`"where":"post.topic = 'go'","order_by":["remark.id desc"]}`, "1|2|0|1|2; 2|2|1|1|2; 1|1|1|1|1; 2|1|0|1|1"},
		{"a let", `{"let":["post.score = votes"],"select":["post.topic","post.score"]}`, "go|3; sql|8; css|0"},
	})
}

func TestVersionsValidBetweenDates(t *testing.T) {
	a, db := serveFixture(t, "conditions")
	answers(t, a, []answer{
		{"a listing", `{"from":"sale","select":["id","price.cents"]}`, "1|100; 2|120; 3|null; 4|500"},
		{"a computed column", grouped("takings", "sale.sku"), "mug|4000; pen|340"},
		{"the way back", `{"select":["price.id","sum(sale.quantity)"]}`, "1|1; 2|2; 3|8; null|4"},
		{"a let on the way back", `{"let":["price.sold = sum(sale.quantity)"],"select":["price.id","price.sold"]}`, "1|1; 2|2; 3|8"},
	})
	db.Exec(t, "INSERT INTO prices VALUES (4, 'pen', 90, '2026-01-20', '2026-02-01')")
	wantMessage(t, a, `{"name":"takings"}`, envelope.SchemaDrift, "price_then")
	wantMessage(t, a, `{"select":["sum(sale.quantity * price.cents)"]}`, envelope.SchemaDrift, "price_then")
	wantRows(t, a, `{"select":["price.sku","sum(sale.quantity)"]}`, "mug|8; pen|3; null|4")
}

func TestComputedKeysAndReverseNames(t *testing.T) {
	a, _ := serveFixture(t, "conditions")
	answers(t, a, []answer{
		{"a computed key", `{"select":["offer.campaign","sum(sale.quantity)"]}`, "first|3; second|4; null|8"},
		{"its way back", `{"from":"offer","select":["code"],"where":"not exists(redemptions)"}`, "WINTER"},
		{"a self-join with where", `{"from":"part","select":["title","whole.title"]}`, "bike|null; wheel|bike; frame|bike; spoke|wheel; lug|null"},
		{"its reverse", `{"from":"part","select":["title","pieces.title"],"where":"id <= 3"}`, "bike|wheel; bike|frame; wheel|spoke; frame|null"},
		{"its reverse twice", `{"from":"part","select":["title"],"where":"pieces.pieces.title = 'spoke'"}`, "bike"},
		{"an aggregate of it", `{"from":"part","select":["title","sum(pieces.grams)"],"where":"id <= 3"}`, "bike|2900; frame|0; wheel|5"},
		{"in a let", `{"let":["part.n = count(pieces.*)"],"select":["part.n"]}`, "2; 1; 0; 0; 0"},
	})
	other := func(lines ...string) string {
		return document(append(lines, "name: j", "source_entity: sale", "target_entity: price", "on: {source: sku, target: sku}")...)
	}
	wantFault(t, a, other("where: sku = 'pen'"), ":3: join j: where: sku must be a column of the source, as sale.x, or of the target, as j.x")
	wantFault(t, a, other("where: offer.campaign = 'first'"), ":3: join j: where: offer.campaign must be a column of the source")
	wantFault(t, a, other("reverse: post"), ":3: join j: reverse: post is the name of an entity or of another join already")
	wantFault(t, a, join("j", "sale.code", "price.cents"), "join j: on.0: code is text and cents is integer")
}
