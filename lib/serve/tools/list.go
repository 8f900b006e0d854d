package tools

import (
	"fmt"

	"sb/lib/model/semantic"
	"sb/lib/serve/envelope"
)

// A summary is an item of a list of definitions.
type summary interface{ method() semantic.Inference }

func (t trust) method() semantic.Inference { return t.Inference }

// list answers with one page of definitions, trusted as far as its weakest.
func list[T summary](what string, total, offset int, item func(i int) T, hints ...string) (envelope.Envelope, error) {
	var methods []semantic.Inference
	p, err := paginate(total, offset, 0, func(i int) T {
		s := item(i)
		methods = append(methods, s.method())
		return s
	})
	if len(p.items) == 0 {
		return empty(p.items, fmt.Sprintf("There are only %d %s.", total, what), hints...), err
	}
	env := success(p.items, hints...)
	env.Trust(methods[:len(p.items)]...)
	if p.mark(&env, what).Truncated {
		env.Hints = append(env.Hints, "find_relevant_entities")
	}
	return env, nil
}
