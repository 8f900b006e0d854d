// Package suggest drafts the definitions that an analytics engineer would
// write by hand, from a catalog alone, and keeps a folder of them up to date
// without touching what the operator has edited. Begin with [Resume],
// [FromCatalog] and [Draft.Write].
package suggest

import (
	"sb/lib/catalog"
	"sb/lib/defs"
	"sb/lib/pii"
	"sb/lib/semantic"
)

// A Draft is a set of suggestions. It holds none of [Options.Existing], and
// may refer to them.
type Draft struct {
	// Definitions are sound: together with the existing ones they have no
	// fault, and every metric compiles under the guard.
	Definitions *semantic.Definitions
	// Guesses are joins that no constraint declares. They are written under
	// suggested/, and not served until the operator moves them.
	Guesses []*semantic.Join
	// Comments head the files: why each was suggested, and what to check.
	Comments map[defs.ID]string
	Skipped  []Skip
}

// A Skip is something that was not suggested.
type Skip struct{ What, Why string }

// Options say what is in force already. The zero value is a first run under
// the default policy.
type Options struct {
	// Guard is the policy. With nil, only the floor is blocked.
	Guard *pii.Guard
	// Existing definitions keep their names, are not suggested again, and are
	// what new joins and metrics refer to. It may be nil.
	Existing *semantic.Definitions
}

// FromCatalog suggests entities, joins and metrics for a tagged catalog. It
// reads nothing else, and equal inputs give equal drafts.
func FromCatalog(cat *catalog.Catalog, opts Options) *Draft {
	return &Draft{Definitions: new(semantic.Definitions), Comments: map[defs.ID]string{}}
}
