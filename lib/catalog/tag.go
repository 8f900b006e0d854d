package catalog

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Tag says how personal a column's values are, and why.
type Tag struct {
	Sensitivity Sensitivity `json:"pii_sensitivity,omitempty"`
	Categories  Categories  `json:"pii_categories"`
	Reason      string      `json:"pii_reason,omitempty"`
}

// Covers reports whether t is at least as strict as u in every way.
func (t Tag) Covers(u Tag) bool {
	return t.Sensitivity.AtLeast(u.Sensitivity) && u.Categories&^t.Categories == 0
}

// Join returns the loosest tag that covers both. It has the reason of u when
// u adds anything.
func (t Tag) Join(u Tag) Tag {
	if t.Covers(u) {
		return t
	}
	if t.Sensitivity.AtLeast(u.Sensitivity) {
		u.Sensitivity = t.Sensitivity
	}
	u.Categories |= t.Categories
	return u
}

// Sensitivity decides what a column may be used for. It is empty on a column
// that has not been tagged.
type Sensitivity string

// The sensitivities, in ascending order.
const (
	Public       Sensitivity = "public"
	Internal     Sensitivity = "internal"
	Confidential Sensitivity = "confidential"
	PII          Sensitivity = "pii"
)

var sensitivities = []Sensitivity{Public, Internal, Confidential, PII}

// AtLeast reports whether s is as strict as t, or stricter.
func (s Sensitivity) AtLeast(t Sensitivity) bool {
	return slices.Index(sensitivities, s) >= slices.Index(sensitivities, t)
}

// UnmarshalText accepts the four sensitivities, in any letter case.
func (s *Sensitivity) UnmarshalText(text []byte) error {
	for _, known := range sensitivities {
		if strings.EqualFold(string(known), string(text)) {
			*s = known
			return nil
		}
	}
	return fmt.Errorf("unknown sensitivity %q: use public, internal, confidential or pii", text)
}

// Categories is a set of kinds of personal data. In JSON it is a sorted list
// of names.
type Categories uint16

// The categories, in alphabetical order.
const (
	Behavioral Categories = 1 << iota
	Biometric
	Contact
	Credential
	DemographicProtected
	Financial
	Genetic
	GovernmentID
	Health
	Location
	OnlineIdentifier
	PaymentCard

	// Floor is blocked under every policy.
	Floor = Credential | GovernmentID | PaymentCard
	// Facts are those that say something of a person, and not only who or where they are.
	Facts = Behavioral | Biometric | DemographicProtected | Financial | Genetic | Health
	// AllCategories holds all twelve.
	AllCategories = PaymentCard<<1 - 1
)

var categoryNames = []string{
	"behavioral", "biometric", "contact", "credential", "demographic_protected", "financial",
	"genetic", "government_id", "health", "location", "online_identifier", "payment_card",
}

// ParseCategories returns the set of the named categories, whatever their
// letter case. Blank names are passed over.
func ParseCategories(names ...string) (Categories, error) {
	var set Categories
	for _, name := range names {
		name = strings.TrimSpace(name)
		if name == "" {
			continue
		}
		i := slices.Index(categoryNames, strings.ToLower(name))
		if i < 0 {
			return 0, fmt.Errorf("unknown category %q: use %s", name, strings.Join(categoryNames, ", "))
		}
		set |= 1 << i
	}
	return set, nil
}

// Names returns the sorted names of the set. It is never nil.
func (c Categories) Names() []string {
	names := []string{}
	for i, name := range categoryNames {
		if c&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// String joins the names with commas.
func (c Categories) String() string { return strings.Join(c.Names(), ",") }

// Set parses a comma-separated list and adds it, which makes Categories a
// [flag.Value].
func (c *Categories) Set(list string) error {
	set, err := ParseCategories(strings.Split(list, ",")...)
	*c |= set
	return err
}

// MarshalJSON implements [json.Marshaler].
func (c Categories) MarshalJSON() ([]byte, error) {
	if c == 0 {
		return []byte("[]"), nil
	}
	return json.Marshal(c.Names())
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Categories) UnmarshalJSON(data []byte) (err error) {
	var names []string
	if string(data) != "[]" {
		if err := json.Unmarshal(data, &names); err != nil {
			return err
		}
	}
	*c, err = ParseCategories(names...)
	return err
}
