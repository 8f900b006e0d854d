package defs

import "sb/lib/model/semantic"

func readJoin(o object) *semantic.Join {
	j := &semantic.Join{
		Header: readHeader(o),
		Source: readName(o.need("source_entity")),
		Target: readName(o.need("target_entity")),
		Cardinality: oneOf(o.get("cardinality"),
			semantic.OneToOne, semantic.OneToMany, semantic.ManyToOne, semantic.ManyToMany),
		Default: isTrue(readBool(o.get("default"))),
		Where:   readExpression(o.get("where")),
		Reverse: readName(o.get("reverse")),
	}
	for _, item := range o.need("on").nonEmptyItems() {
		key := item.object("source", "target")
		j.On = append(j.On, semantic.JoinKey{Source: readColumn(key.need("source")), Target: readColumn(key.need("target"))})
	}
	return j
}
