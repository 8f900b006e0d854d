// Package oracle holds only tests. They make random schemas, rows, definitions
// and requests, and compare what Postgres answers to the compiled SQL with a
// naive evaluation in Go that shares no code with the compiler.
//
// Begin with meaning_test.go, which is the definition of a metric written as a
// program, and query_result_test.go, which is that of a query. An expression is a
// typed tree, a term, that is made together with its text and its meaning.
// signature_test.go runs every function on every type, without judging the values.
// tenant_test.go makes the same requests as a tenant.
//
// For a longer run of both tools, or to see one failure again:
//
//	go test ./lib/test/oracle -run Oracle -v -timeout 0 -cases 100000 -seed 7
//	go test ./lib/test/oracle -run QueryOracle -v -cases 1 -seed SEED_OF_THE_FAILURE
package oracle
