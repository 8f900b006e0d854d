package results

import (
	"context"
	"sync"

	"sb/lib/source"
)

// A prober asks for the database's version. The calls that arrive during one probe share the next,
// so none gets a version from before it arrived.
type prober struct {
	mu      sync.Mutex
	waiting *probe
	// latest is the done of the last probe that was made.
	latest chan struct{}
}

type probe struct {
	done    chan struct{}
	version source.Version
	err     error
}

// version returns what ask does, on a call of it that begins later than this one.
func (p *prober) version(ctx context.Context, ask func(context.Context) (source.Version, error)) (source.Version, error) {
	p.mu.Lock()
	if p.waiting == nil {
		p.waiting = &probe{done: make(chan struct{})}
		go p.run(context.WithoutCancel(ctx), p.latest, ask)
		p.latest = p.waiting.done
	}
	next := p.waiting
	p.mu.Unlock()
	select {
	case <-next.done:
		return next.version, next.err
	case <-ctx.Done():
		return source.Version{}, ctx.Err()
	}
}

func (p *prober) run(ctx context.Context, after <-chan struct{}, ask func(context.Context) (source.Version, error)) {
	if after != nil {
		<-after
	}
	p.mu.Lock()
	next := p.waiting
	p.waiting = nil
	p.mu.Unlock()
	next.version, next.err = ask(ctx)
	close(next.done)
}
