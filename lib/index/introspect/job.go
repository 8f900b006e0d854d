package introspect

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/source"
)

// A job is a statement, and what to do with its answer.
type job struct {
	source.Statement
	use func([]row)
	// fail takes the error of a job that the run can do without.
	fail func(*source.Error)
	// parts, if set, gives the smaller jobs to try when this one fails.
	parts func() []job
}

var catalogLimits = source.Limits{Timeout: 2 * time.Minute, LockTimeout: 5 * time.Second, Qualified: true}

//go:embed sql
var sqlFiles embed.FS

func catalogJob(name string, use func([]row), params ...string) job {
	sql, err := sqlFiles.ReadFile("sql/" + name + ".sql")
	if err != nil {
		panic(err) // the names are constants
	}
	return job{Statement: source.Statement{SQL: string(sql), Params: params}, use: use}
}

func (r *reader) run(ctx context.Context, limits source.Limits, jobs []job, failed func(job, *source.Error)) error {
	statements := make([]source.Statement, len(jobs))
	for i, j := range jobs {
		statements[i] = j.Statement
	}
	return r.db.ReadEach(ctx, limits, statements, func(i int, rows []row, err *source.Error) {
		if err != nil {
			failed(jobs[i], err)
		} else {
			jobs[i].use(rows)
		}
	})
}

// runCatalog runs jobs that touch no table of the user's.
func (r *reader) runCatalog(ctx context.Context, jobs []job) error {
	var first error
	err := r.run(ctx, catalogLimits, jobs, func(j job, err *source.Error) {
		if j.fail != nil {
			j.fail(err)
		} else if first == nil {
			first = fmt.Errorf("reading the catalog: %w", err)
		}
	})
	return cmp.Or(err, first)
}

// patience is how long a run of jobs waits for locks, in all.
const patience = 500 * time.Millisecond

// runAroundLocks passes over any job that meets a lock, and comes back to it
// once at the end.
func (r *reader) runAroundLocks(ctx context.Context, limits source.Limits, jobs []job) error {
	var locked []job
	for limits.LockTimeout = time.Millisecond; len(jobs) > 0; {
		var parts []job
		err := r.run(ctx, limits, jobs, func(j job, err *source.Error) {
			switch {
			case j.parts != nil:
				parts = append(parts, j.parts()...)
			case err.Locked():
				locked = append(locked, j)
			default:
				j.fail(err)
			}
		})
		if err != nil {
			return err
		}
		jobs = parts
	}
	limits.LockTimeout = patience / time.Duration(max(len(locked), 1))
	return r.run(ctx, limits, locked, func(j job, err *source.Error) { j.fail(err) })
}

// A probe asks one thing of each of many relations.
type probe struct {
	expr string // of the relation's oid
	use  func(rel *relation, answer string)
	fail func(rel *relation, err *source.Error)
}

// probeSize bounds the locks that one statement holds: the lock table is
// shared with every other session.
const probeSize = 50

// jobs asks about size relations at a time, and one by one where that fails.
func (p probe) jobs(relations []*relation, size int) []job {
	var jobs []job
	for chunk := range slices.Chunk(relations, size) {
		oids := make([]string, len(chunk))
		for i, rel := range chunk {
			oids[i] = rel.oid
		}
		j := job{
			Statement: source.Statement{SQL: "SELECT " + p.expr + " FROM unnest($1::oid[]) AS oid", Params: []string{source.Array(oids)}},
			use: func(rows []row) {
				for i, answer := range rows {
					p.use(chunk[i], str(answer[0]))
				}
			},
			fail: func(err *source.Error) { p.fail(chunk[0], err) },
		}
		if len(chunk) > 1 {
			j.parts = func() []job { return p.jobs(chunk, 1) }
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// A row holds values in text form, with nil for NULL.
type row = []*string

func str(cell *string) string {
	if cell == nil {
		return ""
	}
	return *cell
}

// scan copies a row's values into strings, booleans, integers, and lists of
// strings from JSON. NULL gives the zero value.
func scan(values row, into ...any) {
	for i, to := range into {
		switch value := str(values[i]); to := to.(type) {
		case *string:
			*to = value
		case *bool:
			*to = value == "t"
		case *int64:
			*to, _ = strconv.ParseInt(value, 10, 64) // Postgres printed an integer
		case *int:
			*to, _ = strconv.Atoi(value) // likewise
		case *uint32:
			oid, _ := strconv.ParseUint(value, 10, 32) // likewise
			*to = uint32(oid)
		case *[]string:
			for _, element := range gjson.Parse(value).Array() {
				*to = append(*to, element.Str)
			}
		case **catalog.Collation:
			_ = json.Unmarshal([]byte(value), to) // Postgres built the object, and NULL leaves nil
		default:
			panic(fmt.Sprintf("cannot scan into %T", to))
		}
	}
}
