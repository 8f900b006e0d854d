package exchange

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"sb/lib/serve"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
)

const defaultWorlds = 7

var (
	worlds = flag.Int("worlds", defaultWorlds, "how many random schemas to make")
	seed   = flag.Uint64("seed", 1, "the seed of the first random schema; each further one takes the next")
	citus  = flag.Bool("citus", false, "run on Citus")
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// eachWorld plays in each world. It then fails the test if some of the required cases never came up.
func eachWorld(t *testing.T, required []string, play func(*testing.T, *world, *tally)) {
	seen := &tally{counts: map[string]int{}}
	t.Run("seed", func(t *testing.T) {
		for i := range uint64(*worlds) {
			t.Run(fmt.Sprint(*seed+i), func(t *testing.T) {
				t.Parallel()
				play(t, newWorld(*seed+i), seen)
			})
		}
	})
	t.Log(seen)
	missing := keep(required, func(name string) bool { return seen.counts[name] == 0 })
	if *worlds >= defaultWorlds && !t.Failed() && len(missing) > 0 {
		t.Errorf("the run proves too little: no case of %q", missing)
	}
}

// serve loads rows into a new database, indexes it, and applies the world's definitions.
func (w *world) serve(t *testing.T, dml string, seemsLarge bool) (*agenttest.Agent, *pgtest.DB) {
	t.Helper()
	newDatabase := pgtest.New
	if *citus {
		newDatabase = pgtest.Citus
	}
	db := newDatabase(t)
	db.Exec(t, w.ddl()+dml)
	if *citus { // which keeps each foreign key, so that the tags are the same
		db.Exec(t, "ALTER DATABASE "+db.Name+" SET citus.enable_local_execution = off") // or TRUNCATE fails
		db.Distribute(t, "departments", "employees", "visits")
	}
	if seemsLarge { // to the indexer, so that the rewrites for large tables apply
		db.Exec(t, "UPDATE pg_class SET reltuples = 1e7 WHERE relname IN ('employees', 'visits', 'charges')")
		defer db.Exec(t, "ANALYZE employees, visits, charges")
	}
	return agenttest.New(t, db, w.definitions(), func(o *serve.Options) { o.Rules.MinGroupSize = w.minPeople }), db
}

// A tally counts cases by what they showed.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(name string, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[name] += n
}

// note counts the cases that hold.
func (t *tally) note(cases map[string]bool) {
	for name, holds := range cases {
		if holds {
			t.add(name, 1)
		}
	}
}

func (t *tally) String() string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(&b, "\n%7d %s", t.counts[name], name)
	}
	return b.String()
}
