package expr

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"sb/lib/cli/text"
)

// An UnknownFunctionError reports a call of a function that is not in the table.
type UnknownFunctionError struct {
	Name string
	// Near lists the names that it may be a slip for. Instead is set in its place if it is a
	// function of another dialect, and says how the same is written here.
	Near    []string
	Instead string
}

func (e *UnknownFunctionError) Error() string {
	message := fmt.Sprintf("there is no function %q among those of Postgres that can be used", text.Clip(e.Name, 40))
	if e.Instead != "" {
		return message + ". Write " + e.Instead
	}
	if len(e.Near) > 0 {
		message += " (did you mean " + strings.Join(e.Near, " or ") + "?)"
	}
	return message
}

//go:embed dialects.txt
var dialects string

func unknownFunction(name string) error {
	for line := range strings.Lines(dialects) {
		if names, instead, ok := strings.Cut(line, ": "); ok && !strings.HasPrefix(line, "#") && slices.Contains(strings.Fields(names), name) {
			return &UnknownFunctionError{Name: name, Instead: strings.ReplaceAll(strings.TrimSpace(instead), "NAME", name)}
		}
	}
	return &UnknownFunctionError{Name: name, Near: text.Nearest(name, Names(), 2)}
}
