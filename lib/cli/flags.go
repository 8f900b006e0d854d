package cli

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// StorePath declares --store-path.
func StorePath(fs *flag.FlagSet) *string {
	return fs.String("store-path", "./schemabrain.db", "the store's `file`")
}

// URLEnv is the name of the variable that holds the connection string, which
// never goes on a command line.
type URLEnv string

// URLEnvFlag declares --url-env.
func URLEnvFlag(fs *flag.FlagSet) *URLEnv {
	return (*URLEnv)(fs.String("url-env", "DATABASE_URL", "the `variable` that holds the connection string"))
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Read returns the connection string.
func (v URLEnv) Read() (string, error) {
	if !variableName.MatchString(string(v)) {
		return "", errors.New("--url-env takes the name of a variable, such as DATABASE_URL, and not the connection string")
	}
	if s := strings.TrimSpace(os.Getenv(string(v))); s != "" {
		return s, nil
	}
	return "", fmt.Errorf("%s is not set\ntry: export %[1]s=postgres://user@host/database", v)
}

// List is a flag that may be given more than once.
type List []string

func (l *List) String() string { return strings.Join(*l, ",") }

// Set implements [flag.Value].
func (l *List) Set(s string) error {
	*l = append(*l, s)
	return nil
}

var password = regexp.MustCompile(`(?i)://[^/]*:.*@|password\s*=`)

// NoPassword refuses a connection string that was given as a flag, if it holds
// a password: every user of the machine can read a command line.
func NoPassword(flag, conn string) error {
	if password.MatchString(conn) {
		return fmt.Errorf("%s holds a password, which other users can read from the command line\nput the string in DATABASE_URL, or the password in ~/.pgpass", flag)
	}
	return nil
}
