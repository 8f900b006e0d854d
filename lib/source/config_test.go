package source

import (
	"crypto/tls"
	"errors"
	"strings"
	"testing"
	"time"

	"sb/lib/test/sbtest"
)

func TestConnectionStrings(t *testing.T) {
	const password = "p@ss#/%x"
	for _, conn := range []string{
		"postgres://u:p%40ss%23%2F%25x@db.test:6432/app",
		"postgresql+psycopg://u:p%40ss%23%2F%25x@db.test:6432/app?keepalives_idle=30&gssencmode=prefer",
		" POSTGRESQL+asyncpg://u:p%40ss%23%2F%25x@db.test:6432/app?schema=public&pgbouncer=true\r\n",
		"postgres://db.test:6432/app?user=u&password=p@ss%23/%25x",
		"host=db.test port=6432 dbname=app user=u password='p@ss#/%x' tcp_user_timeout=1 client_encoding=latin1",
	} {
		config, err := ParseConnection(conn)
		if err != nil {
			t.Errorf("%q: %v", conn, err)
			continue
		}
		c := config.ConnConfig
		if c.Host != "db.test" || c.Port != 6432 || c.Database != "app" || c.User != "u" || c.Password != password {
			t.Errorf("%q gave %s:%s@%s:%d/%s", conn, c.User, c.Password, c.Host, c.Port, c.Database)
		}
		if len(c.RuntimeParams) != 2 || c.RuntimeParams["client_encoding"] != "UTF8" || c.ConnectTimeout == 0 {
			t.Errorf("%q would send %v, and wait %v", conn, c.RuntimeParams, c.ConnectTimeout)
		}
	}
}

func TestBadStringsQuoteNothing(t *testing.T) {
	for conn, want := range map[string]string{
		"u:hunter@localhost/db":                         "malformed",
		"u:hunter=zwei@localhost/db":                    "does not know",
		"mysql://u:hunter@localhost/db":                 "malformed",
		"postgres://u:hunter@zwei@localhost/db":         "%40",
		"postgres://u:hunter/zwei@localhost/db":         "%2F",
		"postgres://hunter:123/zwei?x@localhost/db":     "%2F",
		"postgres://u:hunter%zwei@localhost/db":         "%25",
		"postgres://u:hunter@localhost:zwei/db":         "port",
		"postgres://u:hunter@localhost/db?sslmode=zwei": "sslmode",
		"postgres://localhost/db?password=hunter&zwei=": "does not know",
		"host=localhost password=hunter zwei":           "malformed",
		"host=localhost password=hunter zwei=drei":      "does not know",
		"host=localhost password='hunter":               "malformed",
		"password=hunter gssencmode=require":            "gssencmode",
		"password=hunter sslcrl=revoked.pem":            "sslcrl",

		"host=localhost password=hunter sslmode=verify-full sslrootcert=missing.pem": "missing.pem",
	} {
		_, err := Open(conn)
		if err == nil {
			t.Errorf("%q was accepted", conn)
		} else if s := err.Error(); !strings.Contains(s, want) || strings.Contains(s, "hunter") || strings.Contains(s, "zwei") {
			t.Errorf("%q: want %q and no password in: %s", conn, want, s)
		}
	}
}

func TestHostaddr(t *testing.T) {
	for _, conn := range []string{
		"host=db.test hostaddr=127.0.0.1 sslmode=require ssl_min_protocol_version=TLSv1.3",
		"postgres:///app?hostaddr=127.0.0.1&sslmode=require&ssl_min_protocol_version=TLSv1.3",
	} {
		config, err := ParseConnection(conn)
		if err != nil {
			t.Fatal(err)
		}
		c := config.ConnConfig
		if got, err := c.LookupFunc(t.Context(), c.Host); err != nil || got[0] != "127.0.0.1" {
			t.Errorf("%q dials %v, %v", conn, got, err)
		}
		if c.TLSConfig == nil || c.TLSConfig.MinVersion != tls.VersionTLS13 {
			t.Errorf("%q does not insist on TLS 1.3", conn)
		}
	}
}

func TestEveryOptionOfLibpq18IsKnown(t *testing.T) {
	for name := range strings.FieldsSeq(`service user password passfile channel_binding connect_timeout dbname host hostaddr port
		client_encoding options application_name fallback_application_name keepalives keepalives_idle keepalives_interval
		keepalives_count tcp_user_timeout sslmode sslnegotiation sslcompression sslcert sslkey sslcertmode sslpassword sslrootcert
		sslcrl sslcrldir sslsni requirepeer require_auth min_protocol_version max_protocol_version ssl_min_protocol_version
		ssl_max_protocol_version gssencmode krbsrvname gsslib gssdelegation replication target_session_attrs load_balance_hosts
		scram_client_key scram_server_key oauth_issuer oauth_client_id oauth_client_secret oauth_scope sslkeylogfile`) {
		if _, err := ParseConnection("host=db.test " + name + "=1"); errors.Is(err, errUnknownOption) {
			t.Errorf("%s is not known", name)
		}
	}
}

func TestAServerGetsTimeToWakeUnlessThereIsAnother(t *testing.T) {
	for conn, want := range map[string]time.Duration{
		"host=a.test sslmode=prefer":    45 * time.Second,
		"host=a.test,b.test":            5 * time.Second,
		"host=a.test connect_timeout=2": 2 * time.Second,
	} {
		if got := sbtest.Must(ParseConnection(conn)).ConnConfig.ConnectTimeout; got != want {
			t.Errorf("%q waits %v, want %v", conn, got, want)
		}
	}
}
