package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"sb/lib/serve/envelope"
	"sb/lib/test/sbtest"
)

func ids(rows []Row) string {
	var ids []int64
	for _, row := range rows {
		ids = append(ids, row.ID)
	}
	return fmt.Sprint(ids)
}

func TestListAgreesWithAScan(t *testing.T) { inBoth(t, 0, listAgreesWithAScan) }

func listAgreesWithAScan(t *testing.T, s testStore) {
	random := rand.New(rand.NewPCG(1, 2))
	tools := []string{"", "a", "b", "b", "c", "never"}
	names := []string{"", "ada", "zoë", "日本"}
	at := vectorTime
	for range 150 {
		at = at.Add(time.Duration(random.IntN(3)) * time.Minute)
		if random.IntN(25) == 0 { // the clock is set back
			at = at.Add(-20 * time.Minute)
		}
		s.addAt(at, Entry{Tool: tools[random.IntN(5)], Status: envelope.Statuses[random.IntN(5)],
			Caller: names[1+random.IntN(3)], Arguments: `{"name":"` + names[1+random.IntN(3)] + `"}`})
	}
	r := s.reader()
	all, err := r.After(t.Context(), 0, 1000)
	sbtest.Check(t, err)
	slices.Reverse(all)
	for range 300 {
		f := Filter{Tool: tools[random.IntN(6)], Before: int64(random.IntN(2) * random.IntN(160)), Limit: random.IntN(40)}
		if random.IntN(2) == 0 {
			f.Status = envelope.Statuses[random.IntN(6)]
		}
		if random.IntN(3) > 0 {
			f.Since = vectorTime.Add(time.Duration(random.IntN(140)-40) * time.Minute)
		}
		if random.IntN(2) == 0 {
			f.Until = vectorTime.Add(time.Duration(random.IntN(140)-40) * time.Minute)
		}
		if random.IntN(2) == 0 {
			f.Search, f.Caller = names[random.IntN(4)], names[random.IntN(4)]
		}
		want := slices.DeleteFunc(slices.Clone(all), func(row Row) bool {
			return f.Tool != "" && row.Tool != f.Tool || f.Status != "" && row.Status != f.Status ||
				f.Before != 0 && row.ID >= f.Before || row.OccurredAt < formatTime(f.Since) || !f.Until.IsZero() && !row.Time().Before(f.Until) ||
				!strings.Contains(string(row.Arguments), f.Search) || !strings.Contains(row.Caller.Value, f.Caller)
		})
		got, err := r.List(t.Context(), f)
		sbtest.Check(t, err)
		want = want[:min(len(want), f.Limit)]
		if ids(got) != ids(want) {
			t.Fatalf("%+v listed %s, want %s", f, ids(got), ids(want))
		}
	}
	if _, err := r.Get(t.Context(), 151); !errors.Is(err, ErrNoRow) {
		t.Errorf("a row past the end gave %v", err)
	}
}

func TestArgumentsAreAlwaysReadableJSON(t *testing.T) {
	deep := strings.Repeat("[", 300) + strings.Repeat("]", 300)
	for args, want := range map[Arguments]string{
		"":                              `null`,
		"{\n\"n\": 9007199254740993}":   `{"n":9007199254740993}`,
		`{"cut":"sh…`:                   `"{\"cut\":\"sh…"`,
		"\"\xff\"":                      `"\"\ufffd\""`,
		Arguments(deep):                 `"` + deep + `"`,
		Arguments(`["\"` + deep + `"]`): `["\"` + deep + `"]`,
	} {
		if got, err := json.Marshal(args); err != nil || string(got) != want {
			t.Errorf("%.20q became %.40s, %v", args, got, err)
		}
	}
}

func TestParseSince(t *testing.T) {
	now := vectorTime
	for s, ago := range map[string]time.Duration{
		"30s": 30 * time.Second, "1h30m": 90 * time.Minute, "7d": 168 * time.Hour, "1w": 168 * time.Hour, "2026-06-12": 24 * time.Hour,
		"2026-06-12T23:00:00.000Z": time.Hour, "2026-06-13 01:00:00+02:00": time.Hour, "2026-06-13T01:00:00+0200": time.Hour,
		"2026-06-12 23:00:00": time.Hour, "2026-06-12 23:00:00 UTC": time.Hour, "2026-06-12 23:00": time.Hour,
	} {
		if got, err := ParseSince(s, now); err != nil || now.Sub(got) != ago {
			t.Errorf("%s = %v, %v", s, got, err)
		}
	}
	for _, s := range []string{"", "5", "-5m", "yesterday", "2026-06-12T23:00:00", "99999999999999999999d"} {
		if got, err := ParseSince(s, now); err == nil {
			t.Errorf("%q was read as %v", s, got)
		}
	}
}

func TestUntilIncludesWhatItNames(t *testing.T) {
	for s, ago := range map[string]time.Duration{
		"1h": time.Hour, "2026-06-12": 0, "2026-06-12 23:59": 0, "2026-06-12 23:59:59": 0, "2026-06-12T23:59:59.999999Z": 0, "2026-06-13T01:59+02:00": 0,
	} {
		if got, err := ParseUntil(s, vectorTime); err != nil || vectorTime.Sub(got) != ago {
			t.Errorf("%s = %v, %v", s, got, err)
		}
	}
}
