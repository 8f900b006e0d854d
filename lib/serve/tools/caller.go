package tools

import (
	"context"

	"sb/lib/model/semantic"
	"sb/lib/policy/identity"
)

// localRole is the one role that there is over stdio.
const localRole = "(local)"

// Role returns the role that a caller has under the policy in force. For one who has none, the
// error is [identity.ErrNoRole].
func (s *Service) Role(ctx context.Context, id *identity.Identity) (*semantic.Role, error) {
	st, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	return id.RoleIn(st.view.Definitions.Policy)
}
