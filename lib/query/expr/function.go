package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Function is a function or an operator. The SQL calls no others than those in
// functions.go.
type Function struct {
	// Usage gives its name and what it takes: "round(number, [integer])". An argument is
	// checked and cast if it is called by one of the names in [parameters]. Those in
	// brackets may be left out, and one before … may be repeated.
	Usage string
	// Name is its name in the syntax tree. It is also its name in SQL, unless the
	// printer has a form for it.
	Name string
	Kind Kind
	// Tells is what its result gives away of its arguments, for the policy.
	Tells Telling
	// Strict is set if it is NULL when an argument is.
	Strict bool
	// IgnoresRepeats is set on an aggregate if it does not matter how often a row occurs.
	IgnoresRepeats bool
	// Keeps is how much of what is said of its arguments holds for its result.
	Keeps Keeping

	// signature checks the arguments further, casts those that need it in place, and
	// returns the type of the result.
	signature func(args []Expr) (Type, error)
	// expand is set in its place on a function that is shorthand for others.
	expand func(c Clock, args []Expr) (Expr, error)

	parameters  []string
	least, most int
}

// Kind says how many rows a function reads.
type Kind int

// The kinds of function.
const (
	Scalar     Kind = iota // one
	Aggregate              // a group, or a window
	GroupOnly              // a group
	WindowOnly             // a window
)

// IsAggregate reports whether the function can fold a group of rows into one value.
func (f *Function) IsAggregate() bool { return f.Kind == Aggregate || f.Kind == GroupOnly }

// Telling is what the result of a function gives away of its arguments.
type Telling int

// The kinds of telling.
const (
	TellsValue      Telling = iota // as much as the result itself shows
	TellsCount                     // how many are not NULL, or are distinct
	TellsSum                       // their sum or their average
	TellsOne                       // the value of one row
	TellsPresence                  // whether it is NULL
	TellsEquality                  // whether it is one given value
	TellsMembership                // whether it is among some values, or is not
	TellsOrder                     // where it lies in a range, or what part of it is
	TellsTruth                     // whether a condition holds
)

var byName = map[string]*Function{}

// internal completes a function that only the compiler calls.
func internal(f Function) *Function {
	name, list, _ := strings.Cut(strings.TrimSuffix(f.Usage, ")"), "(")
	f.Name = name
	for p := range strings.SplitSeq(list, ", ") {
		if p == "" {
			continue
		}
		f.parameters, f.most = append(f.parameters, strings.Trim(p, "[]…")), f.most+1
		if !strings.HasPrefix(p, "[") {
			f.least++
		}
	}
	if strings.Contains(list, "…") {
		f.most = MaxTerms
	}
	return &f
}

// named completes a function that a syntax tree can name.
func named(f Function, aliases ...string) *Function {
	complete := internal(f)
	for _, name := range append(aliases, complete.Name) {
		byName[name] = complete
	}
	return complete
}

// Names returns all that a syntax tree can call by a name, and not by a sign.
func Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(byName)), func(name string) bool {
		return strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_0123456789") != ""
	})
}

// prepare counts the arguments, and returns them as the parameters need them.
func (f *Function) prepare(args []Expr) ([]Expr, error) {
	if len(args) < f.least || len(args) > f.most {
		return nil, fmt.Errorf("write %s", f.Usage)
	}
	args = slices.Clone(args)
	for i, arg := range args {
		parameter := f.parameters[min(i, len(f.parameters)-1)]
		if accept := parameters[parameter]; accept != nil {
			var err error
			if args[i], err = accept(arg); err != nil {
				return nil, fmt.Errorf("%s: %w", f.Usage, err)
			}
		}
	}
	return args, nil
}

// Call applies the function, or says why it does not take those arguments. Its
// error never repeats a value, which may be personal.
func (f *Function) Call(args ...Expr) (*Call, error) {
	args, err := f.prepare(args)
	if err != nil {
		return nil, err
	}
	t, err := f.signature(args)
	if err != nil {
		return nil, err
	}
	return newCall(f, shareCollation(t, args), args...), nil
}

// Of is like [Function.Call], for arguments that are known to fit.
func (f *Function) Of(args ...Expr) *Call {
	call, err := f.Call(args...)
	if err != nil {
		panic(fmt.Errorf("%s: %w", f.Name, err))
	}
	return call
}
