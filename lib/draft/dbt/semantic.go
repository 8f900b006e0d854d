package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
)

// A semanticModel gives dbt's names to the keys, dimensions and measures of a node.
type semanticModel struct {
	json gjson.Result
	name string
	// node is nil if the model cannot be used, and absent then says why.
	node   *node
	absent error
	// primary is the name of its primary entity.
	primary    string
	entities   map[string]entity
	dimensions map[string]gjson.Result
}

// An entity, to dbt, is a key that semantic models share by its name.
type entity struct {
	column string
	unique bool
	// targets are the other models in which it is unique.
	targets []*semanticModel
}

// expr returns the SQL of an entity, dimension or measure.
func expr(element gjson.Result) string {
	return cmp.Or(element.Get("expr").String(), element.Get("name").Str)
}

func (im *importer) readSemanticModels(list []gjson.Result) {
	var usable []*semanticModel
	owners := map[string][]*semanticModel{}
	for _, j := range list {
		s := im.newSemanticModel(j)
		im.semanticModels[s.name] = s
		if s.node == nil {
			im.skip("semantic model "+s.name, s.absent)
			continue
		}
		usable = append(usable, s)
		for name, e := range s.entities {
			if e.unique {
				owners[name] = append(owners[name], s)
			}
		}
	}
	var links []link
	for _, s := range usable {
		for _, name := range slices.Sorted(maps.Keys(s.entities)) {
			e := s.entities[name]
			for _, target := range owners[name] {
				if target != s {
					e.targets, links = append(e.targets, target), append(links, s.link(name, target))
				}
			}
			s.entities[name] = e
		}
	}
	im.links = append(links, im.links...) // these come first, having better names
}

func (s *semanticModel) link(name string, target *semanticModel) link {
	return link{
		from: s.node, fromColumns: []string{s.entities[name].column}, to: target.node, toKey: []string{target.entities[name].column},
		role: name, basis: "the entity " + name + " of two semantic models",
	}
}

func (im *importer) newSemanticModel(j gjson.Result) *semanticModel {
	s := &semanticModel{
		json: j, name: j.Get("name").Str, primary: j.Get("primary_entity").Str,
		entities: map[string]entity{}, dimensions: map[string]gjson.Result{},
	}
	n := im.nodes[j.Get("depends_on.nodes.0").Str]
	switch {
	case n == nil:
		s.absent = errors.New("its model is not in the manifest")
	case n.table == nil:
		s.absent = fmt.Errorf("it is on %s, but %w", n, n.absent)
	default:
		s.node, n.wanted, n.semantic = n, true, cmp.Or(n.semantic, s)
		for _, d := range j.Get("dimensions").Array() {
			name := d.Get("name").Str
			s.dimensions[name] = d
			if _, err := s.field(name); err != nil {
				im.skip(fmt.Sprintf("dimension %s of semantic model %s", name, s.name), fmt.Errorf("%w; to group by it, make it a column of %s", err, n))
			}
		}
		for _, e := range j.Get("entities").Array() {
			if err := s.addEntity(e); err != nil {
				im.skip(fmt.Sprintf("entity %s of semantic model %s", e.Get("name").Str, s.name), err)
			}
		}
	}
	return s
}

func (s *semanticModel) addEntity(e gjson.Result) error {
	name, kind := e.Get("name").Str, e.Get("type").Str
	if kind == "primary" {
		s.primary = name
	}
	if kind == "natural" {
		return errors.New("a natural key joins by a span of time, and a join here is by equal columns")
	}
	columns, err := s.node.columns(expr(e))
	if err != nil {
		return err
	}
	s.entities[name] = entity{column: columns[0], unique: kind != "foreign"}
	switch kind {
	case "primary":
		return s.node.declare("primary_key", expr(e))
	case "unique":
		return s.node.declare("unique", expr(e))
	}
	return nil
}

// grain stands in for a key where dbt names none: all the columns by which the
// model is joined or sliced. No answer depends on its being unique.
func (s *semanticModel) grain() []string {
	var columns []string
	for _, element := range slices.Concat(s.json.Get("entities").Array(), s.json.Get("dimensions").Array()) {
		if found, err := s.node.columns(expr(element)); err == nil && !slices.Contains(columns, found[0]) {
			columns = append(columns, found[0])
		}
	}
	return columns
}
