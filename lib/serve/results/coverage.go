package results

import (
	"context"
	"sync/atomic"

	"sb/lib/cli/batch"
)

// A coverage says whether one version of the database covers all that one query reads. The zero value
// does not know yet.
type coverage struct {
	covers atomic.Pointer[bool]
	asking batch.Queue[struct{}, bool]
}

func (c *coverage) isRuledOut() bool {
	covers := c.covers.Load()
	return covers != nil && !*covers
}

// find returns what is known, or else asks. An answer counts only if it is of that version.
func (c *coverage) find(ctx context.Context, ask func() (covers, isOfVersion bool, _ error)) (bool, error) {
	if covers := c.covers.Load(); covers != nil {
		return *covers, nil
	}
	return c.asking.Do(ctx, func([]struct{}) (bool, error) {
		if covers := c.covers.Load(); covers != nil { // as the batch before has found
			return *covers, nil
		}
		covers, isOfVersion, err := ask()
		if err != nil || !isOfVersion {
			return false, err
		}
		c.covers.Store(&covers)
		return covers, nil
	})
}
