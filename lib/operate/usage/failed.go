package usage

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/model/defs"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// This file finds what agents keep failing at. What a failed call meant is read from its retry: the
// next call of the same caller that was answered.

const (
	maxRetryDelay = 2 * time.Minute
	// minProposals is how many failures must lead to a change. One retry may be a new question.
	minProposals = 2
)

// runtimeKinds are the errors that compiling a call again cannot show to be over.
var runtimeKinds = []envelope.Kind{envelope.QueryTimeout, envelope.QueryTooCostly, envelope.PermissionDenied}

// A failure is a call that failed, and would fail in the same way now.
type failure struct {
	loggedCall
	message string
	retry   *loggedCall
}

// mendFailures accepts the changes under which failed calls compile, and returns the failures that are left.
func (s *suggester) mendFailures(calls []loggedCall) (left []Finding) {
	failures := s.findFailures(calls)
	for _, c := range s.proposals(failures) {
		after := s.with(c)
		isMended := memoize(after.mends)
		for _, f := range failures {
			if isMended(f.loggedCall) {
				c.add(f.Row)
			}
		}
		isDefined := c.id.Kind == defs.Metric && s.then.Model.Metrics.Get(c.name) != nil
		if c.Calls >= s.MinCalls && !isDefined && s.ctx.Err() == nil && !s.breaksCalls(c) {
			s.accept(c)
			failures = slices.DeleteFunc(failures, func(f failure) bool { return isMended(f.loggedCall) })
		}
	}
	groups := largestFirst(groupBy(failures, func(f failure) string { return f.message }), s.MinCalls)
	for _, same := range groups[:min(len(groups), maxChanges)] {
		left = append(left, Finding{same[0].message, Tally{len(same), same[0].ID}})
	}
	return left
}

// memoize has a function of a call run once for each that differs.
func memoize[T any](f func(loggedCall) T) func(loggedCall) T {
	known := map[[2]string]T{}
	return func(l loggedCall) T {
		key := [2]string{string(l.Arguments), l.Role.Value}
		if _, ok := known[key]; !ok {
			known[key] = f(l)
		}
		return known[key]
	}
}

// mends reports whether a failed call compiles. A mask is no value of most types, so a call that has
// one is mended once that is all that is wrong.
func (p *prober) mends(l loggedCall) bool {
	fault := l.fault(p.Compiler)
	return fault == nil || fault.Kind == envelope.InvalidArgument && l.ErrorKind.Value != fault.Kind && maskedValue.MatchString(string(l.Arguments))
}

func (s *suggester) findFailures(calls []loggedCall) (failures []failure) {
	faultOf := memoize(func(l loggedCall) *request.Error { return l.fault(s.now.Compiler) })
	nextAnswered := map[[2]string]*loggedCall{}
	for i, l := range calls {
		caller, kind := [2]string{l.Person.Value, l.Caller.Value}, l.ErrorKind.Value
		switch {
		case l.wasAnswered():
			nextAnswered[caller] = &calls[i]
		case slices.Contains(runtimeKinds, kind):
			failures = append(failures, failure{loggedCall: l, message: fmt.Sprintf("%s: %s", kind, strings.Join(l.outline().Select, ", "))})
		case l.Status == envelope.Failed && faultOf(l) != nil && faultOf(l).Kind == kind:
			f := failure{loggedCall: l, message: faultOf(l).Error()}
			if retry := nextAnswered[caller]; retry != nil && retry.Time().Sub(l.Time()) <= maxRetryDelay {
				f.retry = retry
			}
			failures = append(failures, f)
		}
	}
	return failures
}
