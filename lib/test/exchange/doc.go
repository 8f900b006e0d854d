// Package exchange holds only tests. They show that an agent can learn nothing of a confidential
// column but its table of cells, and nothing of how a pii or blocked value is spelled.
//
// Each seed makes a schema, its rows, definitions and policy. exchange_test.go changes all that
// must not show, and compares the whole replies to random calls of every tool. oracle_test.go
// compares the answers with a naive table of cells, which shares no code with the product.
// role_test.go compares a tenant's replies with those from a database that has no other tenant.
// Begin with table_test.go, which is the rule for cells written as a program.
//
// For a longer run, or to see one failure again:
//
//	go test ./lib/test/exchange -v -timeout 0 -worlds 500 -seed 7
//	go test ./lib/test/exchange -v -worlds 1 -seed SEED_OF_THE_FAILURE
package exchange
