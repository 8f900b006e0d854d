package catalog

import (
	"errors"
	"regexp"
)

// A DatabaseID tells one database from another, by whatever host, pooler or standby it is reached.
type DatabaseID struct {
	Name string
	// SystemID is the system identifier of its server, which initdb chooses and physical replicas
	// share. It is empty where it is not known.
	SystemID string
}

// ID returns that of the database that was indexed.
func (s Source) ID() DatabaseID { return DatabaseID{s.Database, s.SystemID} }

// Matches reports whether other has this name and, if this has one, this system identifier.
func (d DatabaseID) Matches(other DatabaseID) bool {
	return d.Name == other.Name && (d.SystemID == "" || d.SystemID == other.SystemID)
}

// String returns NAME@SYSTEM_ID, or the name alone.
func (d DatabaseID) String() string {
	if d.SystemID == "" {
		return d.Name
	}
	return d.Name + "@" + d.SystemID
}

var databaseID = regexp.MustCompile(`(?s)^(.*?)(?:@(-?\d{15,20}))?$`)

// ParseDatabaseID reads what [DatabaseID.String] gives.
func ParseDatabaseID(text string) DatabaseID {
	parts := databaseID.FindStringSubmatch(text)
	return DatabaseID{parts[1], parts[2]}
}

// Set makes a DatabaseID a [flag.Value].
func (d *DatabaseID) Set(text string) error {
	*d = ParseDatabaseID(text)
	if d.Name == "" && text != "" {
		return errors.New("it takes a database's name, as in shop or shop@7431985620417753301")
	}
	return nil
}

// Label names a database for the audit log: the indexed one by its name, and any other in full.
func (s Source) Label(d DatabaseID) string {
	if s.ID().Matches(d) {
		return d.Name
	}
	return d.String()
}
