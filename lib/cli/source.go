package cli

import (
	"errors"
	"flag"
)

// Given reports whether a flag was set, on the command line or by its variable.
func Given(fs *flag.FlagSet, name string) (given bool) {
	fs.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	return given
}

// A Source is SchemaBrain's two ways to name a database: --url-env and --source.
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
