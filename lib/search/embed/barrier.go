package embed

import "sync/atomic"

// A barrier is a place, passed once, where workers wait for each other.
type barrier struct {
	absent atomic.Int32
	open   chan struct{}
}

func newBarriers(n, workers int) []barrier {
	barriers := make([]barrier, n)
	for i := range barriers {
		barriers[i].absent.Store(int32(workers))
		barriers[i].open = make(chan struct{})
	}
	return barriers
}

// patience is how often a waiting worker looks before it sleeps: for about a
// quarter of a millisecond.
const patience = 1 << 20

// wait spins at first, since workers arrive within less time than it takes to
// wake a thread. A longer wait means that one has no core, so this one frees its own.
func (b *barrier) wait() {
	if b.absent.Add(-1) == 0 {
		close(b.open)
	}
	for range patience {
		if b.absent.Load() == 0 {
			return
		}
	}
	<-b.open
}
