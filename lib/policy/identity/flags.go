package identity

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"unicode/utf8"

	"sb/lib/model/semantic"
)

// Set adds a value, given as KEY=VALUE. With it, claims are a [flag.Value].
func (c *Claims) Set(pair string) error {
	key, value, _ := strings.Cut(pair, "=")
	if key == "" || value == "" || !utf8.ValidString(pair) {
		return errors.New("a claim is written KEY=VALUE")
	}
	if *c == nil {
		*c = Claims{}
	}
	(*c)[key] = append((*c)[key], value)
	return nil
}

func (*Claims) String() string { return "" }

// Flags let an operator see what a role would.
type Flags struct{ id Identity }

// DeclareRole declares --role.
func (f *Flags) DeclareRole(fs *flag.FlagSet) {
	fs.Func("role", "act as a caller who has the role of this `name`", func(name string) error {
		if f.id.Role = name; name == "" { // as from a variable that is not set
			return errors.New("the name is empty")
		}
		return nil
	})
}

// Declare declares --role and --claim.
func (f *Flags) Declare(fs *flag.FlagSet) {
	f.DeclareRole(fs)
	fs.Var(&f.id.Claims, "claim", "give that caller a claim, as `KEY=VALUE` (may be repeated)")
}

// Read returns the caller that the flags describe and their role, or nil for both. The policy may be nil.
func (f *Flags) Read(p *semantic.Policy) (*Identity, *semantic.Role, error) {
	switch {
	case f.id.Role == "" && f.id.Claims != nil:
		return nil, nil, errors.New("--claim needs --role")
	case f.id.Role == "":
		return nil, nil, nil
	}
	role, err := FindRole(p, f.id.Role)
	return &f.id, role, err
}

// FindRole returns the role of that name, or tells the operator which there are. The policy may be nil.
func FindRole(p *semantic.Policy, name string) (*semantic.Role, error) {
	if role := p.Role(name); role != nil {
		return role, nil
	}
	if p == nil || p.Roles == nil {
		return nil, fmt.Errorf("there is no role %q: the applied policy has none", name)
	}
	var names []string
	for _, r := range p.Roles {
		names = append(names, r.Name)
	}
	return nil, fmt.Errorf("there is no role %q: the applied policy has %s", name, strings.Join(names, ", "))
}
