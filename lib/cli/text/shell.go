package text

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w./:=,@+-]+$`)

// ShellWord quotes an argument, if a POSIX shell would otherwise act on it.
func ShellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
