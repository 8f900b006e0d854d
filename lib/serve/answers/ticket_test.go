package answers

import (
	"testing"

	"golang.org/x/time/rate"
)

func TestWaitingEarnsNoWindowsPastTheLimit(t *testing.T) {
	l := NewLocal(nil, nil, t.Logf)
	defer l.Close()
	l.pace.SetLimit(rate.Inf)
	for i := range maxWindows + 2 {
		if ticket, _ := l.issueTicket(); l.takeTicket(ticket) != (i < maxWindows) {
			t.Errorf("window %d has the ticket %q", i+1, ticket)
		}
	}
}
