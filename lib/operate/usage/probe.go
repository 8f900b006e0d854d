package usage

import (
	"bytes"
	"regexp"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// A prober tells what an expression means, by the SQL of a small call of it. Two expressions with
// the same SQL are one, however they were written. The SQL is "" for one that may not be declared.
type prober struct {
	*query.Compiler
	known map[string]string
}

func newProber(c *query.Compiler) *prober { return &prober{c, map[string]string{}} }

// maskedValue matches what the log has in place of a value: its own mark, or the name of a shape such as [email].
var maskedValue = regexp.MustCompile(regexp.QuoteMeta(request.Masked) + `|\[[a-z_]+\]`)

// sql also returns "" for a call with a value that was masked, or that would be now. The probe has no
// role, so no suggestion gives all agents what only some were granted.
func (p *prober) sql(q request.Query) string {
	arguments := envelope.Marshal(q)
	sql, known := p.known[string(arguments)]
	if !known && !maskedValue.Match(arguments) && bytes.Equal(arguments, envelope.Marshal(p.Mask(q))) {
		sql = p.compile(q)
		p.known[string(arguments)] = sql
	}
	return sql
}

// typedNumber matches a number with a cast. That of an agent has one in the SQL, and that of a definition mostly does not.
var typedNumber = regexp.MustCompile(`'?(-?\d[\d.eE]*)'?::"?(?:bigint|integer|int4|numeric|float8)"?`)

// compile returns the SQL of any call, or "".
func (p *prober) compile(call request.Call) string {
	compiled, err := p.Compile(call)
	if err != nil {
		return ""
	}
	return typedNumber.ReplaceAllString(compiled.SQL(), "$1")
}

// figure returns the SQL of an aggregate or a formula, under a condition and by a time column that may be empty.
func (p *prober) figure(formula, where, timeColumn string) string {
	q := request.Query{Stage: request.Stage{Select: []string{formula + " as probe"}, Where: where}}
	if sql := p.sql(q); sql != "" {
		return sql
	}
	q.TimeGrain, q.TimeDimension = string(semantic.Month), timeColumn // which a window such as prior needs
	return p.sql(q)
}

// value returns the SQL of an expression that has a value for each row of an entity.
func (p *prober) value(entity, expression string) string {
	const name = "sb_probe"
	ref := catalog.Spell(entity) + "." + name
	return p.sql(request.Query{From: entity, Let: []string{ref + " = " + expression}, Stage: request.Stage{Select: []string{ref}}})
}
