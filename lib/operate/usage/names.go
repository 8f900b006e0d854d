package usage

import (
	"regexp"
	"slices"
	"strings"

	"sb/lib/model"
)

// maxMadeName is the most bytes of a name that is made of an expression's words.
const maxMadeName = 48

var (
	plainName = regexp.MustCompile(`^[a-z][a-z0-9_]{2,62}$`)
	nameWord  = regexp.MustCompile(`[a-z0-9_]+`)
)

// namesFor returns the names to try for an expression, best first: those that agents gave it, each
// then again with its entity, and last some that are made of its words.
func namesFor(uses []use, expression string) (names []string) {
	var words []string
	for _, word := range nameWord.FindAllString(strings.ToLower(expression), -1) {
		if !slices.Contains(words, word) && len(strings.Join(words, "_"))+len(word) < maxMadeName {
			words = append(words, word)
		}
	}
	entity := strings.ToLower(uses[0].entity)
	for _, same := range largestFirst(groupBy(uses, func(u use) string { return strings.ToLower(u.name) }), 1) {
		// A name such as count or n says nothing outside its call.
		if name := strings.ToLower(same[0].name); plainName.MatchString(name) && !slices.Contains(words, name) {
			names = append(names, name, entity+"_"+name)
		}
	}
	made := strings.Join(words, "_")
	names = append(names, made, entity+"_"+made, made+"_2", made+"_3")
	return slices.DeleteFunc(names, func(name string) bool { return !plainName.MatchString(name) })
}

// isTaken reports whether a metric has the name, or a column of one of the entities.
func isTaken(name string, m *model.Model, entities ...*model.Entity) bool {
	return m.Metrics.Get(name) != nil || model.IsRowKey(name) ||
		slices.ContainsFunc(entities, func(e *model.Entity) bool { return (model.Scope{}).HasColumn(e, name) })
}
