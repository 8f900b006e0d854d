package dashboard

import (
	"cmp"
	"net/http"
	"time"

	"sb/lib/operate/doctor"
	"sb/lib/source"
	"sb/lib/store"
)

// A drift is the result of one comparison. The zero value is none.
type drift struct {
	pass
	doctor.Comparison
	Err error

	version string // of the view that was compared
}

// Failures counts the changes that break a definition.
func (d drift) Failures() (n int) {
	for _, c := range d.Changes {
		if c.Outcome == doctor.Fail {
			n++
		}
	}
	return n
}

// checkStoredDrift has the files and the store compared, and returns nil until
// there is a result for this view.
func (d *Dashboard) checkStoredDrift(v *view) *drift {
	d.storedDrift.start(func(last drift) drift {
		if last.version == v.Version && !last.due() {
			return last
		}
		began := time.Now()
		changes := doctor.StoredDrift(v.Snapshot, store.DefinitionsDir(d.opts.StorePath), v.flags...)
		return drift{pass: pass{began, time.Now()}, Comparison: doctor.Comparison{Changes: changes}, version: v.Version}
	})
	last, _ := d.storedDrift.result()
	return last.of(v)
}

// of returns d if it was made from v, and otherwise nil.
func (d drift) of(v *view) *drift {
	if d.version != v.Version {
		return nil
	}
	return &d
}

// compare begins a comparison with the database.
func (d *Dashboard) compare(w http.ResponseWriter, req *http.Request) {
	defer seeOther(w, "drift") // which tells of whatever stands in the way
	r, release, err := d.newRequest(req)
	if err != nil {
		return
	}
	release()
	if d.opts.Connection != nil {
		d.liveDrift.start(func(drift) drift {
			began := time.Now()
			found, err := d.readLiveDrift(r.view)
			return drift{pass{began, time.Now()}, found, err, r.Version}
		})
	}
}

func (d *Dashboard) readLiveDrift(v *view) (none doctor.Comparison, _ error) {
	if v.Policy == nil {
		return none, cmp.Or(v.PolicyErr, store.ErrNoCatalog)
	}
	connection, err := d.opts.Connection(d.ctx)
	if err != nil {
		return none, err
	}
	db, err := source.OpenWith(connection, source.Options{Expected: d.opts.ExpectedDatabase})
	if err != nil {
		return none, err
	}
	defer db.Close()
	return doctor.Drift(d.ctx, db, v.View)
}

// A driftList is a comparison with one page of its changes.
type driftList struct {
	*drift
	Page       paged[doctor.Change]
	UnreadPage paged[doctor.Unread]
}

func listDrift(r *request, d *drift, key string) *driftList {
	if d == nil {
		return nil
	}
	return &driftList{d, paginate(r, key, d.Changes, pageRows), paginate(r, "unread", d.Unread, pageRows)}
}

type driftData struct {
	// Each is nil where there is no result for the store as it is now.
	Stored, Live          *driftList
	CanCompare, Comparing bool
	Errors                paged[doctor.DriftError]
}

func (d *Dashboard) driftPage(r *request) (any, error) {
	stored := d.checkStoredDrift(r.view)
	live, running := d.liveDrift.result()
	failed, err := r.driftErrors()
	return driftData{listDrift(r, stored, "page"), listDrift(r, live.of(r.view), "live"), d.opts.Connection != nil, running, paginate(r, "errors", failed, pageRows)}, err
}

func (r *request) driftErrors() ([]doctor.DriftError, error) {
	return doctor.DriftErrors(r.ctx, r.log.List, r.LoadedAt)
}
