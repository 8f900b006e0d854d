package batch

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestCallersShareOnlyWorkThatBeginsAfterThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q Queue[int, string]
		var callers sync.WaitGroup
		expect := func(ctx context.Context, item int, want string, wantErr error) {
			callers.Go(func() {
				got, err := q.Do(ctx, func(items []int) (string, error) {
					time.Sleep(time.Second)
					return fmt.Sprint(items), nil
				}, item)
				if got != want || !errors.Is(err, wantErr) {
					t.Errorf("item %d got %q and %v, want %q and %v", item, got, err, want, wantErr)
				}
			})
			synctest.Wait()
		}
		expect(context.Background(), 1, "[1]", nil)
		leaving, leave := context.WithCancel(t.Context())
		expect(leaving, 2, "", context.Canceled)
		leave()
		expect(t.Context(), 3, "[2 3 4]", nil)
		expect(context.Background(), 4, "[2 3 4]", nil)
		callers.Wait()
		expect(t.Context(), 5, "[5]", nil)
		callers.Wait()
	})
}

func TestAPanicFailsOnlyItsBatch(t *testing.T) {
	var q Queue[int, int]
	if _, err := q.Do(t.Context(), func([]int) (int, error) { panic("a bug") }, 1); err == nil {
		t.Error("the work panicked, and has no error")
	}
	if got, err := q.Do(t.Context(), func(items []int) (int, error) { return items[0], nil }, 2); got != 2 || err != nil {
		t.Errorf("got %d and %v", got, err)
	}
}
