package pages

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A browser keeps 4,096 bytes of a cookie, and a token with many groups is longer. So a value is
// spread over cookies that are named NAME.0, NAME.1 and so on.
const (
	partBytes = 3800
	maxParts  = 8
)

var errTooLong = errors.New("the value is too long for cookies")

// A jar keeps values in a browser, which can neither read nor change them. Servers with the same
// secret and public URL read each other's.
type jar struct {
	aead   cipher.AEAD
	secure bool
}

func newJar(secret, publicURL string) jar {
	key, _ := hkdf.Key(sha256.New, []byte(secret), nil, "sb cookies "+publicURL, 32) // the sizes are valid
	block, _ := aes.NewCipher(key)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return jar{aead, strings.HasPrefix(publicURL, "https:")}
}

// prefix keeps a neighbouring host from planting a cookie, where a browser can see to that.
func (j jar) prefix() string {
	if j.secure {
		return "__Host-sb-"
	}
	return "sb-"
}

func (j jar) partName(name string, i int) string { return j.prefix() + name + "." + strconv.Itoa(i) }

// A stamped value ends by the server's clock, whatever the browser keeps.
type stamped[T any] struct {
	Value T         `json:"value"`
	Until time.Time `json:"until"`
}

// put replaces the value of that name.
func put[T any](j jar, w http.ResponseWriter, r *http.Request, name string, value T, lifetime time.Duration) error {
	plain, err := json.Marshal(stamped[T]{value, time.Now().Add(lifetime)})
	if err != nil {
		return err
	}
	sealed := base64.RawURLEncoding.AppendEncode(nil, j.aead.Seal(nil, nil, plain, []byte(name)))
	parts := slices.Collect(slices.Chunk(sealed, partBytes))
	if len(parts) > maxParts {
		return errTooLong
	}
	for i, part := range parts {
		j.set(w, j.partName(name, i), string(part), int(lifetime.Seconds()))
	}
	j.removeFrom(w, r, name, len(parts))
	return nil
}

// get reports false for a value that is missing, changed, another's or out of date.
func get[T any](j jar, r *http.Request, name string) (value T, ok bool) {
	var encoded strings.Builder
	for i := range maxParts {
		if part, err := r.Cookie(j.partName(name, i)); err == nil {
			encoded.WriteString(part.Value)
		}
	}
	sealed, _ := base64.RawURLEncoding.DecodeString(encoded.String()) // what is damaged does not open
	plain, err := j.aead.Open(nil, nil, sealed, []byte(name))
	var s stamped[T]
	if err != nil || json.Unmarshal(plain, &s) != nil || time.Now().After(s.Until) {
		return value, false
	}
	return s.Value, true
}

func (j jar) remove(w http.ResponseWriter, r *http.Request, name string) { j.removeFrom(w, r, name, 0) }

func (j jar) removeFrom(w http.ResponseWriter, r *http.Request, name string, first int) {
	for i := first; i < maxParts; i++ {
		if part, err := r.Cookie(j.partName(name, i)); err == nil {
			j.set(w, part.Name, "", -1)
		}
	}
}

// names returns those of the values that begin alike, oldest first.
func (j jar) names(r *http.Request, beginning string) (names []string) {
	for _, c := range r.Cookies() {
		if name, first := strings.CutSuffix(c.Name, ".0"); first && strings.HasPrefix(name, j.prefix()+beginning) {
			names = append(names, strings.TrimPrefix(name, j.prefix()))
		}
	}
	return names
}

// set makes a lax cookie, since people come by links from other sites, and back from the provider.
func (j jar) set(w http.ResponseWriter, name, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{Name: name, Value: value, Path: "/", MaxAge: maxAge, Secure: j.secure, HttpOnly: true, SameSite: http.SameSiteLaxMode})
}
