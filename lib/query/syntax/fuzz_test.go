package syntax

import (
	"errors"
	"testing"
)

// FuzzParse checks that any text gives a tree or an error, with places that lie within the text.
func FuzzParse(f *testing.F) {
	for _, text := range []string{
		`sum(distinct a.b * -1.5e3) filter (where c not in ('x', 'it''s')) over (partition by "d e" order by f desc nulls first range 1 preceding) as g`,
		`case when a is not distinct from b then cast(c as numeric(9, 2)) else d::double precision end, order.*`,
		`not exists(order as later where later.at > now() - interval '7 days' and meta->'a'->>0 ~* 'x')`,
		`percentile_cont(0.5) within group (order by extract(epoch from a at time zone 'UTC')) between substring(b from 1 for 2) and position('x' in c)`,
		`a.b = trim(both 'x' from c) || any(d) -- e`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		within := func(place Span) {
			if place.Start < 0 || place.Start > place.End || place.End > len(text) {
				t.Errorf("%v is no place in %q", place, text)
			}
		}
		items, itemsErr := ParseItems(text)
		_, ordersErr := ParseOrders(text)
		_, letErr := ParseLet(text)
		_, sqlErr := ParseSQL(text)
		for _, err := range []error{itemsErr, ordersErr, letErr, sqlErr} {
			if placed, ok := errors.AsType[*Error](err); ok {
				within(placed.Span)
			} else if err != nil {
				t.Errorf("%v has no place", err)
			}
		}
		for _, it := range items {
			for n := range Walk(it.X) {
				within(n.Place())
			}
		}
	})
}
