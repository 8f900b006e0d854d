package llm_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sb/lib/cli"
	"sb/lib/draft/llm"
	"sb/lib/test/llmtest"
)

type echo struct{ Said string }

func (e echo) Check() error {
	if e.Said == "" {
		return errors.New("nothing was said")
	}
	return nil
}

func say(data string) llmtest.Reply { return llmtest.Reply{Text: `{"said":` + data + `}`} }

func newClient(t *testing.T, config llm.Config) *llm.Client {
	client, err := llm.New(config, cli.Streams{Out: new(bytes.Buffer), Err: new(bytes.Buffer)})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// ask puts n questions, and returns how many were answered.
func ask(ctx context.Context, t *testing.T, config llm.Config, n int) (int, error) {
	var questions []llm.Question
	for i := range n {
		questions = append(questions, llm.Question{About: fmt.Sprint("q", i), Data: fmt.Sprint("q", i), Tokens: 100})
	}
	answers, err := llm.Ask[echo](ctx, newClient(t, config), llm.Task{Schema: `{"type":"object"}`}, questions)
	for i, a := range answers {
		if a != nil && a.Said != questions[i].About {
			t.Errorf("question %d got the answer to %s", i, a.Said)
		}
	}
	return len(slices.DeleteFunc(answers, func(a *echo) bool { return a == nil })), err
}

func TestRequestsOverlapAndAreRetried(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(llm.Defaults.Concurrency)
	var attempts sync.Map
	server := llmtest.New(t, func(data string) llmtest.Reply {
		count, _ := attempts.LoadOrStore(data, new(atomic.Int32))
		n := count.(*atomic.Int32).Add(1)
		if n == 1 {
			arrived.Done()
			arrived.Wait()
		}
		if n <= 3 {
			return llmtest.Reply{Status: []int{429, 529, 500}[n-1]}
		}
		return say(data)
	})
	for range 2 { // the second time, from the cache
		if n, err := ask(t.Context(), t, llm.Defaults, 8); n != 8 || err != nil || len(server.Bodies()) != 32 {
			t.Fatalf("%d answers from %d requests: %v", n, len(server.Bodies()), err)
		}
	}
}

func TestMaxCostIsNeverOvershot(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		greedy, drop := random.Perm(40), random.Int32N(8)
		var calls atomic.Int32
		server := llmtest.New(t, func(data string) llmtest.Reply {
			reply, call := say(data), calls.Add(1)
			reply.Greedy, reply.Drop = greedy[call%40] < 30, call == drop
			return reply
		})
		config := llm.Config{Model: "other", Price: llm.Price{Input: 10, Output: 10}, MaxCost: 0.05 + random.Float64()/2, Concurrency: 1 + random.IntN(16)}
		n, err := ask(t.Context(), t, config, 40)
		input, output := server.Billed()
		spent := float64(input+output) / 1e5
		if spent > config.MaxCost || spent < config.MaxCost-0.1 {
			t.Errorf("seed %d: %d answers for %g of %g", seed, n, spent, config.MaxCost)
		}
		if exit, ok := errors.AsType[*cli.ExitError](err); !ok || exit.Code != 3 || !strings.Contains(err.Error(), "--max-cost") {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func TestALostAnswerCountsAsSpent(t *testing.T) {
	server := llmtest.New(t, func(string) llmtest.Reply { return llmtest.Reply{Greedy: true, Drop: true} })
	config := llm.Config{Model: "other", Price: llm.Price{Input: 10, Output: 10}, MaxCost: 0.06, Concurrency: 1}
	if _, err := ask(t.Context(), t, config, 2); !errors.Is(err, llm.ErrUnfinished) || len(server.Bodies()) != 1 {
		t.Errorf("%d requests: %v", len(server.Bodies()), err)
	}
}

func TestABadAnswerCostsOnlyItsQuestion(t *testing.T) {
	bad := map[string]llmtest.Reply{
		"refused":          {Text: `{"said":"q1"}`, Stop: "refusal"},
		"cut short":        {Text: `{"said":"q1"}`, Stop: "max_tokens"},
		"did not finish":   {Text: `{"said":"q1"}`, Stop: "pause_turn"},
		"not the JSON":     {Text: "Certainly!"},
		"nothing was said": {Text: "null"},
		"400 too long":     {Status: 400, Text: "too long"},
		"--concurrency":    {Status: 429},
	}
	for message, reply := range bad {
		llmtest.New(t, func(data string) llmtest.Reply {
			if data == `"q1"` {
				return reply
			}
			return say(data)
		})
		if n, err := ask(t.Context(), t, llm.Defaults, 20); n != 19 || !errors.Is(err, llm.ErrUnfinished) || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: %d answers, %v", message, n, err)
		}
	}
}

func TestAWrongKeyStopsEarlyAndIsNotShown(t *testing.T) {
	server := llmtest.New(t, say)
	t.Setenv("ANTHROPIC_API_KEY", "wrong-secret")
	_, err := ask(t.Context(), t, llm.Defaults, 200)
	if err == nil || strings.Contains(err.Error(), "wrong-secret") || !strings.Contains(err.Error(), "401") || len(server.Bodies()) > 12 {
		t.Errorf("%d requests: %v", len(server.Bodies()), err)
	}
}

func TestAnswersOutliveAnInterrupt(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	server := llmtest.New(t, func(data string) llmtest.Reply {
		if data == `"q5"` {
			interrupt()
		}
		return say(data)
	})
	config := llm.Defaults
	config.Concurrency = 1
	if n, err := ask(ctx, t, config, 10); n != 5 || !errors.Is(err, llm.ErrUnfinished) {
		t.Fatalf("%d answers: %v", n, err)
	}
	if n, err := ask(t.Context(), t, config, 10); n != 10 || err != nil || len(server.Bodies()) != 11 {
		t.Errorf("%d answers from %d requests: %v", n, len(server.Bodies()), err)
	}
}

func TestConfigIsChecked(t *testing.T) {
	for message, config := range map[string]llm.Config{
		"--price":       {Model: "claude-next", MaxCost: 1, Concurrency: 1},
		"--max-cost":    {Model: llm.Defaults.Model, MaxCost: math.NaN(), Concurrency: 1},
		"--concurrency": {Model: llm.Defaults.Model},
	} {
		if _, err := llm.New(config, cli.Streams{}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%+v: %v", config, err)
		}
	}
	for _, price := range []string{"", "3", "0/0", "-1/2", "NaN/1", "1/Inf", "$1/$2"} {
		if new(llm.Price).Set(price) == nil {
			t.Errorf("%q was taken for a price", price)
		}
	}
}
