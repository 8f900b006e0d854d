// Package answers shows the person who asked the answer behind a link: as a page in their
// browser, as CSV, or on a terminal. Begin with [NewLocal] or [ForSignedIn].
//
// The page itself holds no data. Its script asks for the answer, and draws it.
package answers

import (
	"context"
	"embed"
	"errors"
	"io"
	"net/http"
	"strings"

	"sb/lib/cli/web"
	"sb/lib/serve/envelope"
	"sb/lib/serve/tools"
	"sb/lib/serve/viewlink"
)

var (
	//go:embed page.html
	page string
	//go:embed assets
	embedded embed.FS
)

// The most rows on a page, and in CSV or on a terminal.
const (
	MaxPageRows = 10_000
	MaxFileRows = 100_000
)

// A Viewer has the answers. [tools.Service] is one.
type Viewer interface {
	CheckLink(context.Context, viewlink.Secret) error
	View(context.Context, tools.Viewing) (*tools.Answer, error)
}

// pageData is what the script draws.
type pageData struct {
	*tools.Answer
	Chart       *chart `json:"chart"`
	MaxFileRows int    `json:"max_file_rows"`
}

// A notice stands in place of an answer.
type notice struct {
	status int
	Title  string `json:"title"`
	Text   string `json:"text"`
	// Command is one that would show the answer.
	Command string `json:"command,omitempty"`
}

func (n *notice) Error() string { return n.Title }

// noticeOf words an error for the person.
func noticeOf(err error) *notice {
	if n, ok := errors.AsType[*notice](err); ok {
		return n
	}
	if errors.Is(err, tools.ErrNoSuchLink) {
		return &notice{status: http.StatusNotFound, Title: "This link has expired, or is not known here",
			Text: "A link lasts seven days, and must be copied whole. Ask the question again for a new one."}
	}
	env := envelope.FromError(err)
	if env.Status == envelope.Refused {
		return &notice{status: http.StatusForbidden, Title: "The policy does not allow this answer", Text: env.Error.Message}
	}
	return &notice{status: http.StatusServiceUnavailable, Title: "The question cannot be answered now", Text: env.Error.Message}
}

// An action answers a request of the script's.
type action func(http.ResponseWriter, *http.Request) error

func (a action) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := a(w, r); err != nil {
		n := noticeOf(err)
		writeJSON(w, n.status, n)
	}
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(envelope.Marshal(value)) // a browser that has left cannot be told
}

func servePage(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, strings.Replace(page, "</header>", web.AccountHTML(r.Context())+"</header>", 1)) // a browser that has left cannot be told
}

// Assets serves the page's files, under /assets/.
func Assets() http.Handler { return web.Assets(embedded) }

// ForSignedIn serves the page at /LINK, and its answer. Each request must have been shown to come
// from the person in its context.
func ForSignedIn(viewer Viewer) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{link}", servePage)
	mux.Handle("POST /answer", action(func(w http.ResponseWriter, r *http.Request) error { return serveAnswer(viewer, w, r) }))
	return http.MaxBytesHandler(mux, maxFormBytes)
}

func linkOf(r *http.Request) (viewlink.Secret, error) {
	link, err := viewlink.Parse(r.PostFormValue("link"))
	if err != nil {
		return "", tools.ErrNoSuchLink
	}
	return link, nil
}

// serveAnswer runs the call behind a link. The request must be known to come from the person.
func serveAnswer(viewer Viewer, w http.ResponseWriter, r *http.Request) error {
	link, err := linkOf(r)
	if err != nil {
		return err
	}
	viewing := tools.Viewing{Link: link, Caller: "browser", MaxRows: MaxPageRows, AllRows: r.PostFormValue("rows") == "all"}
	asCSV := r.PostFormValue("format") == "csv"
	if asCSV {
		viewing.Caller, viewing.MaxRows = "browser, as CSV", MaxFileRows
	}
	answer, err := viewer.View(r.Context(), viewing)
	if err != nil {
		return err
	}
	if !asCSV {
		writeJSON(w, http.StatusOK, pageData{answer, chooseChart(answer.Sheet), MaxFileRows})
		return nil
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	if answer.Cut {
		w.Header().Set("Sb-Cut", "true")
	}
	_, _ = w.Write(append([]byte(byteOrderMark), CSV(answer.Sheet)...))
	return nil
}

// byteOrderMark tells Excel that a file is UTF-8.
const byteOrderMark = "\ufeff"
