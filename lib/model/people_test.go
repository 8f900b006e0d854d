package model

import (
	"slices"
	"testing"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

// Five approvers, or five coaches, must not make a cell of one employee large enough.
func TestAJoinToOthersHidesNobodyWhoseKeyHasNoJoin(t *testing.T) {
	for column, want := range map[string][]string{"approved_by": {"employee_id"}, "coach_id": {"employee_id", "id"}} {
		number := func(name string) *catalog.Column {
			return &catalog.Column{Name: name, DataType: "integer", BaseType: "int4", PersonKey: true}
		}
		users := &catalog.Table{Relation: catalog.Relation{Schema: "public", Name: "users"}, People: true, Columns: []*catalog.Column{number("id")}}
		pay := &catalog.Table{Relation: catalog.Relation{Schema: "public", Name: "pay"}, Columns: []*catalog.Column{number("employee_id"), number(column)}}
		m := New(&catalog.Catalog{Tables: []*catalog.Table{pay, users}}, &semantic.Definitions{
			Entities: []*semantic.Entity{
				{Header: semantic.Header{Name: "pay"}, Table: pay.Relation, Identity: []string{"employee_id"}},
				{Header: semantic.Header{Name: "user"}, Table: users.Relation, Identity: []string{"id"}},
			},
			Joins: []*semantic.Join{{
				Header: semantic.Header{Name: "other"}, Source: "pay", Target: "user",
				On: []semantic.JoinKey{{Source: column, Target: "id"}}, Cardinality: semantic.ManyToOne,
			}},
		})
		var got []string
		for _, people := range m.PeopleOf(m.Entities.Get("pay")) {
			got = append(got, people.Key[0].Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("with a join by %s, people are counted by %q, want %q", column, got, want)
		}
	}
}
