package introspect

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/currency"

	"sb/lib/catalog/names"
	"sb/lib/cli/text"
)

// This file tells from a column's distinct values whether they say how to read the sums beside it.

var currencyCodes = sync.OnceValue(func() text.Set {
	codes := text.Set{}
	for tender := currency.Query(); tender.Next(); {
		codes[strings.ToLower(tender.Unit().String())] = true
	}
	return codes
})

// areCurrencies reports whether at least half of the values are codes of currencies. Some must be
// no ordinary word, or a column of ALL and TOP would pass.
func areCurrencies(counts map[string]int) bool {
	codes, isSure := 0, false
	for value := range counts {
		if code := strings.ToLower(strings.TrimSpace(value)); currencyCodes()[code] || names.Units().OtherCurrencies[code] {
			codes, isSure = codes+1, isSure || !names.Units().CurrencyLookalikes[code]
		}
	}
	return isSure && 2*codes >= len(counts)
}

// maxKinds is the most values of a column that says of what kind a row is.
const maxKinds = 30

// haveOutflows reports whether some of a few values, and not all, name money that goes the other way.
func haveOutflows(counts map[string]int) bool {
	if len(counts) > maxKinds {
		return false
	}
	units, outflows := names.Units(), 0
	for value := range counts {
		words := names.Words(value)
		if len(words) <= 3 && !slices.ContainsFunc(words, units.Instruments.Has) && slices.ContainsFunc(words, units.Outflows.Has) {
			outflows++
		}
	}
	return outflows > 0 && outflows < len(counts)
}
