package audit

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"sb/lib/serve/envelope"
)

//go:embed sql/tokens.sql
var tokensSQL string

// TokenPrefix begins every bearer token of ours, and no JWT.
const TokenPrefix = "sb_"

// tokenCacheTime is how long a server trusts a token before it asks again.
const tokenCacheTime = 500 * time.Millisecond

// ErrNoToken means that a bearer token was never issued, or has been revoked.
var ErrNoToken = errors.New("the token is unknown or has been revoked")

// A Token is what a bearer token stands for. Its secret is kept only as a hash.
type Token struct {
	Name string `json:"name"`
	Role string `json:"role"`
	// Claims holds the values of each key, in the order given.
	Claims map[string][]string `json:"claims"`

	// The times are RFC 3339, in UTC.
	CreatedAt string                  `json:"created_at"`
	CreatedBy string                  `json:"created_by"`
	RevokedAt envelope.OrNull[string] `json:"revoked_at"`
}

// A tokenCache maps the hash of a secret to a cachedToken. It holds no unknown
// secret, so it grows only with the tokens that were issued.
type tokenCache = sync.Map

type cachedToken struct {
	Token
	askedAt time.Time
}

// hashSecret needs no salt or stretching, since a secret is 130 random bits.
func hashSecret(secret string) string { return Hash(sha256.Sum256([]byte(secret))).String() }

// Token looks up a bearer token. It returns [ErrNoToken] for one that gives no access, and any other
// error if it cannot tell. It is cheap enough for every call. The claims must not be changed.
func (l *Log) Token(ctx context.Context, secret string) (Token, error) {
	if !strings.HasPrefix(secret, TokenPrefix) {
		return Token{}, ErrNoToken
	}
	hash, now := hashSecret(secret), time.Now()
	if cached, ok := l.tokens.Load(hash); ok && now.Sub(cached.(cachedToken).askedAt) < tokenCacheTime {
		return cached.(cachedToken).Token, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	found, err := l.findTokens(ctx, "hash = $1 AND revoked_at IS NULL", hash)
	if len(found) == 0 {
		l.tokens.Delete(hash)
		return Token{}, cmp.Or(err, ErrNoToken)
	}
	l.tokens.Store(hash, cachedToken{found[0], now})
	return found[0], nil
}

// Tokens returns every token, revoked ones too, oldest first.
func (l *Log) Tokens(ctx context.Context) ([]Token, error) {
	return l.findTokens(ctx, "true ORDER BY created_at, name")
}

func (l *Log) findTokens(ctx context.Context, where string, args ...any) (tokens []Token, err error) {
	defer func() {
		if err != nil {
			tokens, err = nil, l.Explain(fmt.Errorf("read the tokens: %w", err))
		}
	}()
	if has, err := l.database.hasTokens(ctx); !has {
		return nil, err
	}
	rows, err := l.db.QueryContext(ctx, "SELECT name, role, claims, created_at, created_by, coalesce(revoked_at, '') FROM mcp_tokens WHERE "+where, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var t Token
		var claims, revokedAt string
		if err := rows.Scan(&t.Name, &t.Role, &claims, &t.CreatedAt, &t.CreatedBy, &revokedAt); err != nil {
			return nil, err
		}
		if err := json.Unmarshal([]byte(claims), &t.Claims); err != nil {
			return nil, fmt.Errorf("the claims of %q: %w", t.Name, err)
		}
		t.RevokedAt = envelope.Some(revokedAt)
		tokens = append(tokens, t)
	}
	return tokens, rows.Err()
}

var tokenName = regexp.MustCompile(`^[A-Za-z0-9][\w.@+-]{0,99}$`)

// AddToken issues a token with the Name, Role and Claims of t, and returns its secret.
// The log gets a row that says so.
func (l *Log) AddToken(ctx context.Context, t Token) (secret string, err error) {
	if !tokenName.MatchString(t.Name) {
		return "", fmt.Errorf("%.100q cannot name a token\nbegin with a letter or a digit, and use up to 100 of those and . _ - + @", t.Name)
	}
	if t.Role == "" || clip(t.Role, maxName) != t.Role {
		return "", fmt.Errorf("%.100q cannot name a role", t.Role)
	}
	if t.Claims == nil {
		t.Claims = map[string][]string{}
	}
	secret = TokenPrefix + rand.Text()
	err = l.commitChange(ctx, change{
		sql:       "INSERT INTO mcp_tokens (hash, name, role, claims, created_at, created_by) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
		args:      []any{hashSecret(secret), t.Name, t.Role, string(envelope.Marshal(t.Claims)), formatTime(time.Now()), LocalUser()},
		unchanged: fmt.Errorf("there is already a token named %s\nchoose another name, or revoke that one first", t.Name),
	}, CommandEntry("token add", tokenArguments{t.Name, t.Role, t.Claims}))
	if err != nil {
		return "", err
	}
	return secret, nil
}

// RevokeToken ends a token, with a row in the log. It then waits for the servers' caches to
// run out, so that none takes the token once it has returned.
func (l *Log) RevokeToken(ctx context.Context, name string) error {
	err := l.commitChange(ctx, change{
		sql:       "UPDATE mcp_tokens SET revoked_at = $1 WHERE name = $2 AND revoked_at IS NULL",
		args:      []any{formatTime(time.Now()), clip(name, maxName)},
		unchanged: fmt.Errorf("there is no token named %.100q, or it is revoked already\nsee: sb-store token list", name),
	}, CommandEntry("token revoke", tokenArguments{Name: name}))
	if err == nil {
		time.Sleep(tokenCacheTime)
	}
	return err
}

type tokenArguments struct {
	Name   string              `json:"name"`
	Role   string              `json:"role,omitempty"`
	Claims map[string][]string `json:"claims,omitempty"`
}
