package dictionary

import (
	"sb/lib/model"
	"sb/lib/model/semantic"
)

// Path gives each hop of a path a row.
func Path(p model.Path) Grid {
	g := Grid{Header: []string{"Join", "From", "To", "On"}}
	for _, h := range p {
		meets := "many "
		if h.ToOne {
			meets = "one "
		}
		g.Rows = append(g.Rows, []string{h.Join.Name, h.From.Name, meets + h.To.Name, joinCondition(h.Join.Def)})
	}
	return g
}

func joinCondition(j *semantic.Join) string {
	var on []string
	for _, k := range j.On {
		on = append(on, semantic.Ref{Owner: j.Source, Column: k.Source}.String()+" = "+semantic.Ref{Owner: j.Target, Column: k.Target}.String())
	}
	return join(" where ", join(" and ", on...), j.Where)
}
