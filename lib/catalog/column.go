package catalog

// A Column is one column of a table or view.
type Column struct {
	Name string `json:"name"`
	// Number is Postgres's attnum, which a column keeps when it is renamed.
	Number int `json:"number,omitempty"`
	// DataType is the type as Postgres spells it: "character varying(40)".
	DataType string `json:"data_type"`
	// BaseType is the pg_type name beneath any domains and arrays: "varchar".
	// TypeSchema is its schema, unless that is pg_catalog.
	BaseType   string   `json:"base_type,omitempty"`
	TypeSchema string   `json:"type_schema,omitempty"`
	Array      bool     `json:"array,omitempty"`
	Domain     string   `json:"domain,omitempty"`
	EnumLabels []string `json:"enum_labels,omitempty"`
	// Collation is nil for the database's default, and for a type that has none.
	Collation *Collation `json:"collation,omitempty"`
	Nullable  bool       `json:"nullable"`
	Default   string     `json:"default,omitempty"`
	Comment   string     `json:"comment,omitempty"`

	// Lineage is set on the columns of views, and on generated columns.
	Lineage *Lineage `json:"lineage,omitempty"`
	Profile *Profile `json:"profile,omitempty"`
	// Unsampled is set where the table may have rows, and none of these values was seen.
	Unsampled Unsampled `json:"unsampled,omitempty"`
	// Keys lists the constant keys of a JSON column, shallowest first.
	Keys []*JSONKey `json:"json_keys,omitempty"`
	Tag
	// TagKept is set by sb-store where the tag is that of an earlier index, which
	// had more evidence.
	TagKept bool `json:"tag_kept,omitempty"`
	// PersonKey is set by sb-tag on a column that holds a person's key, and Member
	// on one that says who is in a table where being there is confidential.
	PersonKey bool `json:"person_key,omitempty"`
	Member    bool `json:"names_member,omitempty"`
	// TellsFact is set by sb-tag on a pii column that says something of a person, and not only
	// who they are: notes, a birth date, the value of a custom field.
	TellsFact bool `json:"tells_fact,omitempty"`
	// CopyOf is set by sb-tag in a history, backup or copy of a table, and names the original column.
	CopyOf *ColumnID `json:"copy_of,omitempty"`
	// Description is written by sb-describe.
	Description string `json:"description,omitempty"`

	extra extra
}

// A Collation is a rule by which text is sorted and compared.
type Collation struct {
	Schema string `json:"schema"`
	Name   string `json:"name"`
	// Nondeterministic is set if different texts can be equal, as under a
	// collation that ignores letter case.
	Nondeterministic bool `json:"nondeterministic,omitempty"`
}

// IsExact reports whether only identical texts are equal. It is true of nil.
func (c *Collation) IsExact() bool { return c == nil || !c.Nondeterministic }

// Is reports whether c and d, either of which may be nil, are one collation.
func (c *Collation) Is(d *Collation) bool { return c == d || c != nil && d != nil && *c == *d }

// Derivation says how a column is made from its sources.
type Derivation string

// The derivations, from the most to the least revealing of one source value.
const (
	Untraced Derivation = "untraced" // unknown: the sources are all that the view reads
	Copied   Derivation = "copied"   // a source value, unchanged
	Computed Derivation = "computed" // any other expression, such as min, sum or string_agg
	Counted  Derivation = "counted"  // only a count of the sources, or a test for NULL
)

// Lineage names the columns whose values can show in a derived column. They
// are one step away, and may be derived themselves.
type Lineage struct {
	Derivation Derivation `json:"derivation"`
	Sources    []ColumnID `json:"sources,omitempty"`
	// Through holds the foreign keys by which some of the sources are looked up.
	Through []ColumnID `json:"through,omitempty"`
}

// A Profile sums up a sample of a column's values without keeping any.
type Profile struct {
	Sampled  int `json:"sampled"` // rows looked at
	Nulls    int `json:"nulls,omitempty"`
	Blanks   int `json:"blanks,omitempty"` // empty strings
	Distinct int `json:"distinct,omitempty"`
	// The lengths are in characters and, like MeanWords, cover text only.
	MeanLength float64 `json:"mean_length,omitempty"`
	MaxLength  int     `json:"max_length,omitempty"`
	MeanWords  float64 `json:"mean_words,omitempty"`
	// Fractions is set if the values are numbers from 0 to 1, and not only those two.
	Fractions bool `json:"fractions,omitempty"`
	// Negatives is set if some number is below zero.
	Negatives bool `json:"negatives,omitempty"`
	// Currencies is set if the values are codes such as EUR. Outflows is set if some of them, and
	// not all, name money that goes the other way, as withdrawal does beside deposit.
	Currencies bool `json:"currencies,omitempty"`
	Outflows   bool `json:"outflows,omitempty"`
	// Ancient and Distant are set if a time may stand in for none: the first
	// by the Unix epoch or a year to 1900, the second by a year from 2099.
	Ancient bool `json:"ancient,omitempty"`
	Distant bool `json:"distant,omitempty"`
	// Shapes gives the share of the values in each known shape. Like the means,
	// it leaves out NULLs and empty strings.
	Shapes map[string]float64 `json:"shapes,omitempty"`
}

// Class groups the types that SQL and JSON treat alike.
type Class int

// The classes of type.
const (
	Other Class = iota
	Boolean
	Integer
	Decimal
	Float
	Money
	Text
	Enum
	UUID
	Date
	Timestamp   // without time zone
	TimestampTZ // with time zone
	Interval
	JSON // and other documents: xml, hstore
	Binary
	Array
)

var classes = map[string]Class{
	"bool": Boolean,
	"int2": Integer, "int4": Integer, "int8": Integer,
	"numeric": Decimal, "float4": Float, "float8": Float, "money": Money,
	"text": Text, "varchar": Text, "bpchar": Text, "name": Text, "citext": Text,
	"uuid": UUID,
	"date": Date, "timestamp": Timestamp, "timestamptz": TimestampTZ, "interval": Interval,
	"json": JSON, "jsonb": JSON, "xml": JSON, "hstore": JSON,
	"bytea": Binary,
}

// Class returns the class of the column's type.
func (c *Column) Class() Class {
	if c.Array {
		return Array
	}
	return c.ElementClass()
}

// ElementClass is like Class, but looks inside an array.
func (c *Column) ElementClass() Class {
	if len(c.EnumLabels) > 0 {
		return Enum
	}
	return classes[c.BaseType]
}

// IsNumber reports whether values of the class take part in arithmetic.
func (c Class) IsNumber() bool { return c == Integer || c == Decimal || c == Float || c == Money }

// IsTime reports whether values of the class lie on the calendar.
func (c Class) IsTime() bool { return c == Date || c == Timestamp || c == TimestampTZ }
