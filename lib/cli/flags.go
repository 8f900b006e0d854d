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
