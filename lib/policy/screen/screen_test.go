package screen

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/policy"
)

func rowsOf(values ...string) (rows [][]*string) {
	for _, v := range values {
		rows = append(rows, []*string{&v})
	}
	return append(rows, []*string{nil})
}

func masked(g *policy.Guard, values ...string) string {
	rows := rowsOf(values...)
	Mask(g, rows, 0, nil)
	shown := make([]string, len(values))
	for i := range shown {
		shown[i] = *rows[i][0]
	}
	return strings.Join(shown, "; ")
}

func guard(block catalog.Categories) *policy.Guard {
	return policy.NewGuard(new(catalog.Catalog), policy.Rules{Block: block})
}

func TestAPersonIsKeptOnlyFromWhatIsBlocked(t *testing.T) {
	for want, g := range map[string]*policy.Guard{
		"[email]; [email]":        guard(catalog.Contact).ForPerson(),
		"ada@example.com; [card]": guard(0).ForPerson(),
	} {
		if got := masked(g, "ada@example.com", "ada@example.com, 4111111111111111"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOtherValuesAreEvidence(t *testing.T) {
	healthNumbers := strings.Fields("9434765919 9434765870 4010232137 9876543210 4857773457 9000000009 9000000017 9000000025")
	for _, test := range []struct {
		values []string
		want   string
	}{
		{[]string{"4111111111111111", "0123456789", "0123456780", "0123456781"}, "[card]; 0123456789; 0123456780; 0123456781"},
		{[]string{"4111111111111111", "4111111111111112", "4111111111111112"}, "[card]; 4111111111111112; 4111111111111112"},
		{[]string{"AB123456C"}, "[national_code]"},
		{[]string{"AB123456C", "AB123456X", "AB123456Y"}, "AB123456C; AB123456X; AB123456Y"},
		{healthNumbers[:1], healthNumbers[0]},
		{healthNumbers, strings.Repeat("[national_number]; ", 7) + "[national_number]"},
	} {
		if got := masked(guard(0), test.values...); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

// ordinary makes values of each kind that a business keeps beside its figures.
var ordinary = map[string]func(r *rand.Rand) string{
	"label": func(r *rand.Rand) string {
		return []string{"paid", "Kitchen & Dining", "Blue kettle, 1.7 l"}[r.IntN(3)]
	},
	"order number": func(r *rand.Rand) string { return fmt.Sprint(4e15 + r.Int64N(2e15)) },
	"short number": func(r *rand.Rand) string { return fmt.Sprint(1e8 + r.Int64N(9e8)) },
	"invoice":      func(r *rand.Rand) string { return fmt.Sprintf("INV-2026-%06d", r.IntN(1e6)) },
	"marketplace":  func(r *rand.Rand) string { return fmt.Sprintf("%03d-%07d-%07d", r.IntN(1e3), r.IntN(1e7), r.IntN(1e7)) },
	"SKU": func(r *rand.Rand) string {
		return fmt.Sprintf("%c%c%06d%c", 'A'+r.IntN(26), 'A'+r.IntN(26), r.IntN(1e6), 'A'+r.IntN(26))
	},
	"UUID": func(r *rand.Rand) string {
		return fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", r.Uint32(), r.IntN(1<<16), r.IntN(1<<16), r.IntN(1<<16), r.Int64N(1<<48))
	},
	"timestamp": func(r *rand.Rand) string {
		return fmt.Sprintf("2026-%02d-%02d %02d:%02d:%02d.%06d", 1+r.IntN(12), 1+r.IntN(28), r.IntN(24), r.IntN(60), r.IntN(60), r.IntN(1e6))
	},
}

func ordinaryRows(kind string, n int) [][]*string {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]string, n)
	for i := range values {
		values[i] = ordinary[kind](r)
	}
	return rowsOf(values...)
}

func TestOrdinaryValuesPass(t *testing.T) {
	for kind := range ordinary {
		if shapes := Mask(guard(0), ordinaryRows(kind, 20_000), 0, nil); shapes != nil {
			t.Errorf("%s: masked as %v", kind, shapes)
		}
	}
}

// BenchmarkMask times a thousand values.
func BenchmarkMask(b *testing.B) {
	for kind := range ordinary {
		g, rows := guard(0), ordinaryRows(kind, 1000)
		b.Run(kind, func(b *testing.B) {
			for b.Loop() {
				Mask(g, rows, 0, nil)
			}
		})
	}
}
