package text

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestNewReaderDecodesWhatAMarkAnnounces(t *testing.T) {
	for _, saved := range []string{"é1", "\xef\xbb\xbfé1", "\xff\xfe\xe9\x001\x00", "\xfe\xff\x00\xe9\x001"} {
		if got, err := io.ReadAll(NewReader(strings.NewReader(saved))); string(got) != "é1" || err != nil {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
}

func TestShortForms(t *testing.T) {
	for _, c := range [][2]string{
		{Clip("été", 3), "été"},
		{Clip("étés", 3), "ét…"},
		{Clip("", 1), ""},
		{Printable(`é 'a' "b" \`), `é 'a' "b" \`},
		{Printable("\x1b[2J\n\t\u202e"), `\x1b[2J\n\t\u202e`},
		{Count(1, "row"), "1 row"},
		{Count(0, "row"), "0 rows"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestNearestFindsSlipsAndNothingElse(t *testing.T) {
	candidates := []string{"paid_revenue", "revenue", "users", "Москва", "東京都", "大阪府"}
	for word, want := range map[string][]string{
		"revenu":  {"revenue", "paid_revenue"},
		"USERS":   {"users"},
		"москво":  {"Москва"},
		"Казань":  {},
		"東京":      {"東京都"},
		"weather": {},
		"":        {},
	} {
		if got := Nearest(word, candidates, 2); !slices.Equal(got, want) || got == nil {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
	if got := Closest("dsc", []string{"up", "desc"}, 5); !slices.Equal(got, []string{"desc", "up"}) {
		t.Errorf("Closest gives %q", got)
	}
}
