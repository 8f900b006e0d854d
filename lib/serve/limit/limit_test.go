package limit

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

// admit returns how long a request waited, on the test's own clock.
func admit(t *testing.T, c *Callers, caller string, want error) (done func(), waited time.Duration) {
	t.Helper()
	began := time.Now()
	done, err := c.Admit(t.Context(), caller)
	if !errors.Is(err, want) {
		t.Fatalf("%s got %v, want %v", caller, err, want)
	}
	return done, time.Since(began)
}

func TestRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(Limits{PerMinute: 30, Concurrent: 1, MaxWait: 5 * time.Second})
		for i, want := range []time.Duration{0, 0, 0, 2 * time.Second, 2 * time.Second} {
			done, waited := admit(t, c, "kim", nil)
			done()
			if waited != want {
				t.Errorf("request %d waited %v, want %v", i, waited, want)
			}
		}
		if _, waited := admit(t, c, "lee", nil); waited != 0 {
			t.Errorf("another caller waited %v", waited)
		}
		c.MaxWait = time.Second
		if _, waited := admit(t, c, "kim", ErrRate); waited != c.MaxWait {
			t.Errorf("the refusal came after %v", waited)
		}
	})
}

func TestConcurrent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(Limits{Concurrent: 2, MaxWait: 5 * time.Second})
		first, _ := admit(t, c, "kim", nil)
		admit(t, c, "kim", nil)
		admit(t, c, "lee", nil)
		admit(t, c, "kim", ErrConcurrent)
		time.AfterFunc(time.Second, first)
		if _, waited := admit(t, c, "kim", nil); waited != time.Second {
			t.Errorf("the place came after %v", waited)
		}
	})
}

func TestOnlyIdleCallersAreForgotten(t *testing.T) {
	for _, perMinute := range []int{0, 600} {
		synctest.Test(t, func(t *testing.T) {
			c := New(Limits{PerMinute: perMinute, Concurrent: 1, MaxWait: time.Second})
			admit(t, c, "busy", nil)
			for i := range 1000 {
				done, _ := admit(t, c, fmt.Sprint(i), nil)
				done()
				time.Sleep(time.Second)
			}
			admit(t, c, "busy", ErrConcurrent)
			if len(c.byName) > 10 {
				t.Errorf("%d callers are kept", len(c.byName))
			}
		})
	}
}

func TestAFreeTurnNeedsNoTimeToWait(t *testing.T) {
	c := New(Limits{PerMinute: 600, Concurrent: 1})
	for range 60 {
		done, _ := admit(t, c, "kim", nil)
		done()
	}
}
