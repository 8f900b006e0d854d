package shape

import (
	"strconv"
	"strings"
)

// wholeValueShape returns the shape that all of s has, or "".
func wholeValueShape(s string) string {
	switch {
	case fits(s, "hhhhhhhh-hhhh-hhhh-hhhh-hhhhhhhhhhhh"):
		return UUID
	case len(s) >= 32 && len(s)%8 == 0 && all(s, isHex):
		return HexDigest
	case isLDAPHash(s):
		return PasswordHash
	case isDocument(s):
		return Document
	case isLocalPhone(s):
		return LocalPhone
	case isNationalNumber(s):
		return NationalNumber
	case isCoordinates(s):
		return Coordinates
	case fitsAny(s, "A9 9AA", "A9X 9AA", "AA9 9AA", "AA9X 9AA", "A9A 9A9"):
		return Postcode
	case hasAnyPrefix(s, "http://", "https://") && !strings.Contains(s, " "):
		return URL
	case hasAnyPrefix(s, "Mozilla/", "Dalvik/", "Opera/"):
		return UserAgent
	case isRandom(s):
		return Random
	case isPersonalKind(s):
		return PersonalKind
	case isPersonName(s), isPersonsThing(s):
		return PersonName
	case isProse(s):
		return Prose
	case isFirmName(s):
		return FirmName
	case s[0] == '{' || s[0] == '[': // a list has the shape of its first item that has one
		for item := range strings.FieldsFuncSeq(s, func(r rune) bool { return strings.ContainsRune(`{}[]",`, r) }) {
			if name := wholeValueShape(item); name != "" {
				return name
			}
		}
	}
	return ""
}

// isLDAPHash accepts a hash after the name of its scheme in braces, as RFC 2307 has it.
func isLDAPHash(s string) bool {
	scheme, hash, _ := strings.Cut(s, "}")
	return len(hash) >= 20 && hasAnyPrefix(scheme, "{SSHA", "{SHA", "{SMD5", "{MD5", "{CRYPT", "{PBKDF2", "{ARGON2")
}

// isDocument looks only at how s begins, since a sampled value may be cut short.
func isDocument(s string) bool {
	if s[0] == '{' || s[0] == '[' {
		inner := strings.TrimLeft(s[1:], " \t\r\n")
		if s[0] == '[' {
			return strings.HasPrefix(inner, "{")
		}
		return hasAnyPrefix(inner, `"`, "'") && (strings.Contains(inner, `":`) || strings.Contains(inner, `" :`) || strings.Contains(inner, "':"))
	}
	return hasAnyPrefix(s, "<?xml", "---\n", "--- !") ||
		s[0] == '<' && strings.Contains(s, "</") ||
		hasAnyPrefix(s, "a:", "O:") && strings.Contains(s, ":{") // as PHP serialises
}

// isCoordinates accepts a latitude and a longitude fine enough to find a house.
func isCoordinates(s string) bool {
	if len(s) > 60 || strings.Count(s, ".") != 2 || count(s, isDigit) < 10 {
		return false
	}
	pair := strings.FieldsFunc(strings.TrimPrefix(s, "POINT"), func(r rune) bool { return strings.ContainsRune("()[], ", r) })
	for _, degrees := range pair {
		_, fraction, _ := strings.Cut(degrees, ".")
		if v, err := strconv.ParseFloat(degrees, 64); err != nil || len(fraction) < 4 || v < -180 || v > 180 {
			return false
		}
	}
	return len(pair) == 2
}

// isRandom tells a generated secret from camelCase by how often the kind of
// character changes.
func isRandom(s string) bool {
	if len(s) < 32 || !all(s, func(c byte) bool { return isBase64(c) || c == '+' || c == '/' || c == '=' }) {
		return false
	}
	changes := 0
	for i := 1; i < len(s); i++ {
		if isUpper(s[i]) != isUpper(s[i-1]) || isDigit(s[i]) != isDigit(s[i-1]) {
			changes++
		}
	}
	return changes*5 >= len(s)*2 && count(s, isDigit) > 0 && count(s, isUpper)*5 >= len(s) && count(s, isLower)*5 >= len(s)
}

// isProse accepts running text: many words, most of them in lower case, as
// those of a title are not. Scripts with no spaces give themselves away by
// their punctuation.
func isProse(s string) bool {
	if len(s) < 24 {
		return false
	}
	words, capitalised := 0, 0
	for word := range strings.FieldsSeq(s) {
		if isLetter(word[0]) || word[0] >= 0x80 {
			words++
		}
		if isUpper(word[0]) {
			capitalised++
		}
	}
	return words >= 6 && capitalised*2 < words || words >= 16 || strings.Contains(s, "。") || strings.Contains(s, "，")
}
