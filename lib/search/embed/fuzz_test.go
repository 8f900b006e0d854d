package embed

import (
	"slices"
	"strings"
	"testing"
)

func FuzzTokenize(f *testing.F) {
	v := vocabulary{}
	for i, piece := range strings.Fields("a ab ##a ##b ##ba # e ##e 客 ß") {
		v[piece] = lastToken + 1 + int32(i)
	}
	for _, s := range []string{"", "Abba ##a", "é\u0301\x00\xff", "客户", strings.Repeat("a", maxWordLength+1)} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		const limit = 8
		short, long := v.tokenize(s, limit), v.tokenize(s, questionTokens)
		n := len(short) - 1
		if n >= limit || short[0] != firstToken || short[n] != lastToken || slices.Contains(long, 0) || !slices.Equal(short[:n], long[:n]) {
			t.Errorf("the tokens are %v, and with a higher limit %v", short, long)
		}
	})
}
