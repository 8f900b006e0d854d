package search

import "testing"

func TestPassage(t *testing.T) {
	cat := build("orders: id", "erp.CustTxn: amt_USD cd", "prvdr_spclty: useraccount hwmodel film")
	cat.Tables[1].Comment = "Money moved."
	for i, want := range []string{"orders: id", "erp customer transaction: Money moved. amount usd, cd", "provider specialty: user account, hw model, film"} {
		if got := Passage(cat.Tables[i]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
