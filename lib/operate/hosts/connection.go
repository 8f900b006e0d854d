package hosts

import (
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	fileVariables = strings.Fields("PGPASSFILE PGSERVICEFILE PGSSLCERT PGSSLKEY PGSSLROOTCERT SSL_CERT_FILE SB_POSTGRES_BIN")
	// connectionVariables are those that the driver and Go's TLS read.
	connectionVariables = strings.Fields(`PGHOST PGPORT PGDATABASE PGUSER PGPASSWORD PGPASSFILE PGSERVICE PGSERVICEFILE
		PGOPTIONS PGAPPNAME PGCONNECT_TIMEOUT PGTARGETSESSIONATTRS PGCHANNELBINDING PGREQUIREAUTH
		PGMINPROTOCOLVERSION PGMAXPROTOCOLVERSION PGSSLMODE PGSSLCERTMODE PGSSLSNI PGSSLNEGOTIATION
		PGSSLCERT PGSSLKEY PGSSLPASSWORD PGSSLROOTCERT SSL_CERT_FILE SSL_CERT_DIR`)

	fileOptions = strings.Fields("sslcert sslkey sslrootcert passfile servicefile")
	isURL       = regexp.MustCompile(`^[\w+]+://`)
	// Each matches an option's lead-in, name, equals sign and value.
	urlOption     = regexp.MustCompile(`([?&])(\w+)(=)([^&]*)`)
	keywordOption = regexp.MustCompile(`(?s)(\s*)(\w+)(\s*=\s*)('(?:\\.|[^\\'])*'|(?:\\.|[^\\\s])*)`)
	escaped       = regexp.MustCompile(`(?s)^'|'$|\\(['\\])`)
	keywordEscape = strings.NewReplacer(`\`, `\\`, `'`, `\'`)
)

func absolute(wd, path string) string {
	if path == "" || path == "system" || filepath.IsAbs(path) { // sslrootcert=system names no file
		return path
	}
	return filepath.Join(wd, path)
}

// absoluteFiles rewrites the relative paths in a connection string, and nothing else.
func absoluteFiles(wd, conn string) string {
	option, decode, encode := keywordOption, unquoteKeyword, quoteKeyword
	if isURL.MatchString(conn) {
		option, decode, encode = urlOption, unescapeURL, escapeURL
	}
	return option.ReplaceAllStringFunc(conn, func(match string) string {
		part := option.FindStringSubmatch(match)
		path := decode(part[4])
		if !slices.Contains(fileOptions, part[2]) || absolute(wd, path) == path {
			return match
		}
		return part[1] + part[2] + part[3] + encode(absolute(wd, path))
	})
}

func unquoteKeyword(value string) string { return escaped.ReplaceAllString(value, "$1") }

func quoteKeyword(value string) string { return "'" + keywordEscape.Replace(value) + "'" }

func unescapeURL(value string) string {
	decoded, _ := url.PathUnescape(value) // what is malformed names no file, and is left alone
	return decoded
}

// escapeURL avoids +, which libpq does not read as a space.
func escapeURL(value string) string {
	return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(value))
}
