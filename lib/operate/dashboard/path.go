package dashboard

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"sb/lib/model"
	"sb/lib/model/dictionary"
)

// A pathData answers how two entities are linked.
type pathData struct {
	From, To string
	// Picture is nil where there is no path.
	Picture *picture
	Paths   []definitionTable
	// Problem says why a call would not get from the one to the other.
	Problem string
}

// askedPath returns nil unless two entities are named: as from and to, or among the words of a search.
func (r *request) askedPath() *pathData {
	if from, to := r.param("from"), r.param("to"); from != "" && to != "" {
		return r.path(from, to)
	}
	words := strings.FieldsFunc(r.param("q"), func(c rune) bool {
		return c != '_' && (unicode.IsSpace(c) || unicode.IsPunct(c) || unicode.IsSymbol(c))
	})
	if named := keep(words, func(word string) bool { return r.Model.Entities.Get(word) != nil }); len(named) == 2 {
		return r.path(named[0], named[1])
	}
	return nil
}

func (r *request) path(fromName, toName string) *pathData {
	data := &pathData{From: fromName, To: toName}
	from, fromErr := r.entity(fromName)
	to, toErr := r.entity(toName)
	if unknown, ok := errors.AsType[*notice](cmp.Or(fromErr, toErr)); ok {
		data.Problem = unknown.Text
		return data
	}
	paths, err := r.Model.PathsBetween(from, to)
	if len(paths) > 1 {
		data.Problem = "A call has to choose with via, since " + err.Error() + "."
	} else if err != nil {
		data.Problem = "No call gets there: " + err.Error() + "."
	}
	if paths == nil {
		return data
	}
	vertices, hops := []*vertex{r.graph.byEntity[from]}, []*model.Hop{}
	for _, p := range paths {
		steps := listDefinitions(dictionary.Path(p), func(i int, d *definition) { d.markBroken(p[i].Join.Faults) })
		data.Paths = append(data.Paths, definitionTable{steps.header, paged[*definition]{Rows: steps.rows}})
		for _, h := range p {
			if !slices.Contains(hops, h) {
				hops = append(hops, h)
			}
			if v := r.graph.byEntity[h.To]; !slices.Contains(vertices, v) {
				vertices = append(vertices, v)
			}
		}
	}
	data.Picture = r.drawAlong(vertices, hops)
	data.Picture.Boxes[slices.Index(vertices, r.graph.byEntity[to])].Focus = true
	return data
}
