package shape_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sb/lib/index/shape"
)

var examples = map[string][]string{
	shape.Email:  {"ann@example.com", "Write to <jo.b+x@mail.example.co.uk>.", "rené@exämple.de", `{"to":"a@b.io"}`},
	shape.Phone:  {"+44 20 7946 0958", "call (555) 123-4567 today", "+55 (12) 3923-5555", "+14155550123", "415-555-0123"},
	shape.IP:     {"203.0.113.9", "from 198.51.100.7:443", "2001:db8::8a2e:370:7334", "ip=10.1.2.3", "192.168.0.0/24"},
	shape.MAC:    {"00:1a:2b:3c:4d:5e"},
	shape.Street: {"696 Osborne Street", "lives at 221B Baker St, London", "8, Rue Hanovre", "12 rue de la Paix", "Calle Mayor 12", "Theodor-Heuss-Straße 34", "350 5th Avenue"},
	shape.Card:   {"4111111111111111", "paid with 5555 5555 5555 4444 12/29", "3782-822463-10005", "ref 12 4242424242424242"},
	shape.IBAN:   {"DE89370400440532013000", "to GB82 WEST 1234 5698 7654 32 please"},
	shape.NationalID: {
		"SSN 123-45-6789, has diabetes", "AB 12 34 56 C", "529.982.247-25", "11.222.333/0001-81",
		"2 55 08 14 168 025 38", "ssn:123-45-6789",
	},
	shape.NationalCode:   {"AB123456C", "ABCPE1234F", "12345678Z", "X1234567L", "RSSMRA85T10A562S", "131052-308T"},
	shape.Code:           {"AB123456C", "12345678A"},
	shape.NationalNumber: {"52998224725", "2341 2341 2346", "943 476 5919", "046454286", "111222333", "44051401359", "86095742719", "255081416802538"},
	shape.PasswordHash:   {"$2b$12$" + strings.Repeat("aB3.", 13), "$argon2id$v=19$m=65536,t=3,p=4$c2FsdA$aGFzaA", "pbkdf2_sha256$260000$salt$aGFzaA==", "{SSHA}" + strings.Repeat("aB3x", 8)},
	shape.JWT:            {"Bearer eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl"},
	shape.APIKey:         {"sk_live_" + strings.Repeat("a1B2", 6), "key=ghp_" + strings.Repeat("a1B2", 9), "AKIA" + strings.Repeat("A2", 8)},
	shape.PrivateKey:     {"-----BEGIN RSA PRIVATE KEY-----\nMIIB"},
	shape.URLSecret:      {"postgres://app:hunter2@db/prod", "https://example.com/cb?a=1&access_token=abcdef123"},
	shape.Wallet:         {"0x" + strings.Repeat("ab12", 10)},
	shape.LocalPhone:     {"020 7946 0958", "06 12 34 56 78"},
	shape.PersonName:     {"Mary Quill", "MARY", "Zed van der Smith", "Okafor, James", "Dr. Priya Nair", "José Saramago", "Mary Quill's Team"},
	shape.PersonalKind:   {"PERSONAL", "sole_trader", "NaturalPerson"},
	shape.FirmName:       {"Johnson Inc", "Acme Corp. 1", "Müller GmbH & Co", "Telefónica, S.A."},
	shape.Postcode:       {"SW1A 1AA", "K1A 0B1"},
	shape.Coordinates:    {"51.50135, -0.14189", "POINT(-0.14189 51.50135)"},
	shape.UUID:           {"123e4567-e89b-12d3-a456-426614174000"},
	shape.HexDigest:      {"d41d8cd98f00b204e9800998ecf8427e"},
	shape.Random:         {"q7Zk2LmP9xVb4NcR8tYw1HsD6fGj3AeU"},
	shape.URL:            {"https://example.com/a"},
	shape.UserAgent:      {"Mozilla/5.0 (X11; Linux x86_64)"},
	shape.Document:       {`{"a": 1}`, `[{"a": 1`, "<a>b</a>", "---\na: 1"},
	shape.Prose:          {"The customer rang twice and wants a refund."},
}

func TestOf(t *testing.T) {
	for want, values := range examples {
		for _, v := range values {
			if got := shape.Of(v); !slices.Contains(got, want) {
				t.Errorf("Of(%q) = %v, want %s among them", v, got, want)
			}
		}
	}
}

func TestOrdinaryValuesHaveNoShape(t *testing.T) {
	for _, v := range []string{
		"", "paid", "42", "1999.99", "2026-01-31", "2026-01-31 23:30:00+00", "12:30:45", "1.2.0.14", "INV-2026-0042",
		"logo@2x.png", "lodash@4.17.21", "sk-learn-compatible-models", "For Those About To Rock We Salute You",
		"Smith & Sons", "Ann Lee, Acme Ltd", "a limited run", "San Antonio", "3 items in court", "std::vector", "127.0.0.1",
		"Sent via Email 3", "AbstractSingletonProxyFactoryBean2Impl",
	} {
		if got := shape.Of(v); got != nil {
			t.Errorf("Of(%q) = %v, want none", v, got)
		}
	}
}

// The tagger wants a weak shape in most of a column's long numbers.
func TestRandomNumbersSeldomPassAChecksum(t *testing.T) {
	const n = 2000
	r := rand.New(rand.NewPCG(1, 2))
	for digits := 9; digits <= 19; digits++ {
		hits := map[string]int{}
		for range n {
			for _, name := range shape.Of(fmt.Sprintf("%020d", r.Uint64())[20-digits:]) {
				hits[name]++
			}
		}
		if hits[shape.LongNumber] != n || hits[shape.Card] > n/10 || hits[shape.NationalNumber] > n*3/10 || len(hits) > 3 {
			t.Errorf("%d random numbers of %d digits have the shapes %v", n, digits, hits)
		}
	}
}

func TestScrub(t *testing.T) {
	for in, want := range map[string]string{
		"Total in cents, since 2019-04-01. See ticket 123456789.":      "Total in cents, since 2019-04-01. See ticket 123456789.",
		"Ask ann@example.com or +44 20 7946 0958.":                     "Ask [email] or [phone].",
		"e.g. 4111 1111 1111 1111, SSN 123-45-6789":                    "e.g. [card], SSN [national_id]",
		"from postgres://app:hunter2@db.example.com/prod daily":        "from [url_credentials] daily",
		"-----BEGIN PRIVATE KEY-----\nAA\n-----END PRIVATE KEY----- x": "[private_key] x",
	} {
		if got := shape.Scrub(in); got != want {
			t.Errorf("Scrub(%q) = %q, want %q", in, got, want)
		}
	}
}

func FuzzScrub(f *testing.F) {
	for _, values := range examples {
		f.Add(strings.Join(values, " "))
	}
	f.Fuzz(func(t *testing.T, s string) {
		if slices.Contains(shape.Of(s), shape.Email) && len(s) < 4096 && shape.Scrub(s) == s {
			t.Errorf("Scrub left %q as it was", s)
		}
	})
}

func BenchmarkOf(b *testing.B) {
	for name, v := range map[string]string{
		"word": "cancelled", "number": "4820193746", "email": "ann.smith@example.com", "uuid": examples[shape.UUID][0],
		"prose": strings.Repeat("The customer rang 2 times and wants a refund. ", 5),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				shape.Of(v)
			}
		})
	}
}
