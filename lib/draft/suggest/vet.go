package suggest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// Vet returns those of the proposed definitions that can be applied beside the
// existing ones and then work, sorted, and says why it dropped the others. It
// drops a name that is taken, whatever does not fit the catalog, whatever the
// guard would always refuse, whatever would break an existing definition or change
// what it means, and all that depends on those. The guard and existing may be nil.
func Vet(cat *catalog.Catalog, guard *policy.Guard, existing, proposed *semantic.Definitions) (*semantic.Definitions, []Skip) {
	existing = cmp.Or(existing, new(semantic.Definitions))
	return vet(cat, orDefault(guard, cat), existing, existing, proposed)
}

func orDefault(guard *policy.Guard, cat *catalog.Catalog) *policy.Guard {
	if guard == nil {
		return policy.NewGuard(cat, policy.Rules{})
	}
	return guard
}

// vet also takes all that is in force, which may include earlier versions of the proposals.
func vet(cat *catalog.Catalog, guard *policy.Guard, existing, inForce, proposed *semantic.Definitions) (*semantic.Definitions, []Skip) {
	v := vetter{guard: guard, existing: existing}
	v.admit(proposed)
	before := model.New(cat, inForce)
	// A later check assumes that the earlier ones pass, and each drop can
	// strand other definitions.
	for {
		m := model.New(cat, merge(v.existing, v.kept))
		if !v.drop(v.catalogFaults(m)) && !v.drop(reroutingJoins(before, m)) && !v.drop(v.breakingMetric(m)) && !v.drop(v.refusals(m)) {
			defs.Sort(v.kept)
			return v.kept, v.skipped
		}
	}
}

type vetter struct {
	guard          *policy.Guard
	existing, kept *semantic.Definitions
	skipped        []Skip
}

// reasons says what is wrong with each definition that has a fault.
type reasons map[defs.ID]string

func (r reasons) add(kind defs.Kind, name, why string) {
	id := defs.ID{Kind: kind, Name: name}
	r[id] = cmp.Or(r[id], why)
}

// drop removes the proposals that are at fault, and reports whether any was.
func (v *vetter) drop(faults reasons) bool {
	n := len(v.skipped)
	v.kept = keep(v.kept, func(id defs.ID, _ semantic.Header) bool { return v.passes(id, faults[id]) })
	return len(v.skipped) > n
}

func (v *vetter) passes(id defs.ID, fault string) bool {
	if fault != "" {
		v.skipped = append(v.skipped, Skip{id.String(), fault})
	}
	return fault == ""
}

// admit keeps the proposals that could be written as files and read back.
func (v *vetter) admit(proposed *semantic.Definitions) {
	taken := map[defs.ID]bool{}
	fold := func(id defs.ID) defs.ID { return defs.ID{Kind: id.Kind, Name: strings.ToLower(id.Name)} }
	for id := range headers(v.existing) {
		taken[fold(id)] = true
	}
	v.kept = keep(proposed, func(id defs.ID, h semantic.Header) bool {
		switch {
		case !defs.ValidName(h.Name):
			return v.passes(id, fmt.Sprintf("a name is letters, digits and _, and at most %d bytes", defs.MaxNameBytes))
		case utf8.RuneCountInString(h.Description) > defs.MaxDescription:
			return v.passes(id, fmt.Sprintf("its description is over the limit of %d characters", defs.MaxDescription))
		case taken[fold(id)]:
			return v.passes(id, "that name is taken")
		}
		taken[fold(id)] = true
		return true
	})
	v.drop(malformed(v.kept))
}

// malformed finds what the YAML grammar would refuse, and the model takes on trust.
func malformed(d *semantic.Definitions) reasons {
	faults := reasons{}
	badFilter := func(f semantic.Filter) bool {
		return !slices.Contains(semantic.Ops, f.Op) || f.Op.TakesNone() != (len(f.Values) == 0) || !f.Op.TakesList() && len(f.Values) > 1
	}
	const filterFault = "a filter has an unknown op, or the wrong number of values"
	for _, e := range d.Entities {
		if len(e.Identity) == 0 {
			faults.add(defs.Entity, e.Name, "it has no identity")
		} else if slices.ContainsFunc(e.Filters, badFilter) {
			faults.add(defs.Entity, e.Name, filterFault)
		}
	}
	for _, j := range d.Joins {
		if len(j.On) == 0 {
			faults.add(defs.Join, j.Name, "it has no key columns")
		}
	}
	for _, m := range d.Metrics {
		switch {
		case m.Formula != "":
		case !slices.Contains(semantic.Aggs, m.Measure.Agg):
			faults.add(defs.Metric, m.Name, fmt.Sprintf("there is no aggregate %.40q", m.Measure.Agg))
		case m.Measure.Percentile < 0 || m.Measure.Percentile > 1:
			faults.add(defs.Metric, m.Name, "a percentile is from 0 to 1")
		case slices.ContainsFunc(m.Filters, badFilter):
			faults.add(defs.Metric, m.Name, filterFault)
		}
	}
	return faults
}

// catalogFaults finds what does not fit the catalog, and joins that the guard forbids.
func (v *vetter) catalogFaults(m *model.Model) reasons {
	faults := reasons{}
	for _, f := range faultsOf(m) {
		faults.add(defs.Kind(f.Kind), f.Name, f.Message)
	}
	for _, j := range m.Joins.All {
		if j.Broken() != nil {
			continue
		}
		for _, k := range j.Forward.Keys {
			if blocked := v.guard.Blocked(k.From) | v.guard.Blocked(k.To); blocked != 0 {
				faults.add(defs.Join, j.Name, fmt.Sprintf("its key %s is blocked (%s)", catalog.Spell(k.From.Name), blocked))
			}
		}
	}
	return faults
}

func faultsOf(m *model.Model) (faults []model.Fault) {
	for _, h := range m.Definitions() {
		faults = append(faults, h.Faults...)
	}
	return faults
}

// breakingMetric finds the first proposed metric that gives an existing definition a fault. One
// that splits a column does so to a computed column that adds it up.
func (v *vetter) breakingMetric(m *model.Model) reasons {
	metrics := v.kept.Metrics
	faultsWith := func(n int) []model.Fault {
		first := &semantic.Definitions{Entities: v.kept.Entities, Joins: v.kept.Joins, Metrics: metrics[:n]}
		return faultsOf(model.New(m.Catalog, merge(v.existing, first)))
	}
	without := sync.OnceValue(func() []model.Fault { return faultsWith(0) })
	for _, f := range faultsOf(m) {
		isSame := func(g model.Fault) bool { return g.Location == f.Location }
		if !slices.ContainsFunc(without(), isSame) {
			i := sort.Search(len(metrics)-1, func(i int) bool { return slices.ContainsFunc(faultsWith(i+1), isSame) })
			return reasons{{Kind: defs.Metric, Name: metrics[i].Name}: "it would break the " + f.Error()}
		}
	}
	return nil
}

// reroutingJoins finds the joins that give an existing definition another way to a column
// that it names.
func reroutingJoins(before, after *model.Model) reasons {
	faults := reasons{}
	for _, h := range before.Definitions() {
		for _, old := range h.Reads.Chosen {
			for _, path := range routes(after, old) {
				for _, name := range path.Joins() {
					if !slices.Contains(old.Joins(), name) && before.Joins.Get(name) == nil {
						faults.add(defs.Join, name, fmt.Sprintf("it would change how %s %s reaches %s", h.ID.Kind, h.ID.Name, old[len(old)-1].To.Name))
					}
				}
			}
		}
	}
	return faults
}

// routes returns the path that a model takes between the ends of another's, or those that tie.
func routes(m *model.Model, old model.Path) []model.Path {
	from, to := m.Entities.Get(old[0].From.Name), m.Entities.Get(old[len(old)-1].To.Name)
	if from == nil || to == nil {
		return nil
	}
	_, path, err := m.Router(from, nil, nil).Route(model.Target{Ends: []model.End{{Entity: to}}})
	if tie, ok := errors.AsType[*model.RouteError](err); ok {
		return tie.Choices
	}
	return []model.Path{path}
}

// refusals finds the proposed metrics that get_metric would not answer.
func (v *vetter) refusals(m *model.Model) reasons {
	faults := reasons{}
	c := query.Compiler{Model: m, Guard: v.guard}
	for _, mt := range v.kept.Metrics {
		_, err := c.Compile(request.GetMetric{Name: mt.Name})
		for _, grain := range semantic.Grains {
			if err != nil && mt.Formula != "" { // one that compares periods needs a grain that suits it
				_, err = c.Compile(request.GetMetric{Name: mt.Name, Options: request.Options{TimeGrain: string(grain), TimeZone: "UTC"}})
			}
		}
		if refusal, ok := errors.AsType[*envelope.Error](err); ok {
			faults.add(defs.Metric, mt.Name, refusal.Message)
		}
	}
	return faults
}
