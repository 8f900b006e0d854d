package pages

import (
	_ "embed"
	"errors"
	"html/template"
	"net/http"

	"sb/lib/cli/web"
	"sb/lib/serve/envelope"
)

//go:embed notice.html
var noticeHTML string

var noticePage = template.Must(template.New("").Parse(noticeHTML))

// A notice is a page of a few words. Its JSON is what the script of an answer shows.
type notice struct {
	status  int
	Title   string `json:"title"`
	Text    string `json:"text"`
	Command string `json:"-"`
	Link    link   `json:"-"`
}

type link struct{ Text, URL string }

func (n *notice) Error() string { return n.Title }

func (n *notice) write(w http.ResponseWriter, r *http.Request) {
	if fromScript(r) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(n.status)
		_, _ = w.Write(envelope.Marshal(n)) // a browser that has left cannot be told
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(n.status)
	_ = noticePage.Execute(w, struct { // nor can it here
		*notice
		Account template.HTML
	}{n, template.HTML(web.AccountHTML(r.Context()))})
}

// fromScript reports whether a browser asks for anything but a page to show.
func fromScript(r *http.Request) bool {
	destination := r.Header.Get("Sec-Fetch-Dest")
	return destination != "" && destination != "document"
}

// A page either replies, or returns the notice that is to be shown.
type page func(http.ResponseWriter, *http.Request) error

func (p page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := p(w, r)
	if n, ok := errors.AsType[*notice](err); ok {
		n.write(w, r)
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}
