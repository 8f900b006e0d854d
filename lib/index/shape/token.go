package shape

import (
	"net/netip"
	"strings"
)

// inToken holds the bytes that do not end a token.
var inToken = func() (set [256]bool) {
	for c := range set {
		set[c] = isAlnum(byte(c)) || strings.ContainsRune("$%&*+-./:=?@_~", rune(c))
	}
	return set
}()

// findTokens appends the shapes that hold no space.
func findTokens(dst []match, s string) []match {
	const shortest = len("1.1.1.1")
	for i := 0; i < len(s); i++ {
		n := span(s[i:], func(c byte) bool { return inToken[c] })
		if n >= shortest {
			dst = appendToken(dst, trimRight(s[i:i+n], ".:?"), i)
		}
		i += n
	}
	return dst
}

// appendToken judges a token whole, and failing that by its pieces, so that
// the value in key=value or in a path is found too.
func appendToken(dst []match, token string, at int) []match {
	if name := tokenShape(token); name != "" {
		return appendShape(dst, match{name, at, at + len(token)})
	}
	for rest := token; ; {
		n := span(rest, func(c byte) bool { return c != '=' && c != ':' && c != '/' && c != '&' && c != '?' })
		if n == len(token) {
			return dst
		}
		if name := tokenShape(rest[:n]); name != "" {
			dst = appendShape(dst, match{name, at, at + n})
		}
		if n == len(rest) {
			return dst
		}
		rest, at = rest[n+1:], at+n+1
	}
}

// appendShape counts a national code among the codes too.
func appendShape(dst []match, m match) []match {
	if m.shape == NationalCode {
		dst = append(dst, match{Code, m.start, m.end})
	}
	return append(dst, m)
}

func tokenShape(t string) string {
	switch {
	case len(t) < 7 || all(t, isDigit) || all(t, isLower):
		return ""
	case isIP(t):
		return IP
	case fitsAny(t, "hh:hh:hh:hh:hh:hh", "hh-hh-hh-hh-hh-hh"):
		return MAC
	case isLetteredID(t):
		return NationalCode
	case len(t) >= 9 && len(t) <= 18 && !all(t, isUpper) && all(t, func(c byte) bool { return isUpper(c) || isDigit(c) }):
		return Code
	case len(t) < 14:
		return ""
	case isPasswordHash(t):
		return PasswordHash
	case strings.HasPrefix(t, "eyJ") && len(t) >= 30 && strings.Count(t, ".") >= 2:
		return JWT
	case isAPIKey(t):
		return APIKey
	case hasURLSecret(t):
		return URLSecret
	case len(t) == 42 && strings.HasPrefix(t, "0x") && all(t[2:], isHex):
		return Wallet
	}
	return ""
}

func isIP(t string) bool {
	dots, colons := strings.Count(t, "."), strings.Count(t, ":")
	if colons < 2 && dots != 3 || !all(t, func(c byte) bool { return isHex(c) || c == '.' || c == ':' }) {
		return false
	}
	addr, err := netip.ParseAddr(t)
	if err != nil || addr.IsLoopback() || addr.IsUnspecified() {
		return false
	}
	// 1.2.0.14 is far more often the version of a program.
	return addr.Is6() || addr.As4()[0] >= 10
}

func isPasswordHash(t string) bool {
	return len(t) >= 20 && hasAnyPrefix(t,
		"$2a$", "$2b$", "$2x$", "$2y$", "$1$", "$5$", "$6$", "$7$", "$y$", "$P$", "$H$", "$S$", "$apr1$",
		"$scrypt$", "$pbkdf2", "pbkdf2_", "pbkdf2:", "scrypt:", "bcrypt$", "bcrypt_sha256$", "argon2$", "sha1$",
		"SCRAM-SHA-256$", "AQAAAA", "sha256$", "sha512$") ||
		strings.HasPrefix(t, "$argon2") ||
		len(t) == 35 && strings.HasPrefix(t, "md5") && all(t[3:], isHex) ||
		len(t) == 41 && t[0] == '*' && all(t[1:], isHex) ||
		isSaltedDigest(t)
}

// isSaltedDigest accepts a digest in hex beside its salt: "digest:salt", or "salt$digest".
func isSaltedDigest(t string) bool {
	const shortestSalt = 8
	i := strings.IndexAny(t, ":$")
	if i < 0 {
		return false
	}
	isDigest := func(s string) bool { return len(s) >= 32 && len(s)%8 == 0 && all(s, isHex) }
	isSalt := func(s string) bool { return len(s) >= shortestSalt && all(s, isAlnum) && !all(s, isLower) }
	return isDigest(t[:i]) && isSalt(t[i+1:]) || isSalt(t[:i]) && isDigest(t[i+1:])
}

// keyPrefixes are what well-known services begin their secrets with.
var keyPrefixes = []string{
	"sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "sk-", "ghp_", "gho_", "ghu_", "ghs_", "ghr_",
	"github_pat_", "glpat-", "xoxb-", "xoxp-", "xoxa-", "xapp-", "AIza", "ya29.", "SG.", "npm_", "pypi-", "hf_",
	"shpat_", "shpss_", "sq0atp-", "sq0csp-", "dop_v1_", "hvs.", "sbp_",
}

func isAPIKey(t string) bool {
	if len(t) == 20 && hasAnyPrefix(t, "AKIA", "ASIA") {
		return all(t, func(c byte) bool { return isUpper(c) || isDigit(c) })
	}
	for _, prefix := range keyPrefixes {
		if t[0] != prefix[0] {
			continue
		}
		if rest, ok := strings.CutPrefix(t, prefix); ok && len(rest) >= 16 {
			words := count(rest, isUpper) == 0 && strings.Count(rest, "-")+strings.Count(rest, "_") >= 2
			return !words && all(rest, func(c byte) bool { return isBase64(c) || c == '.' })
		}
	}
	return false
}

// hasURLSecret reports whether t is a URL with a password before its host, or
// with a parameter that grants access.
func hasURLSecret(t string) bool {
	_, rest, ok := strings.Cut(t, "://")
	if !ok {
		return false
	}
	authority, _, _ := strings.Cut(rest, "/")
	if user, _, ok := strings.Cut(authority, "@"); ok && strings.Contains(strings.TrimSuffix(user, ":"), ":") {
		return true
	}
	_, query, _ := strings.Cut(rest, "?")
	for parameter := range strings.SplitSeq(strings.ToLower(query), "&") {
		key, value, _ := strings.Cut(parameter, "=")
		for _, secret := range []string{"token", "password", "secret", "apikey", "api_key", "signature"} {
			if len(value) >= 6 && strings.HasSuffix(key, secret) {
				return true
			}
		}
	}
	return strings.HasPrefix(rest, "hooks.slack.com/services/")
}

func findEmails(dst []match, s string) []match {
	inHost := func(c byte) bool { return isAlnum(c) || c == '-' || c == '.' || c >= 0x80 }
	for at := 0; ; at++ {
		n := strings.IndexByte(s[at:], '@')
		if n < 0 {
			return dst
		}
		at += n
		start := at
		for start > 0 && (inHost(s[start-1]) || strings.IndexByte("_+%", s[start-1]) >= 0) {
			start--
		}
		host := strings.TrimRight(s[at+1:at+1+span(s[at+1:], inHost)], ".-")
		if dot := strings.LastIndexByte(host, '.'); start < at && dot > 0 && isTopLevel(host[dot+1:]) {
			dst = append(dst, match{Email, start, at + 1 + len(host)})
		}
	}
}

// isTopLevel tells a domain from the end of logo@2x.png or lodash@4.17.21.
func isTopLevel(s string) bool {
	switch s {
	case "png", "jpg", "jpeg", "gif", "svg", "webp":
		return false
	}
	return len(s) >= 2 && count(s, isDigit) == 0
}

// findPrivateKeys finds PEM blocks. One with no last line runs to the end.
func findPrivateKeys(dst []match, s string) []match {
	const marker = "PRIVATE KEY"
	for at := 0; ; {
		n := strings.Index(s[at:], "-----BEGIN ")
		if n < 0 {
			return dst
		}
		start := at + n
		at = start + len("-----BEGIN ")
		label, body, _ := strings.Cut(s[at:], "-----")
		if strings.Contains(label, marker) {
			_, after, _ := strings.Cut(body, label+"-----")
			at = len(s) - len(after)
			dst = append(dst, match{PrivateKey, start, at})
		}
	}
}
