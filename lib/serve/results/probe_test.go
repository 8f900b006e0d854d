package results

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sb/lib/source"
)

func TestCallsShareOnlyAProbeThatBeginsAfterThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p prober
		var asked atomic.Int32
		outcomes := []error{errors.New("the first probe"), errors.New("the second probe")}
		var calls sync.WaitGroup
		expect := func(ctx context.Context, want error) {
			calls.Go(func() {
				_, err := p.version(ctx, func(context.Context) (source.Version, error) {
					n := asked.Add(1)
					time.Sleep(time.Second)
					return source.Version{}, outcomes[n-1]
				})
				if !errors.Is(err, want) {
					t.Errorf("got %v, want %v", err, want)
				}
			})
			synctest.Wait()
		}
		expect(t.Context(), outcomes[0])
		leaving, leave := context.WithCancel(t.Context())
		expect(leaving, context.Canceled)
		leave()
		for range 5 {
			expect(t.Context(), outcomes[1])
		}
		calls.Wait()
	})
}
