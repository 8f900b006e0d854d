package dashboard

import (
	"bytes"
	"context"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"strings"

	"sb/lib/cli/web"
	"sb/lib/store/sqlite"
)

// A page is a template and the function that gathers its data.
type page struct {
	section  string // its entry in the menu
	template string
	needs    need
	data     func(*request) (any, error)
}

// A need is how much of the store must be in order for a page to be shown.
type need int

const (
	needsLog need = iota
	needsCatalog
	needsPolicy
)

// A request is all that a page is made from.
type request struct {
	*view
	*readers
	ctx   context.Context
	query url.Values
	chain chainState
}

func (d *Dashboard) newRequest(req *http.Request) (r *request, release func(), err error) {
	readers, release, err := d.files.open(d.ctx)
	if err != nil {
		return nil, nil, err
	}
	// The next request needs the view too, so it is finished even if this one leaves.
	v, err := d.views.current(d.ctx, readers, d.opts)
	if err != nil {
		release()
		return nil, nil, err
	}
	r = &request{view: v, readers: readers, ctx: req.Context(), query: req.URL.Query()}
	r.chain = d.checkChain(r)
	return r, release, nil
}

// param returns a parameter of the query, without the spaces that come with pasting.
func (r *request) param(name string) string { return strings.TrimSpace(r.query.Get(name)) }

// A notice stands in place of a page.
type notice struct {
	status      int
	Title, Text string
	// Detail is shown as it is, line for line.
	Detail string
}

func (n *notice) Error() string { return n.Title }

func notFound(text string) error {
	return &notice{status: http.StatusNotFound, Title: "Not found", Text: text}
}

func badRequest(text string) error {
	return &notice{status: http.StatusBadRequest, Title: "That filter cannot be read", Text: text}
}

// A frame is what surrounds every page.
type frame struct {
	Section string
	// View is nil when the store cannot be read.
	View          *view
	Account, Body template.HTML
	Chain         chainState
}

func (d *Dashboard) handler(p page) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		f, name, status := frame{Section: p.section, Account: template.HTML(web.AccountHTML(req.Context()))}, p.template, http.StatusOK
		var data any
		r, release, err := d.newRequest(req)
		if err == nil {
			f.View, f.Chain = r.view, r.chain
			data, err = p.gather(r)
			release()
		}
		if err != nil {
			n, ok := errors.AsType[*notice](err)
			if !ok {
				n = &notice{status: http.StatusServiceUnavailable, Title: "The store cannot be read", Detail: sqlite.Explain(d.opts.StorePath, err).Error()}
			}
			name, data, status = "notice", n, n.status
		}
		html, err := f.render(name, data)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = w.Write(html) // a browser that has left cannot be told
	}
}

func (p page) gather(r *request) (any, error) {
	switch {
	case p.needs >= needsCatalog && r.Catalog == nil:
		return nil, &notice{http.StatusOK, "The store is empty",
			"No database has been indexed into it yet. Run sb-init, or this, and the page will fill in:", "sb-introspect | sb-tag | sb-store"}
	case p.needs >= needsPolicy && r.Policy == nil:
		return nil, &notice{status: http.StatusOK, Title: "No policy is in force", Text: "Tags are shown again once the policy file is fixed."}
	}
	return p.data(r)
}

func (f frame) render(name string, data any) ([]byte, error) {
	var b bytes.Buffer
	if err := templates().ExecuteTemplate(&b, name, data); err != nil {
		return nil, err
	}
	f.Body = template.HTML(b.String()) // escaped by the template that wrote it
	b.Reset()
	err := templates().ExecuteTemplate(&b, "frame", f)
	return b.Bytes(), err
}
