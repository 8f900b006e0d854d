// Package oracle holds only tests. They make random schemas, rows, definitions
// and requests, and compare what Postgres answers to the compiled SQL with a
// naive evaluation in Go that shares no code with the compiler.
//
// Begin with meaning_test.go, which is the definition of a metric written as a
// program. For a longer run, or to see one failure again:
//
//	go test ./lib/test/oracle -run Oracle -v -timeout 0 -cases 100000 -seed 7
//	go test ./lib/test/oracle -run Oracle -v -cases 1 -seed SEED_OF_THE_FAILURE
package oracle
