package audit

import (
	"errors"
	"testing"
	"time"
)

func TestFindLink(t *testing.T) {
	s, now := newStore(t, 0), time.Now()
	for _, row := range []struct {
		hoursAgo   time.Duration
		id, sealed string
	}{{9, "old", "a"}, {3, "new", "b"}, {8, "clock set back", "c"}, {2, "new", ""}, {1, "only viewed", ""}} {
		e := sample(0)
		e.LinkID, e.SealedCall = row.id, []byte(row.sealed)
		s.addAt(now.Add(-row.hoursAgo*time.Hour), e)
	}
	for id, want := range map[string]string{"new": "b", "old": "", "clock set back": "", "only viewed": "", "": ""} {
		row, err := s.reader().FindLink(t.Context(), id, now.Add(-5*time.Hour))
		if string(row.SealedCall) != want || errors.Is(err, ErrNoRow) != (want == "") {
			t.Errorf("%q gave %q, %v", id, row.SealedCall, err)
		}
	}
}
