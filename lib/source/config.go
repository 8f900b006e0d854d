package source

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// How long to wait for each address, unless the string says.
const (
	// wakeTimeout is for a server that may be asleep. Aurora Serverless takes 15 s to resume, and
	// 30 s or more after a day. Hosts give up on a call after about a minute.
	wakeTimeout = 45 * time.Second
	// failoverTimeout is for a string that has another host to try.
	failoverTimeout = 5 * time.Second
)

// A password that is not escaped spills into any other part of the string, so
// no message here quotes any part.
const escapeHint = `
use postgres://user:password@host:5432/database, with @ / ? # % in the password written as %40 %2F %3F %23 %25
or keywords: host=… dbname=… user=… password='…'
or leave the password out and set PGPASSWORD`

var (
	errMalformed     = errors.New("the connection string is malformed" + escapeHint)
	errUnknownOption = errors.New("the connection string has an option that libpq does not know" + escapeHint)

	scheme = regexp.MustCompile(`(?i)^postgres(ql)?(\+\w+)?://`)
	// strayAt finds an @ in the host or path, and one in the options of a URL
	// that names a port but no user: each is the end of a password cut short.
	strayAt = regexp.MustCompile(`^(?:[^@/]*[@/][^?]*@|[^@/]*:[^@/]*/[^?]*\?[^=]*@)`)
	// optionName finds what one of pgx's parse errors is about.
	optionName = regexp.MustCompile(`\b(port|sslmode|sslcertmode|sslcert|sslkey|sslpassword|service|connect_timeout|` +
		`target_session_attrs|channel_binding|require_auth|TLS)\b`)
)

// The options that pgx would pass to the server as settings, by what becomes
// of them.
var (
	sentOptions = strings.Fields(`application_name options search_path role
		statement_timeout idle_in_transaction_session_timeout default_transaction_read_only`)
	// These tune a client, and weaken no check. The time zone is the role's, whatever PGTZ says.
	// The last line is what Prisma and Supabase put in their URLs.
	ignoredOptions = strings.Fields(`client_encoding timezone fallback_application_name load_balance_hosts
		keepalives keepalives_idle keepalives_interval keepalives_count tcp_user_timeout
		gssencmode gsslib gssdelegation sslcompression ssl_min_protocol_version ssl_max_protocol_version hostaddr
		sslkeylogfile oauth_issuer oauth_client_id oauth_client_secret oauth_scope
		schema pgbouncer connection_limit pool_timeout supa`)
	// To ignore these would skip a check that the operator asked for, or connect in another way.
	refusedOptions = strings.Fields(`sslcrl sslcrldir requirepeer requiressl scram_client_key scram_server_key replication`)
)

// ParseConnection reads a connection string as libpq would. Its errors quote nothing from the string.
// Whoever connects without the pool must call the config's BeforeConnect.
func ParseConnection(conn string) (*pgxpool.Config, error) {
	conn = strings.TrimSpace(conn)
	if prefix := scheme.FindString(conn); prefix != "" {
		if strayAt.MatchString(conn[len(prefix):]) {
			return nil, errMalformed
		}
		conn = "postgres://" + conn[len(prefix):]
	}
	config, err := pgxpool.ParseConfig(conn)
	if err != nil {
		return nil, parseError(err)
	}
	c := &config.ConnConfig.Config
	if addr := c.RuntimeParams["hostaddr"]; addr != "" && strings.HasPrefix(c.Host, "/") {
		// With no host named, pgx chose a socket and set up no TLS.
		if config, err = pgxpool.ParseConfig(withHost(conn, addr)); err != nil {
			return nil, parseError(err)
		}
		c = &config.ConnConfig.Config
	}
	if err := applyOptions(c); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(c.Fallbacks, func(f *pgconn.FallbackConfig) bool { return f.Host != c.Host || f.Port != c.Port }) {
		c.ConnectTimeout = cmp.Or(c.ConnectTimeout, failoverTimeout)
	}
	c.ConnectTimeout = cmp.Or(c.ConnectTimeout, wakeTimeout)
	// The password file, the service file or a certificate may have been rotated by then.
	config.BeforeConnect = func(_ context.Context, next *pgx.ConnConfig) error {
		now, err := ParseConnection(conn)
		if err == nil {
			now.ConnConfig.DialFunc = next.DialFunc // which comes from no file
			next.Config = now.ConnConfig.Config
		}
		return err
	}
	config.MinConns, config.MinIdleConns = 0, 0
	c.MaxProtocolMessageBodyLen, c.OnNotice = MaxResultBytes, noteLostRows
	// A ping costs every call a round trip; a retry costs only the rare one.
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	return config, nil
}

func withHost(conn, host string) string {
	if scheme.MatchString(conn) {
		separator := "?"
		if strings.Contains(conn, "?") {
			separator = "&"
		}
		return conn + separator + "host=" + url.QueryEscape(host)
	}
	return conn + " host=" + host
}

func parseError(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s, which the connection needs: %w", path.Path, path.Err)
	}
	if e, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		e.ConnString = ""
		// The message goes from the general to the particular.
		if options := optionName.FindAllString(e.Error(), 2); options != nil && !strings.Contains(e.Error(), "failed to parse") {
			return fmt.Errorf("the connection string has a wrong %s setting%s", options[len(options)-1], escapeHint)
		}
	}
	return errMalformed
}

// applyOptions carries out the libpq options that pgx lacks, and leaves only
// settings that a server or a pooler accepts at start-up.
func applyOptions(c *pgconn.Config) error {
	options := c.RuntimeParams
	c.RuntimeParams = map[string]string{
		"application_name": cmp.Or(options["fallback_application_name"], "sb"),
		"client_encoding":  "UTF8",
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		switch {
		case slices.Contains(sentOptions, name):
			c.RuntimeParams[name] = options[name]
		case slices.Contains(refusedOptions, name), name == "gssencmode" && options[name] == "require":
			return fmt.Errorf("the connection string asks for %s, which sb cannot provide", name)
		case !slices.Contains(ignoredOptions, strings.ToLower(name)):
			return errUnknownOption
		}
	}
	var hosts []string
	for _, target := range append([]*pgconn.FallbackConfig{{Host: c.Host, TLSConfig: c.TLSConfig}}, c.Fallbacks...) {
		hosts = append(hosts, target.Host)
		if target.TLSConfig != nil && strings.EqualFold(options["ssl_min_protocol_version"], "TLSv1.3") {
			target.TLSConfig.MinVersion = tls.VersionTLS13
		}
	}
	if options["hostaddr"] == "" {
		return nil
	}
	return pinAddresses(c, slices.Compact(hosts), strings.Split(options["hostaddr"], ","))
}

// pinAddresses dials each host at its hostaddr, while TLS still checks its name.
func pinAddresses(c *pgconn.Config, hosts, addresses []string) error {
	if len(hosts) == 1 {
		addresses = slices.Compact(addresses)
	}
	if len(hosts) != len(addresses) {
		return errors.New("the connection string must give one hostaddr for each host")
	}
	lookup := c.LookupFunc
	c.LookupFunc = func(ctx context.Context, host string) ([]string, error) {
		return lookup(ctx, cmp.Or(addresses[slices.Index(hosts, host)], host))
	}
	return nil
}
