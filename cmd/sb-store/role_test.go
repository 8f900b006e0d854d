package main

import "testing"

func TestPolicyOfARole(t *testing.T) {
	enterShop(t)
	run(t, "sb-store apply", 0, "")
	write(t, "roles.yaml", `version: 1
roles:
  support: {entities: [customer], view: [contact]}
  buyer: {entities: [customer], rows: {customer.id: claim.id}}`)
	run(t, "sb-store apply roles.yaml", 0, "")
	run(t, "sb-store policy --role support customers", 0, "null test (shown on the page)")
	run(t, "sb-store policy --role support orders", 1, "orders")
	run(t, "sb-store policy --role buyer", 0, "customer: customer.id = claim.id")
	run(t, "sb-store policy --role buyer", 0, "order: hidden, as it is not among the role's entities")
	run(t, "sb-store policy --role seller", 2, "the applied policy has support, buyer")
}

func TestFaultsOfRoles(t *testing.T) {
	enterShop(t)
	run(t, "sb-store apply", 0, "")
	for role, fault := range map[string]string{
		"{entities: []}":                         "it is empty",
		"{rows: }":                               "it is empty",
		"{rows: {customer.id: 7}}":               "expected claim.NAME",
		"{shared: [customer]}":                   "which this role does not have",
		"{members: [support]}":                   "is no member",
		"{members: [group: support]}":            "no space after its colon",
		"{operator: true, entities: [customer]}": "cannot have entities or rows",
		"{view: [credential]}":                   "credential",
	} {
		write(t, "roles.yaml", "version: 1\nroles:\n  support: "+role)
		run(t, "sb-store apply roles.yaml", 1, fault)
	}
}
