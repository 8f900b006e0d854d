package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const superuser = "postgres"

// An address says how to reach a server.
type address struct {
	// host is the socket's folder, unless there is a password.
	host, port string
	// password is that of every role.
	password string
}

func (a address) settings() []string {
	if a.password != "" {
		return []string{"port=" + a.port, "listen_addresses=" + a.host, "unix_socket_directories="}
	}
	return []string{"port=" + a.port, "listen_addresses=", `unix_socket_directories="` + a.host + `"`}
}

// portIn returns the port that settings ask for, else the given one.
func portIn(settings []string, port string) string {
	for _, setting := range settings {
		if value, ok := strings.CutPrefix(setting, "port="); ok {
			port = value
		}
	}
	return port
}

// Address returns the host, which may be a socket's folder, and the port.
func (s *Server) Address() (host, port string) { return s.address.host, s.address.port }

// URL returns the superuser's connection string for a database.
func (s *Server) URL(database string) string { return s.RoleURL(superuser, database) }

// RoleURL returns the connection string of a role that AddRole made.
func (s *Server) RoleURL(role, database string) string {
	a := s.address
	u := url.URL{Scheme: "postgres", Path: "/" + database}
	if a.password != "" {
		u.User, u.Host = url.UserPassword(role, a.password), net.JoinHostPort(a.host, a.port)
		return u.String()
	}
	// libpq does not read "+" as a space.
	host := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(a.host))
	u.User, u.RawQuery = url.User(role), "host="+host+"&port="+a.port
	return u.String()
}

// AddRole creates a login role with no grants, unless it exists.
func (s *Server) AddRole(ctx context.Context, name string) error {
	sql := "CREATE ROLE " + pgx.Identifier{name}.Sanitize() + " LOGIN"
	if s.address.password != "" {
		sql += " PASSWORD '" + s.address.password + "'"
	}
	// The second code is what the loser of a race gets.
	const duplicateObject, uniqueViolation = "42710", "23505"
	err := s.Exec(ctx, "postgres", sql)
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && (e.Code == duplicateObject || e.Code == uniqueViolation) {
		return nil
	}
	return err
}

// Exec runs statements as the superuser, in one transaction of a new session.
func (s *Server) Exec(ctx context.Context, database, sql string) error {
	_, err := s.Query(ctx, database, sql)
	return err
}

// Query is like Exec, and returns the last statement's rows in text form. NULL
// is a nil value.
func (s *Server) Query(ctx context.Context, database, sql string) ([][][]byte, error) {
	conn, err := pgconn.Connect(ctx, s.URL(database))
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil || len(results) == 0 {
		return nil, err
	}
	return results[len(results)-1].Rows, nil
}

// Client returns the path of a client program such as psql, of the server's own
// version if there is one. The downloaded Postgres comes with none.
func Client(ctx context.Context, name string) (string, error) {
	install, err := locate(ctx)
	if err != nil {
		return "", fmt.Errorf("find %s: %w", name, err)
	}
	if path, err := exec.LookPath(filepath.Join(install.bin, name)); err == nil {
		return path, nil
	}
	return exec.LookPath(name)
}
