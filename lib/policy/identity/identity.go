// Package identity says who is calling, once that has been verified. Whoever checks a token puts
// an [Identity] in the request's context, and the tools read it from there.
package identity

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/model/semantic"
)

// An Identity is a verified caller.
type Identity struct {
	// Issuer and Subject together are the person.
	Issuer, Subject string
	// Email is empty unless the provider has verified it.
	Email  string
	Groups []string
	// GroupsTruncated is set if the provider left groups out of the token.
	GroupsTruncated bool
	Claims          Claims
	// Role, if set, is the caller's whatever the roles' members say. A token of sb-store has one.
	Role string
}

// Claims holds the values of each claim as text. One that is a list has several.
type Claims map[string][]string

// ParseClaims reads the JSON object of a token. A member of a nested object is named by its path,
// as in realm_access.roles. A number keeps its digits.
func ParseClaims(object []byte) Claims {
	claims := Claims{}
	for key, value := range gjson.ParseBytes(object).ForEach {
		claims.add(key.Str, value)
	}
	return claims
}

func (c Claims) add(name string, v gjson.Result) {
	switch {
	case v.IsObject():
		for key, member := range v.ForEach {
			c.add(name+"."+key.Str, member)
		}
	case v.IsArray():
		for _, item := range v.Array() {
			c.add(name, item)
		}
	case v.Type == gjson.String:
		c[name] = append(c[name], v.Str)
	case v.Type != gjson.Null:
		c[name] = append(c[name], v.Raw)
	}
}

// Claim returns the values of a claim. A provider's email claim counts only if it is verified.
func (id *Identity) Claim(name string) []string {
	switch {
	case name != "email" || id.Role != "":
		return id.Claims[name]
	case id.Email == "":
		return nil
	}
	return []string{id.Email}
}

// Person returns the caller as the audit log names them: issuer#subject, and then any <email>.
func (id *Identity) Person() string {
	if id.Email == "" {
		return id.Issuer + "#" + id.Subject
	}
	return id.Issuer + "#" + id.Subject + " <" + id.Email + ">"
}

// ShortName shortens an [Identity.Person] for a list, where a provider's URL would fill the column.
// It gives the email, or else the subject. The name of a local user or a token stays whole.
func ShortName(person string) string {
	issuer, name, _ := strings.Cut(person, "#")
	if !strings.Contains(issuer, "://") {
		return person
	}
	if at := strings.LastIndex(name, " <"); at >= 0 {
		return strings.TrimSuffix(name[at+2:], ">")
	}
	return name
}

// The reasons for which a caller has no role. The second is also the first.
var (
	ErrNoRole          = errors.New("the caller has no role")
	ErrGroupsTruncated = errors.Join(ErrNoRole, errors.New("the provider cut the token's list of groups short"))
)

// RoleIn returns the first role of the policy that fits the caller. The policy may be nil.
func (id *Identity) RoleIn(p *semantic.Policy) (*semantic.Role, error) {
	if id.GroupsTruncated { // a missing group could make a later, wider role the first
		return nil, ErrGroupsTruncated
	}
	if p == nil {
		return nil, ErrNoRole
	}
	for _, r := range p.Roles {
		if r.Name == id.Role || id.Role == "" && slices.ContainsFunc(r.Members, id.is) {
			return r, nil
		}
	}
	return nil, ErrNoRole
}

func (id *Identity) is(m semantic.Member) bool {
	switch m.Kind {
	case semantic.GroupMember:
		return slices.Contains(id.Groups, m.Value)
	case semantic.EmailMember:
		return lowerASCII(id.Email) == lowerASCII(m.Value)
	case semantic.DomainMember:
		return strings.HasSuffix(lowerASCII(id.Email), "@"+lowerASCII(m.Value))
	case semantic.ClaimMember:
		return slices.Contains(id.Claim(m.Claim), m.Value)
	}
	return false
}

// lowerASCII leaves other letters alone, since Unicode folds the Kelvin sign to k, for one.
func lowerASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, s)
}

type contextKey struct{}

// NewContext returns a context that carries the caller.
func NewContext(ctx context.Context, id *Identity) context.Context {
	return context.WithValue(ctx, contextKey{}, id)
}

// FromContext returns the caller, or nil if there is none, as over stdio.
func FromContext(ctx context.Context) *Identity {
	id, _ := ctx.Value(contextKey{}).(*Identity)
	return id
}
