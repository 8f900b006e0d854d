package shape

import "strings"

// findNumbers appends the shapes made of digits and the marks that group them.
func findNumbers(dst []match, s string) []match {
	for i := 0; i < len(s); i++ {
		if c := s[i]; !isDigit(c) && c != '+' && c != '(' || i > 0 && isAlnum(s[i-1]) {
			continue
		}
		n := numberLength(s[i:])
		if n >= 9 && !insideCode(s, i, i+n) {
			dst = appendNumber(dst, s[i:i+n], i)
		}
		i += max(n-1, 0)
	}
	return dst
}

// numberLength measures the digits, and the marks between them, that s begins
// with. A group that runs into letters belongs to a word.
func numberLength(s string) int {
	end := 0
	for i := 0; i < len(s); {
		marks := span(s[i:min(i+2, len(s))], func(c byte) bool { return strings.IndexByte(" -./()+", c) >= 0 })
		digits := span(s[i+marks:], isDigit)
		i += marks + digits
		if digits == 0 || i < len(s) && isLetter(s[i]) && s[i] != 'x' {
			break
		}
		end = i
	}
	return end
}

// insideCode reports whether s[start:end] is part of a UUID or the like.
func insideCode(s string, start, end int) bool {
	return start >= 5 && s[start-1] == '-' && all(s[start-5:start-1], isHex) ||
		end+5 <= len(s) && s[end] == '-' && all(s[end+1:end+5], isHex)
}

// appendNumber judges a run of groups whole. Failing that it tries each few
// that spaces set apart, since a date or an amount may stand next to a card.
func appendNumber(dst []match, run string, at int) []match {
	const longest = len("9999 9999 9999 9999 999")
	long := false
	for start := 0; start < len(run); {
		next := start + span(run[start:], func(c byte) bool { return c != ' ' })
		for end := min(len(run), start+longest); end >= start+9; end-- {
			if end < len(run) && run[end] != ' ' {
				continue
			}
			if name := numberShape(run[start:end]); name != "" {
				dst = append(dst, match{name, at + start, at + end})
				next = end
				break
			}
		}
		long = long || next-start >= 9
		start = next + 1
	}
	if digits := count(run, isDigit); digits >= 9 && digits <= 19 && !fits(run[:min(len(run), 10)], "9999-99-99") || long && digits > 19 {
		dst = append(dst, match{LongNumber, at, at + len(run)})
	}
	return dst
}

func numberShape(t string) string {
	switch {
	case isCard(t):
		return Card
	case fits(t, "999-99-9999") && isSSN(digitsOf(t)),
		fits(t, "999.999.999-99") && isCPF(digitsOf(t)),
		fits(t, "99.999.999/9999-99") && isCNPJ(digitsOf(t)),
		fits(t, "9 99 99 99 999 999 99") && isNIR(digitsOf(t)),
		fits(t, "756.9999.9999.99"): // Swiss AHV
		return NationalID
	case isPhone(t):
		return Phone
	}
	return ""
}

func digitsOf(s string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, s)
}

func isPhone(t string) bool {
	if t[0] == '+' {
		digits := count(t, isDigit)
		decimal := strings.Count(t, ".") == 1 && digits == len(t)-2
		return digits >= 9 && digits <= 15 && t[1] != '0' && !decimal
	}
	return fitsAny(strings.TrimPrefix(t, "1-"), "(999) 999-9999", "(999)999-9999", "(999) 999 9999", "999-999-9999", "999.999.9999",
		"(99) 9999-9999", "(99) 99999-9999")
}

func isLocalPhone(s string) bool {
	digits := count(s, isDigit)
	return digits >= 10 && digits <= 11 && hasAnyPrefix(s, "0", "(0") && !strings.HasPrefix(s, "00") &&
		strings.Contains(s, " ") && !strings.ContainsAny(s, "/.") && numberLength(s) == len(s)
}

// issuers lists the card networks' ranges of first four digits, and lengths.
var issuers = []struct {
	from, to          string
	shortest, longest int
}{
	{"2200", "2720", 16, 16}, // Mir, Mastercard
	{"3000", "3059", 14, 14}, // Diners
	{"3400", "3499", 15, 15}, // American Express
	{"3528", "3589", 16, 16}, // JCB
	{"3600", "3699", 14, 14}, // Diners
	{"3700", "3799", 15, 15}, // American Express
	{"3800", "3999", 14, 14}, // Diners
	{"4000", "4999", 16, 16}, // Visa
	{"5000", "5899", 16, 16}, // Mastercard, Maestro
	{"6000", "6799", 16, 19}, // Discover, UnionPay, RuPay, Maestro
}

func isCard(t string) bool {
	if len(t) < 14 || !all(t, isDigit) && !fitsAny(strings.ReplaceAll(t, "-", " "),
		"9999 9999 9999 9999", "9999 999999 99999", "9999 999999 9999", "9999 9999 9999 999", "9999 9999 9999 9999 999") {
		return false
	}
	d := digitsOf(t)
	for _, issuer := range issuers {
		if issuer.from <= d[:4] && d[:4] <= issuer.to {
			return issuer.shortest <= len(d) && len(d) <= issuer.longest && luhn(d)
		}
	}
	return false
}

// findSpaced appends the identifiers that begin with two capitals and may be
// written in groups: IBANs and British national insurance numbers.
func findSpaced(dst []match, s string) []match {
	const nino = "AA 99 99 99 A"
	for i := 0; i+len(nino) <= len(s); i++ {
		if !isUpper(s[i]) || !isUpper(s[i+1]) || i > 0 && isAlnum(s[i-1]) {
			continue
		}
		if t := s[i : i+len(nino)]; fits(t, nino) && isNINO(strings.ReplaceAll(t, " ", "")) {
			dst = append(dst, match{NationalID, i, i + len(nino)})
		} else if n := ibanLength(s[i:]); n > 0 {
			dst = append(dst, match{IBAN, i, i + n})
		}
	}
	return dst
}

// ibanLengths gives each country's code, then the length of its IBANs.
const ibanLengths = "AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BR29 CH21 CR22 CY28 CZ24 DE22 DK18 DO28 EE20 EG29 ES24 " +
	"FI18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 HR21 HU28 IE22 IL23 IS26 IT27 JO30 KW30 KZ20 LB28 LI21 LT20 LU20 LV21 MC27 " +
	"MD24 ME22 MK19 MT31 MU30 NL18 NO15 PK24 PL28 PT25 QA29 RO24 RS22 SA24 SE24 SI19 SK24 SM27 TN24 TR26 UA29 XK20"

// ibanLength measures the IBAN that s begins with, or returns 0.
func ibanLength(s string) int {
	if !fits(s[:4], "AA99") {
		return 0
	}
	_, entry, ok := strings.Cut(ibanLengths, s[:2])
	if !ok {
		return 0
	}
	want := number(entry[:2])
	compact := make([]byte, 0, 34)
	end := 0
	for ; end < len(s) && len(compact) < want; end++ {
		if isUpper(s[end]) || isDigit(s[end]) {
			compact = append(compact, s[end])
		} else if s[end] != ' ' || s[end-1] == ' ' {
			return 0
		}
	}
	if len(compact) < want || end < len(s) && isAlnum(s[end]) || mod97(string(compact[4:])+s[:4]) != 1 {
		return 0
	}
	return end
}
