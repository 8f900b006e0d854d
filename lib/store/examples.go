package store

import (
	"fmt"

	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/query"
)

// BrokenExamples returns a fault for each example whose call does not compile.
func (s *Snapshot) BrokenExamples() []model.Fault {
	if s.Definitions.Examples == nil {
		return nil
	}
	return exampleFaults(s.compiler())
}

func exampleFaults(c *query.Compiler) (faults []model.Fault) {
	for _, list := range c.Model.Def.Examples {
		for i, e := range list.Items {
			if err := c.ExampleFault(e); err != nil {
				at := model.Location{Kind: string(defs.Examples), Name: list.Name, Key: fmt.Sprintf("examples.%d.call", i)}
				faults = append(faults, model.Fault{Location: at, Message: err.Error(), Cause: err})
			}
		}
	}
	return faults
}

// withheldExamples tells of each example that is sound, and that search keeps from agents. That is
// no fault, so that no example can stand in the way of a stricter policy.
func withheldExamples(c *query.Compiler) (notes []string) {
	for _, list := range c.Model.Def.Examples {
		for i, e := range list.Items {
			if _, err := c.OfferExample(e); err != nil && c.ExampleFault(e) == nil {
				notes = append(notes, fmt.Sprintf("example %d of %s is not offered to agents: %s", i+1, list.Name, text.Clip(err.Error(), 400)))
			}
		}
	}
	return notes
}
