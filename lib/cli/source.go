package cli

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// A Source is the two ways to name a database: --url-env and --source.
type Source struct {
	fs     *flag.FlagSet
	urlEnv *URLEnv
	inline *string
}

// SourceFlags declares both flags.
func SourceFlags(fs *flag.FlagSet) Source {
	return Source{fs, URLEnvFlag(fs), fs.String("source", "", "a connection `string` with no password in it, in place of --url-env")}
}

// Named reports whether either flag was given.
func (s Source) Named() bool { return *s.inline != "" || Given(s.fs, "url-env") }

// Read returns the connection string.
func (s Source) Read() (string, error) {
	switch {
	case *s.inline == "":
		return s.urlEnv.Read()
	case Given(s.fs, "url-env"):
		return "", errors.New("give --source or --url-env, not both")
	}
	return *s.inline, NoPassword("--source", *s.inline)
}

// ExpectDatabaseFlag declares --expect-database.
func ExpectDatabaseFlag(fs *flag.FlagSet, database flag.Value) {
	fs.Var(database, "expect-database", "use this `database`, as NAME or NAME@SYSTEM_ID, in place of the one that was indexed")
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
func (v URLEnv) Read() (string, error) { return v.ReadFor("--url-env") }

// ReadFor is like [URLEnv.Read], for a variable that another flag named.
func (v URLEnv) ReadFor(flag string) (string, error) {
	if !variableName.MatchString(string(v)) {
		return "", errors.New(flag + " takes the name of a variable, such as DATABASE_URL, and not the connection string")
	}
	if s := strings.TrimSpace(os.Getenv(string(v))); s != "" {
		return s, nil
	}
	return "", fmt.Errorf("%s is not set\ntry: export %[1]s=postgres://user@host/database", v)
}

var password = regexp.MustCompile(`(?i)://[^/]*:.*@|(password|client_secret|scram_\w+_key)\s*=`)

// NoPassword refuses a connection string that was given as a flag, if it holds
// a password: every user of the machine can read a command line.
func NoPassword(flag, conn string) error {
	if password.MatchString(conn) {
		return fmt.Errorf("%s holds a password, which other users can read from the command line\nput the string in DATABASE_URL, or the password in ~/.pgpass", flag)
	}
	return nil
}
