// Package reach tests how much the query tool can answer. It puts questions that others
// wrote, each in one call, and compares the rows with those of the question's own SQL.
package reach
