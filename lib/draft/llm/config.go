package llm

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Config says which model to ask, and what may be spent.
type Config struct {
	Model string
	// Price is zero for the model's list price.
	Price Price
	// MaxCost is in US dollars, for the life of a [Client].
	MaxCost     float64
	Concurrency int
	// DryRun prints the requests and sends none.
	DryRun bool
}

// Defaults is the Config of a command line with no flags.
var Defaults = Config{Model: "claude-haiku-5-5", MaxCost: 2, Concurrency: 8}

// Flags declares the flags of a command that asks a model.
func Flags(fs *flag.FlagSet) *Config {
	c := Defaults
	fs.StringVar(&c.Model, "model", c.Model, "the Claude `model` to ask")
	fs.Var(&c.Price, "price", "the model's price as `IN/OUT`, in dollars for a million tokens, if sb does not know it")
	fs.Float64Var(&c.MaxCost, "max-cost", c.MaxCost, "spend at most this many `dollars`, then exit 3")
	fs.IntVar(&c.Concurrency, "concurrency", c.Concurrency, "send at most this `many` requests at once")
	fs.BoolVar(&c.DryRun, "dry-run", false, "print each request and the estimated cost, and send nothing")
	return &c
}

// complete checks the config and fills in the price.
func (c *Config) complete() error {
	if c.Price == (Price{}) {
		c.Price = models[c.Model].price
	}
	switch {
	case c.Price == Price{}:
		return fmt.Errorf("the price of model %q is not known, and --max-cost needs it\nstate it with --price IN/OUT, in dollars for a million tokens, or use one of %s",
			c.Model, strings.Join(slices.Sorted(maps.Keys(models)), ", "))
	case !isAmount(c.MaxCost):
		return errors.New("--max-cost takes a number of dollars, 0 or more")
	case c.Concurrency < 1:
		return errors.New("--concurrency takes a number, 1 or more")
	}
	return nil
}

func isAmount(x float64) bool { return x >= 0 && !math.IsInf(x, 1) }

// models holds Anthropic's list prices for prompts of up to 100,000 tokens,
// which no request here reaches.
var models = map[string]struct {
	price Price
	// thinks is set where the model reasons at length unless told otherwise.
	thinks bool
}{
	"claude-haiku-5-5":  {Price{0.10, 0.50}, true},
	"claude-sonnet-5-5": {Price{2, 10}, true},
	"claude-sonnet-5-6": {Price{2, 10}, true},
	"claude-opus-5-5":   {Price{4, 20}, true},
	"claude-opus-5-6":   {Price{4, 20}, true},
	"claude-haiku-4-5":  {Price{1, 5}, false},
	"claude-sonnet-4-6": {Price{3, 15}, false},
}

// A Price is in US dollars for a million tokens. It is a [flag.Value].
type Price struct{ Input, Output float64 }

func (p *Price) String() string {
	if *p == (Price{}) {
		return ""
	}
	return fmt.Sprintf("%g/%g", p.Input, p.Output)
}

// Set reads IN/OUT.
func (p *Price) Set(s string) error {
	in, out, _ := strings.Cut(s, "/")
	p.Input, _ = strconv.ParseFloat(in, 64) // 0 if it is no number
	p.Output, _ = strconv.ParseFloat(out, 64)
	if !isAmount(p.Input) || !isAmount(p.Output) || p.Input == 0 || p.Output == 0 {
		return errors.New("give two prices above zero, as in 3/15")
	}
	return nil
}

func (p *Price) of(input, output int64) float64 {
	return (float64(input)*p.Input + float64(output)*p.Output) / 1e6
}

// dollars keeps the digits of a sum that is less than a cent.
func dollars(x float64) string {
	if x > 0 && x < 0.1 {
		return fmt.Sprintf("$%.4f", x)
	}
	return fmt.Sprintf("$%.2f", x)
}
