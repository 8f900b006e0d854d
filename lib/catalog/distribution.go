package catalog

// A Distribution says where Citus keeps a table's rows. They are never in the table that bears the
// name, so the coordinator's own sizes and snapshots tell nothing of them.
type Distribution struct {
	Kind DistributionKind `json:"kind"`
	// Column chooses the shard of each row of a [Sharded] table.
	Column string `json:"column,omitempty"`
	// Group is Citus's colocation id. In the tables of one group, rows that agree on their
	// Column are on one node. It is 0 for a table that is in no group.
	Group  int `json:"group,omitempty"`
	Shards int `json:"shards,omitempty"`
}

// DistributionKind tells apart the ways in which Citus holds rows.
type DistributionKind string

// The kinds of distribution.
const (
	Sharded     DistributionKind = "sharded"
	SingleShard DistributionKind = "single_shard" // on one node, as with a distributed schema
	Reference   DistributionKind = "reference"    // a copy on each node
	Coordinator DistributionKind = "coordinator"  // one shard, on the coordinator
	// Derived is that of a view which reads any of the others, at any depth. A materialized
	// view has rows of its own, and no distribution.
	Derived DistributionKind = "derived"
)

// Is reports whether there is a distribution, and it is of that kind.
func (d *Distribution) Is(kind DistributionKind) bool { return d != nil && d.Kind == kind }

// IsLike reports whether two distributions, either of which may be nil, allow the same joins.
func (d *Distribution) IsLike(other *Distribution) bool {
	if d == nil || other == nil {
		return d == other
	}
	return d.Kind == other.Kind && d.Column == other.Column && d.Group == other.Group
}
