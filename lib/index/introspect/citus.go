package introspect

import (
	"context"
	"slices"

	"sb/lib/catalog"
)

// readDistributions learns which tables Citus holds, if the database has Citus.
func (r *reader) readDistributions(ctx context.Context) error {
	if r.catalog.Source.Citus == "" {
		return nil
	}
	return r.runCatalog(ctx, []job{catalogJob("distributions", r.addDistributions)})
}

func (r *reader) addDistributions(rows []row) {
	for _, values := range rows {
		if rel := r.byOID[str(values[0])]; rel != nil {
			rel.Distribution = &catalog.Distribution{Kind: catalog.DistributionKind(str(values[1]))}
			scan(values[2:], &rel.Distribution.Column, &rel.Distribution.Group, &rel.shards)
		}
	}
	isDistributed := func(rel *relation) bool { return rel.Distribution != nil }
	for again := true; again; {
		again = false
		for _, rel := range r.relations {
			if rel.Type == catalog.View && !isDistributed(rel) && slices.ContainsFunc(slices.Concat(rel.reads, rel.callsRead), isDistributed) {
				rel.Distribution, again = &catalog.Distribution{Kind: catalog.Derived}, true
			}
		}
	}
}
