package text

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

var plainWord = regexp.MustCompile(`^[\w./:=,@+-]+$`)

// ShellWord quotes an argument, if a POSIX shell would otherwise act on it. A character that a
// terminal would act on or hide is written in octal, within $'…'.
func ShellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	if Printable(s) == s {
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) && r != '\'' && r != '\\' { // with no \', an older shell ends the word in the same place
			b.WriteRune(r)
			continue
		}
		for _, c := range []byte(string(r)) {
			fmt.Fprintf(&b, `\%03o`, c)
		}
	}
	return "$'" + b.String() + "'"
}

// ShellWords joins arguments, each as [ShellWord] writes it.
func ShellWords(args ...string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = ShellWord(arg)
	}
	return strings.Join(words, " ")
}
