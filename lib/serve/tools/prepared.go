package tools

import (
	"fmt"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"sb/lib/query"
	"sb/lib/query/request"
)

// So many compiled calls are kept, if their arguments take no more than so many bytes.
const maxPrepared, maxPreparedBytes = 128, 4 << 10

// A prepared call is all that can be made of a call of query or get_metric without the database.
type prepared struct {
	*query.Compiled
	request request.Call
	// logged holds its arguments as the audit log has them.
	logged string
	query  query.Query
	key    query.Key
	// The suspects are those of the call, and those of the definitions that it reads.
	suspects, declaredSuspects []query.Suspect
	// answer is the last plain one that it got.
	answer atomic.Pointer[plainAnswer]
}

// A preparedKey holds all that compiling depends on, beside the store and the policy.
type preparedKey struct{ role, claims, tool, arguments string }

type preparedCache = lru.Cache[preparedKey, *prepared]

func newPreparedCache() *preparedCache {
	cache, _ := lru.New[preparedKey, *prepared](maxPrepared) // it fails only for a size of 0
	return cache
}

// prepare compiles a call, unless one like it was compiled lately, and puts it in the audit row.
func prepare[C request.Call](c *call, arguments []byte) (*prepared, error) {
	if err := c.load(); err != nil {
		req, _ := query.Parse[C](arguments) // those that are in order are still logged
		c.record((*query.Compiler)(nil).Mask(req))
		return nil, err
	}
	key := preparedKey{c.entry.Role, fmt.Sprintf("%q", c.entry.Claims), c.entry.Tool, string(arguments)}
	if p, ok := c.prepared.Get(key); ok {
		c.recordPrepared(p)
		return p, nil
	}
	req, err := query.Parse[C](arguments)
	c.record(c.Mask(req))
	if err != nil {
		return nil, err
	}
	compiled, err := c.Compile(req)
	if err != nil {
		return nil, c.offerView(req, err)
	}
	p := c.newPrepared(req, compiled)
	if len(arguments) <= maxPreparedBytes {
		c.prepared.Add(key, p)
	}
	return p, nil
}

// newPrepared takes a call whose arguments are in the audit row, and adds its query there.
func (c *call) newPrepared(req request.Call, compiled *query.Compiled) *prepared {
	q := compiled.Query()
	p := &prepared{
		Compiled: compiled, request: req, logged: c.entry.Arguments, query: q, key: q.Key(),
		suspects: compiled.Suspects(), declaredSuspects: compiled.DeclaredSuspects(),
	}
	c.recordPrepared(p)
	return p
}

func (c *call) recordPrepared(p *prepared) {
	e := &c.entry
	e.Arguments, e.SQL, e.Categories, e.Anchor, e.Columns = p.logged, p.query.SQL, p.Categories(), p.Anchor(), p.Columns()
}
