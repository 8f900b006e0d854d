package shape

import "strings"

// isLetteredID reports whether t is a national identifier that has letters.
func isLetteredID(t string) bool {
	switch len(t) {
	case 9:
		return isNINO(t) || isDNI(t)
	case 10: // India's PAN, whose fourth letter is the kind of holder
		return fits(t, "AAAAA9999A") && strings.IndexByte("PCHFATBLJG", t[3]) >= 0
	case 11:
		return isHETU(t)
	case 16:
		return isCodiceFiscale(t)
	case 18: // Mexico's CURP
		return fits(t, "AAAA999999AAAAAAX9") && (t[10] == 'H' || t[10] == 'M')
	}
	return false
}

// isNationalNumber reports whether s, perhaps in groups, passes the check of a
// national identifier that has only digits.
func isNationalNumber(s string) bool {
	if len(s) < 9 || len(s) > 21 || !all(s, func(c byte) bool { return isDigit(c) || c == ' ' || c == '-' }) {
		return false
	}
	switch d := digitsOf(s); len(d) {
	case 9: // Canada's SIN, the Dutch BSN, Australia's TFN
		return luhn(d) || weightedSum(d, 9, 8, 7, 6, 5, 4, 3, 2, -1)%11 == 0 || weightedSum(d, 1, 4, 3, 7, 5, 8, 6, 9, 10)%11 == 0
	case 10: // the NHS number, Sweden's personnummer
		return weightedSum(d, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1)%11 == 0 || isMonth(d[2:4]) && luhn(d)
	case 11: // Brazil's CPF, Poland's PESEL, Belgium's national number, Germany's tax id
		return isCPF(d) || weightedSum(d, 1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1)%10 == 0 && number(d[4:6]) <= 31 ||
			97-mod97(d[:9]) == number(d[9:]) || isSteuerID(d)
	case 12: // India's Aadhaar
		return d[0] >= '2' && verhoeff(d)
	case 14:
		return isCNPJ(d)
	case 15:
		return isNIR(d)
	}
	return false
}

func isMonth(d string) bool { return "01" <= d && d <= "12" }

func isSSN(d string) bool {
	return d[:3] != "000" && d[:3] != "666" && d[3:5] != "00" && d[5:] != "0000"
}

func isNINO(t string) bool {
	return fits(t, "AA999999A") && t[8] <= 'D' && !strings.ContainsAny(t[:2], "DFIUV") && t[1] != 'O'
}

// isDNI accepts Spain's DNI, and its NIE, whose first letter stands for a digit.
func isDNI(t string) bool {
	if i := strings.IndexByte("XYZ", t[0]); i >= 0 {
		t = "012"[i:i+1] + t[1:]
	}
	return fits(t, "99999999A") && "TRWAGMYFPDXBNJZSQVHLCKE"[number(t[:8])%23] == t[8]
}

// isHETU accepts Finland's personal identity code.
func isHETU(t string) bool {
	return fitsAny(t, "999999-999X", "999999A999X") && isMonth(t[2:4]) && !isDigit(t[10]) &&
		"0123456789ABCDEFHJKLMNPRSTUVWXY"[number(t[:6]+t[7:10])%31] == t[10]
}

func isCodiceFiscale(t string) bool {
	if !fits(t, "AAAAAA99A99A999A") {
		return false
	}
	const odd = "BAFHJNPRTVCESULDGIMOQKWZYX" // what A, B, C... count as in the odd places
	sum := 0
	for i := range 15 {
		v := t[i] - 'A'
		if isDigit(t[i]) {
			v = t[i] - '0'
		}
		if i%2 == 0 {
			v = odd[v] - 'A'
		}
		sum += int(v)
	}
	return int(t[15]-'A') == sum%26
}

func isCPF(d string) bool {
	return strings.Count(d, d[:1]) < len(d) &&
		weightedSum(d, 10, 9, 8, 7, 6, 5, 4, 3, 2)*10%11%10 == number(d[9:10]) &&
		weightedSum(d, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2)*10%11%10 == number(d[10:])
}

func isCNPJ(d string) bool {
	return strings.Count(d, d[:1]) < len(d) &&
		weightedSum(d, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2)*10%11%10 == number(d[12:13]) &&
		weightedSum(d, 6, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2)*10%11%10 == number(d[13:])
}

// isNIR accepts France's social security number, with its key.
func isNIR(d string) bool {
	return (d[0] == '1' || d[0] == '2') && 97-mod97(d[:13]) == number(d[13:])
}

// isSteuerID applies ISO 7064's MOD 11,10, and wants a digit to repeat.
func isSteuerID(d string) bool {
	product, seen := 10, map[byte]bool{}
	for i := range 10 {
		product = ((int(d[i]-'0')+product+9)%10 + 1) * 2 % 11
		seen[d[i]] = true
	}
	return (len(seen) == 8 || len(seen) == 9) && (11-product)%10 == number(d[10:])
}

// number reads a few digits.
func number(d string) (n int) {
	for i := range len(d) {
		n = n*10 + int(d[i]-'0')
	}
	return n
}

// weightedSum sums the first digits of d, each times its weight.
func weightedSum(d string, weights ...int) (sum int) {
	for i, w := range weights {
		sum += w * int(d[i]-'0')
	}
	return sum
}

// mod97 divides a long number in which A stands for 10 and Z for 35.
func mod97(s string) (rest int) {
	for i := range len(s) {
		if isDigit(s[i]) {
			rest = (rest*10 + int(s[i]-'0')) % 97
		} else {
			rest = (rest*100 + int(s[i]-'A') + 10) % 97
		}
	}
	return rest
}

func luhn(d string) bool {
	sum := 0
	for i := range len(d) {
		v := int(d[len(d)-1-i]-'0') << (i % 2)
		sum += v/10 + v%10
	}
	return sum%10 == 0
}

// verhoeff checks digits in the dihedral group of order ten.
func verhoeff(d string) bool {
	const permutation = "1576283094"
	check := 0
	for i := range len(d) {
		v := int(d[len(d)-1-i] - '0')
		for range i % 8 {
			v = int(permutation[v] - '0')
		}
		if check < 5 {
			check = (check+v)%5 + v/5*5
		} else {
			check = (check-v+10)%5 + (1-v/5)*5
		}
	}
	return check == 0
}
