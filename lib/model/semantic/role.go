package semantic

import "sb/lib/catalog"

// A Role says what one kind of signed-in caller may reach.
type Role struct {
	Name    string   `json:"name"`
	Members []Member `json:"members,omitempty"`
	// Entities is nil where the role reaches all.
	Entities []string `json:"entities,omitempty"`
	// Lookup, Allow and Block add to those of the policy.
	Lookup Grant              `json:"lookup,omitzero"`
	Allow  Grant              `json:"allow,omitzero"`
	Block  catalog.Categories `json:"block,omitzero"`
	// View is what the person may see on the page of a link, beyond what their agent may.
	View Grant `json:"view,omitzero"`
	// Rows keeps each caller to their own rows. Shared names the entities that all see whole.
	Rows   []RowRule `json:"rows,omitempty"`
	Shared []string  `json:"shared,omitempty"`
	// Operator opens the dashboard.
	Operator bool `json:"operator,omitempty"`
}

// A RowRule says that a column must have one of the values of a claim.
type RowRule struct {
	Column Ref    `json:"column"`
	Claim  string `json:"claim"`
}

// A Member is one way to have a role.
type Member struct {
	Kind MemberKind `json:"kind"`
	// Claim is set for a ClaimMember.
	Claim string `json:"claim,omitempty"`
	Value string `json:"value"`
}

// MemberKind says what of the caller a [Member] tests.
type MemberKind string

// The kinds of member.
const (
	GroupMember  MemberKind = "group"
	EmailMember  MemberKind = "email"
	DomainMember MemberKind = "domain"
	ClaimMember  MemberKind = "claim"
)

// String spells the member as the policy file does.
func (m Member) String() string {
	if m.Kind == ClaimMember {
		return "claim:" + m.Claim + "=" + m.Value
	}
	return string(m.Kind) + ":" + m.Value
}

// Role returns the role of that name, or nil. The policy may be nil.
func (p *Policy) Role(name string) *Role {
	if p == nil {
		return nil
	}
	for _, r := range p.Roles {
		if r.Name == name {
			return r
		}
	}
	return nil
}
