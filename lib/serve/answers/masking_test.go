package answers_test

import (
	"strings"
	"testing"
)

func TestThePersonIsKeptOnlyFromBlockedShapes(t *testing.T) {
	s := newShop(t)
	s.db.Exec(t, "UPDATE customers SET segment = CASE id WHEN 1 THEN 'ada@example.com' ELSE '4111 1111 1111 1111' END")
	const segments = `{"select":["customer.segment"],"where":"customer.id <= 2","order_by":["customer.id"]}`
	if got := strings.Join(s.Rows(t, segments), " "); got != "[email] [card]" {
		t.Errorf("the agent got %s", got)
	}
	got := s.viewer()(s.link(segments))
	if !strings.Contains(got.body, `[["ada@example.com"],["[card]"]]`) || !strings.Contains(got.body, "masked, as [card]") {
		t.Errorf("the person got %s", got.body)
	}
}
