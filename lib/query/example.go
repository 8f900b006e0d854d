package query

import (
	"bytes"
	"errors"
	"regexp"

	"github.com/tidwall/gjson"

	"sb/lib/index/shape"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// jsonKey finds the keys of a call, such as order_by, whose words are ours and name no entity.
var jsonKey = regexp.MustCompile(`"\w+"\s*:`)

// ExampleFault returns why an example's call would not compile even if the policy allowed it, or nil.
func (c *Compiler) ExampleFault(e semantic.Example) error {
	call, err := request.ParseEither(e.Call)
	if err != nil {
		return err
	}
	open := *c
	open.Guard = c.Guard.ForPerson()
	open.Guard.DeclaredOnly = false
	fault := open.Fault(call)
	if fault == nil || fault.Kind == envelope.PIIBlocked {
		return nil
	}
	return errors.New(fault.Message)
}

// ExampleNeeds returns the definitions that an example's call rests on, or none if it does not bind.
func (c *Compiler) ExampleNeeds(e semantic.Example) []model.ID {
	call, err := request.ParseEither(e.Call)
	if err != nil {
		return nil
	}
	bound, err := c.binder().Bind(call)
	if err != nil {
		return nil
	}
	return bound.Reads.Definitions()
}

// OfferExample returns the name of the entity that an example is about, if an agent may be shown
// its question and its call. Otherwise the error says why not.
func (c *Compiler) OfferExample(e semantic.Example) (anchor string, err error) {
	call, err := request.ParseEither(e.Call)
	if err != nil {
		return "", err
	}
	compiled, err := c.check(call)
	switch fault, refused := errors.AsType[*request.Error](err); {
	case refused:
		return "", errors.New(fault.Message)
	case !bytes.Equal(envelope.Marshal(c.Mask(call)), envelope.Marshal(call)):
		return "", errors.New("its call has a value beside a guarded column")
	case c.Model.NamesHidden(e.Question + " " + jsonKey.ReplaceAllString(string(e.Call), "")):
		return "", errors.New("it names what the role may not reach")
	case shape.Scrub(e.Question) != e.Question || hasPersonalShape(gjson.ParseBytes(e.Call)):
		return "", errors.New("it has a text that looks like personal data")
	}
	return compiled.Anchor(), nil
}

func hasPersonalShape(v gjson.Result) bool {
	if v.Type != gjson.JSON {
		return shape.Scrub(v.String()) != v.String()
	}
	for _, item := range v.ForEach {
		if hasPersonalShape(item) {
			return true
		}
	}
	return false
}
