package remote

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"sb/lib/policy/identity"
	"sb/lib/serve"
	"sb/lib/serve/envelope"
	"sb/lib/serve/signin"
	"sb/lib/store"
)

const metadataPath = "/.well-known/oauth-protected-resource"

// metadata tells a host where to sign in (RFC 9728).
func (s *Server) metadata() http.Handler {
	return auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
		Resource: s.Endpoint(), ResourceName: serve.Name, AuthorizationServers: []string{cmp.Or(s.AuthorizationServer, s.OIDC.Issuer)},
		ScopesSupported: s.OIDC.Scopes, BearerMethodsSupported: []string{"header"},
	})
}

// checkOrigin turns away a browser's request from another site, unless the operator has named it.
func (s *Server) checkOrigin(w http.ResponseWriter, r *http.Request) *refusal {
	origin := r.Header["Origin"]
	switch {
	case origin == nil || slices.Equal(origin, []string{s.PublicURL}):
		return nil
	case len(origin) > 1 || !slices.Contains(s.Origins, origin[0]):
		return refuse(http.StatusForbidden, "bad_origin", "Requests from this origin are not allowed.")
	}
	w.Header().Set("Access-Control-Allow-Origin", origin[0])
	w.Header().Set("Access-Control-Allow-Headers", "Authorization, *")
	w.Header().Set("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After")
	w.Header().Set("Access-Control-Max-Age", "600")
	return nil
}

// authenticate returns the holder of a request's bearer token.
func (s *Server) authenticate(w http.ResponseWriter, r *http.Request) (*identity.Identity, *refusal) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		s.challenge(w, "")
		return nil, refuse(http.StatusUnauthorized, "no_token", "Sign in, or send a bearer token.")
	}
	id, err := signin.Verifier{Log: s.tools.Log, Provider: s.Provider}.Verify(r.Context(), strings.TrimSpace(token))
	switch {
	case errors.Is(err, signin.ErrInvalidToken):
		s.challenge(w, "invalid_token")
		return nil, refuse(http.StatusUnauthorized, "invalid_token", "Sign in again, since %v.", err)
	case errors.Is(err, signin.ErrInsufficientScope):
		s.challenge(w, "insufficient_scope")
		return nil, refuse(http.StatusForbidden, "insufficient_scope", "Sign in again, since %v.", err)
	case err != nil:
		s.tools.Logf("%v", err)
		return nil, refuse(http.StatusServiceUnavailable, envelope.AuditUnavailable, "The token cannot be checked now. Try again shortly.")
	}
	return id, nil
}

// challenge says how to get a token, with any error code of RFC 6750.
func (s *Server) challenge(w http.ResponseWriter, code string) {
	params := []string{`realm="` + serve.Name + `"`}
	if code != "" {
		params = append(params, fmt.Sprintf("error=%q", code))
	}
	if s.Provider != nil {
		params = append(params, fmt.Sprintf("resource_metadata=%q", s.PublicURL+metadataPath+endpointPath))
	}
	if s.OIDC.Scopes != nil {
		params = append(params, fmt.Sprintf("scope=%q", strings.Join(s.OIDC.Scopes, " ")))
	}
	w.Header().Set("WWW-Authenticate", "Bearer "+strings.Join(params, ", "))
}

// authorize returns the name of a caller's role.
func (s *Server) authorize(r *http.Request, id *identity.Identity) (string, *refusal) {
	role, err := s.tools.Role(r.Context(), id)
	switch _, brokenPolicy := errors.AsType[*store.PolicyError](err); {
	case err == nil:
		return role.Name, nil
	case errors.Is(err, identity.ErrGroupsTruncated):
		return "", refuse(http.StatusForbidden, envelope.PolicyBlocked,
			"The provider left groups out of the token, so the user's role is not known. The operator can have it send only the groups that matter here.")
	case errors.Is(err, identity.ErrNoRole):
		return "", refuse(http.StatusForbidden, envelope.PolicyBlocked, "%s has no role on this server. Its operator can give them one.", id.Person())
	case errors.Is(err, store.ErrNoCatalog):
		return "", refuse(http.StatusServiceUnavailable, envelope.IndexNotReady, "The database has not been indexed yet. Try again shortly.")
	case brokenPolicy:
		s.tools.Logf("nothing is served until the policy is fixed\n%v", err)
		return "", refuse(http.StatusServiceUnavailable, envelope.PolicyBlocked, "The policy file has a fault, and nothing is served until the operator fixes it.")
	}
	s.tools.Logf("%v", err)
	return "", refuse(http.StatusServiceUnavailable, envelope.InternalError, "The store cannot be read. The operator can find the cause in the server's log.")
}
