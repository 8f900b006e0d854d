package store

import (
	"errors"

	"sb/lib/model"
	"sb/lib/model/defs"
)

// followsFromUnparsed reports whether a fault may go once those definitions of the set
// that did not parse are mended.
func followsFromUnparsed(set *defs.Set, f model.Fault) bool {
	if needed, ok := errors.AsType[model.Fault](f.Cause); ok {
		return followsFromUnparsed(set, needed)
	}
	if owner, ok := errors.AsType[*model.UnknownOwnerError](f.Cause); ok {
		mayBeJoin := f.Key != "entity" && f.Key != "source_entity" && f.Key != "target_entity"
		return set.MayLack(defs.Entity, owner.Name) || mayBeJoin && set.MayLack(defs.Join, owner.Name)
	}
	if metric, ok := errors.AsType[*model.UnknownMetricError](f.Cause); ok {
		return set.MayLack(defs.Metric, metric.Name)
	}
	if column, ok := errors.AsType[*model.UnknownColumnError](f.Cause); ok { // in a computed column, a bare name may be a metric
		return f.Kind == string(defs.Entity) && set.MayLack(defs.Metric, column.Name)
	}
	_, isRoute := errors.AsType[*model.RouteError](f.Cause)
	return isRoute && (set.MayLack(defs.Entity, "") || set.MayLack(defs.Join, ""))
}

// mayLackModel reports whether any definition that a call could need did not parse.
func mayLackModel(set *defs.Set) bool {
	return set.MayLack(defs.Entity, "") || set.MayLack(defs.Join, "") || set.MayLack(defs.Metric, "") || set.MayLack(defs.Calendar, "")
}
