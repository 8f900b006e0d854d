package search

import "testing"

func TestPassage(t *testing.T) {
	cat := build("orders: id", "erp.CustTxn: amt_USD cd")
	cat.Tables[1].Comment = "Money moved."
	for i, want := range []string{"orders: id", "erp customer transaction: Money moved. amount usd, cd"} {
		if got := Passage(cat.Tables[i]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
