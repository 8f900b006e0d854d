package tools

import (
	"context"

	"sb/lib/model/semantic"
	"sb/lib/policy/identity"
	"sb/lib/serve/envelope"
)

// localRole is the one role that there is over stdio.
const localRole = "(local)"

// Role returns the role that a caller has under the policy in force. For one who has none, the
// error is [identity.ErrNoRole].
func (s *Service) Role(ctx context.Context, id *identity.Identity) (*semantic.Role, error) {
	policy, err := s.AppliedPolicy(ctx)
	if err != nil {
		return nil, err
	}
	return id.RoleIn(policy)
}

// AppliedPolicy returns the store's, or nil if it has none.
func (s *Service) AppliedPolicy(ctx context.Context) (*semantic.Policy, error) {
	st, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	return st.view.Definitions.Policy, nil
}

// admit gives a call the state and the compiler of its caller, from the state of the whole store.
func (c *call) admit(whole *state) error {
	id := identity.FromContext(c.ctx)
	switch {
	case id == nil && c.service.SignInRequired:
		return envelope.Errorf(envelope.PolicyBlocked, "Nobody is signed in.")
	case id == nil:
		c.state, c.Compiler = whole, whole.Compiler
		return nil
	}
	role, err := id.RoleIn(whole.view.Definitions.Policy)
	if err != nil {
		return envelope.Errorf(envelope.PolicyBlocked, "The user has no role on this server. Its operator can give them one.")
	}
	c.entry.Role, c.state = role.Name, whole.roles[role]()
	if c.Compiler, err = c.state.ForTenant(id.Claim); err != nil {
		return envelope.Errorf(envelope.PolicyBlocked, "The user's sign-in does not say which rows are theirs: %v.", err)
	}
	c.entry.Claims = identity.Claims{}
	for _, rule := range role.Rows {
		c.entry.Claims[rule.Claim] = id.Claim(rule.Claim)
	}
	return nil
}
