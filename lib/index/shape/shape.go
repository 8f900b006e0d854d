// Package shape recognises kinds of value by their form: an email address, a
// card number, a password hash, a sentence. [Of] names the shapes of a value,
// so that a profile can count them and keep no value, and [Scrub] masks the
// unmistakable ones in a text.
//
// It runs on every sampled value, so it scans bytes and uses no regexp.
package shape

import (
	"cmp"
	"slices"
	"strings"
)

// Shapes that count wherever they stand in a value.
const (
	Email        = "email"
	Phone        = "phone" // with a country code, or grouped as in North America
	IP           = "ip"
	MAC          = "mac"
	Street       = "street_address"
	Card         = "card" // an issuer's prefix and length, and Luhn's check
	IBAN         = "iban"
	NationalID   = "national_id"   // one whose punctuation gives it away
	NationalCode = "national_code" // one of capitals and digits
	PasswordHash = "password_hash"
	JWT          = "jwt"
	APIKey       = "api_key"
	PrivateKey   = "private_key"
	URLSecret    = "url_credentials"
	Wallet       = "wallet"
	// LongNumber is any run of nine to nineteen digits. One in ten passes a
	// given checksum by chance, so Card and NationalNumber mean something only
	// where they are most of a column's long numbers.
	LongNumber = "long_number"
	// Code is any nine to eighteen capitals and digits. It does the same for NationalCode.
	Code = "code"
)

// Shapes of a whole value.
const (
	NationalNumber = "national_number" // bare digits that pass the check of a national id
	LocalPhone     = "local_phone"     // grouped digits that begin with a trunk prefix
	PersonName     = "person_name"
	PersonalKind   = "personal_kind" // a code such as PERSONAL or sole_trader
	FirmName       = "firm_name"     // one with a legal form, such as Ltd
	Postcode       = "postcode"      // British or Canadian: others look like any number
	Coordinates    = "coordinates"
	UUID           = "uuid"
	HexDigest      = "hex_digest"
	Random         = "random" // a long jumble of letters in both cases and digits
	URL            = "url"
	UserAgent      = "user_agent"
	Document       = "document" // JSON, XML or YAML
	Prose          = "prose"
)

// maxScanned is how many bytes of a value Of looks at.
const maxScanned = 4096

// A match is a shape at s[start:end].
type match struct {
	shape      string
	start, end int
}

// Of returns the sorted names of the shapes that a value has, or holds inside
// longer text. It returns nil for most values.
func Of(value string) []string {
	s := strings.TrimSpace(value)
	if len(s) < 3 {
		return nil
	}
	s = s[:min(len(s), maxScanned)]
	var names []string
	if name := wholeValueShape(s); name != "" {
		names = append(names, name)
	}
	var room [8]match
	for _, m := range find(room[:0], s) {
		if !slices.Contains(names, m.shape) {
			names = append(names, m.shape)
		}
	}
	slices.Sort(names)
	return names
}

// Scrub replaces each address, number or key that s unmistakably holds with
// the name of its shape in brackets: "ask [email]".
func Scrub(s string) string {
	matches := slices.DeleteFunc(find(nil, s), func(m match) bool { return m.shape == LongNumber || m.shape == Code })
	if len(matches) == 0 {
		return s
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.start, b.start) })
	var b strings.Builder
	done := 0
	for _, m := range matches {
		if m.start >= done {
			b.WriteString(s[done:m.start] + "[" + m.shape + "]")
		}
		done = max(done, m.end)
	}
	return b.String() + s[done:]
}

// find appends the shapes that can stand anywhere in s. They may overlap.
func find(dst []match, s string) []match {
	dst = findTokens(dst, s)
	dst = findEmails(dst, s)
	dst = findPrivateKeys(dst, s)
	if span(s, func(c byte) bool { return !isDigit(c) }) < len(s) {
		dst = findNumbers(dst, s)
		dst = findSpaced(dst, s)
		dst = findStreets(dst, s)
	}
	return dst
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isUpper(c) || isLower(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool    { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }

// isBase64 accepts the alphabet that is safe in a URL.
func isBase64(c byte) bool { return isAlnum(c) || c == '-' || c == '_' }

// span returns the length of the longest prefix of s whose bytes are all ok.
func span(s string, ok func(byte) bool) int {
	for i := range len(s) {
		if !ok(s[i]) {
			return i
		}
	}
	return len(s)
}

// trimRight is strings.TrimRight for the usual word, which ends in a letter or
// digit and is not worth the set that TrimRight builds.
func trimRight(s, marks string) string {
	if s != "" && isAlnum(s[len(s)-1]) {
		return s
	}
	return strings.TrimRight(s, marks)
}

func all(s string, ok func(byte) bool) bool { return span(s, ok) == len(s) }

func count(s string, ok func(byte) bool) (n int) {
	for i := range len(s) {
		if ok(s[i]) {
			n++
		}
	}
	return n
}

// fits reports whether s follows a picture in which 9 is a digit, A a capital,
// X either of those, h a hex digit, and any other byte itself.
func fits(s, picture string) bool {
	if len(s) != len(picture) {
		return false
	}
	for i := range len(s) {
		var ok bool
		c := s[i]
		switch picture[i] {
		case '9':
			ok = isDigit(c)
		case 'A':
			ok = isUpper(c)
		case 'X':
			ok = isUpper(c) || isDigit(c)
		case 'h':
			ok = isHex(c)
		default:
			ok = c == picture[i]
		}
		if !ok {
			return false
		}
	}
	return true
}

func fitsAny(s string, pictures ...string) bool {
	return slices.ContainsFunc(pictures, func(p string) bool { return fits(s, p) })
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return s != "" && slices.ContainsFunc(prefixes, func(p string) bool { return s[0] == p[0] && strings.HasPrefix(s, p) })
}
