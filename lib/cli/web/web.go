// Package web holds what sb's pages have in common: their style sheet and icon, the checks and
// headers that confine them, and the way to open a browser.
package web

import (
	"crypto/subtle"
	"embed"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

//go:embed assets
var shared embed.FS

// Assets serves the files under /assets/: those of own, and the ones that all pages share.
func Assets(own fs.FS) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		files := own
		if _, err := fs.Stat(own, strings.TrimPrefix(r.URL.Path, "/")); err != nil {
			files = shared
		}
		http.ServeFileFS(w, r, files, r.URL.Path)
	}
}

var headers = map[string]string{
	"Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Referrer-Policy":              "no-referrer",
	"Cache-Control":                "no-store",
	"X-Content-Type-Options":       "nosniff",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
}

// SameSecret compares two secrets in constant time.
func SameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// Confine sees to it that no reply is cached, framed or read by another site, and that no page
// loads anything from outside.
func Confine(pages http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		pages.ServeHTTP(w, r)
	})
}

// Local confines the pages of a server on the loopback address.
//
// It answers only to the names of the loopback address, which keeps out a site that points its own
// name at this machine. The port may be any, as through an SSH tunnel.
func Local(pages http.Handler) http.Handler {
	return Confine(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
		if !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host) {
			http.Error(w, "sb answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
			return
		}
		pages.ServeHTTP(w, r)
	}))
}
