package cli

import (
	"flag"
	"strings"
)

// DefaultStorePath is where the store is without --store-path.
const DefaultStorePath = "./schemabrain.db"

// StorePath declares --store-path.
func StorePath(fs *flag.FlagSet) *string {
	return fs.String("store-path", DefaultStorePath, "the store's `file`")
}

// List is a flag that may be given more than once.
type List []string

func (l *List) String() string { return strings.Join(*l, ",") }

// Set implements [flag.Value].
func (l *List) Set(s string) error {
	*l = append(*l, s)
	return nil
}

// Given reports whether a flag was set, on the command line or by its variable.
func Given(fs *flag.FlagSet, name string) (given bool) {
	fs.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	return given
}
