package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"

	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/query"
	"sb/lib/serve/args"
	"sb/lib/serve/envelope"
)

// run compiles each request on stdin.
func run(c *query.Compiler, std cli.Streams, sqlOnly bool) error {
	in := &io.LimitedReader{R: text.NewReader(std.In)}
	values := json.NewDecoder(in)
	var finding error
	for n := 1; ; {
		var raw json.RawMessage
		in.N = 2 * args.MaxBytes
		switch err := values.Decode(&raw); {
		case err != nil && in.N == 0:
			return fmt.Errorf("request %d is over the limit of %d KiB", n, args.MaxBytes>>10)
		case errors.Is(err, io.EOF) && n == 1:
			return errors.New(`there is no request on stdin` + "\n" + `try: echo '{"name":"METRIC"}' | sb-compile`)
		case errors.Is(err, io.EOF):
			return finding
		case err != nil:
			return fmt.Errorf("request %d is not JSON: %w", n, err)
		}
		for _, request := range gjson.ParseBytes(raw).Array() { // of an object, that one
			plan, refusal := c.CompileJSON([]byte(request.Raw))
			if refusal != nil {
				finding = cli.ErrFound
			}
			if err := report(std, n, plan, refusal, sqlOnly); err != nil {
				return err
			}
			n++
		}
	}
}

func report(std cli.Streams, n int, plan *query.Compiled, refusal error, sqlOnly bool) (err error) {
	switch {
	case refusal != nil && sqlOnly:
		std.Notef("request %d: %v", n, refusal)
	case refusal != nil:
		_, err = fmt.Fprintf(std.Out, "%s\n", envelope.FromError(refusal).JSON())
	case sqlOnly:
		_, err = fmt.Fprintln(std.Out, plan.SQL())
	default:
		_, err = fmt.Fprintf(std.Out, "%s\n", plan.Explain().JSON())
	}
	return err
}
