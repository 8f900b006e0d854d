package query

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"sb/lib/catalog"
	"sb/lib/query/bind"
	"sb/lib/serve/envelope"
)

// A Table is the data of an answer to query.
type Table struct {
	Columns []TableColumn `json:"columns"`
	*Rows
	// The rest is given only with explain.
	SQL    string          `json:"sql,omitempty"`
	Params json.RawMessage `json:"sql_params,omitempty"`
	Paths  []string        `json:"paths,omitempty"`
	Times  []string        `json:"time_columns,omitempty"`
}

// A TableColumn says what one place in each row holds.
type TableColumn struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Unit string `json:"unit,omitempty"`
}

// typeNames gives the short name of each class of values.
var typeNames = map[catalog.Class]string{
	catalog.Boolean: "boolean", catalog.Integer: "integer", catalog.Decimal: "numeric", catalog.Money: "numeric", catalog.Float: "float",
	catalog.Text: "text", catalog.Enum: "text", catalog.Timestamp: "timestamp", catalog.TimestampTZ: "timestamptz",
}

func tableColumn(o *bind.Output) TableColumn {
	return TableColumn{o.Name, cmp.Or(typeNames[o.Type().Class], o.Type().String()), o.Facts().Unit}
}

// tableForm is that of query.
type tableForm struct {
	*Compiled
	explain bool
}

func (f *tableForm) data(env *envelope.Envelope, rows *Rows, _ Outcome) any {
	t := &Table{Rows: rows}
	env.Provenance.Details = nil
	for _, o := range f.bound.Last().Shown() {
		t.Columns = append(t.Columns, tableColumn(o))
	}
	if !f.explain && rows != nil {
		return t
	}
	t.SQL, t.Params = f.shownSQL(env, rows)
	for _, path := range f.bound.Reads.Paths {
		if len(path) > 0 {
			t.Paths = append(t.Paths, path.String())
		}
	}
	for _, m := range f.bound.Measures {
		if m.Time != nil && !m.IsCompanion {
			t.Times = addOnce(t.Times, m.Time.Ref.String())
		}
	}
	return t
}

func (*tableForm) row(values [][]byte) json.RawMessage {
	return slices.Concat([]byte("["), bytes.Join(values, []byte(",")), []byte("]"))
}

func (*tableForm) measured(int) {}
