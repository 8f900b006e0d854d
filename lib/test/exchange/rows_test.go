package exchange

import (
	"fmt"
	"strconv"
	"strings"
)

// null is the value NULL. Every value is text, and all that can be parts sort as their text does.
const null = "null"

type row struct {
	values map[string]string
	// parents holds the rows that this one refers to, by the name of their entity or role.
	parents map[string]*row
}

// get returns a value. All of a nil row's are NULL.
func (r *row) get(column string) string {
	if r == nil || r.values[column] == "" {
		return null
	}
	return r.values[column]
}

func (r *row) parent(name string) *row {
	if r == nil {
		return nil
	}
	return r.parents[name]
}

// number returns that of a value, or 0 for NULL.
func number(value string) float64 {
	n, _ := strconv.ParseFloat(value, 64)
	return n
}

// fill gives the world new rows. It makes them in batches that are alike but for their amounts, and
// that mostly have about as many people as a cell needs.
func (w *world) fill() {
	for _, r := range w.relations() {
		r.rows = nil
	}
	for i, name := range []string{"sales", "legal", "plant", "board", "empty"} {
		w.departments.rows = append(w.departments.rows, &row{values: map[string]string{
			"id": fmt.Sprint(i + 1), "name": name, "region": pick(w.dice, "east", "east", "west", null),
		}})
	}
	for range pick(w.dice, 0, 1, 2, 4, 6, 6, 6, 8, 8, 8, 8, 10, 10, 10, 10, 12, 12, 12, 12, 12) {
		add := w.newBatch(w.employees)
		for range w.batchSize() {
			w.identify(add())
		}
	}
	regulars := some(w.dice, w.minPeople-w.IntN(2), w.employees.rows)
	for range pick(w.dice, 0, 1, 2, 4, 4, 6, 6, 6, 6, 8, 8, 8, 8, 10, 10, 10) {
		w.addVisits(pick(w.dice, w.employees.rows, w.employees.rows, regulars))
	}
}

func (w *world) batchSize() int {
	n := w.minPeople
	return max(1, pick(w.dice, 1, 2, n-1, n-1, n, n, n, n+1, n+2, n+10))
}

// newBatch returns a function that adds a row of the batch.
func (w *world) newBatch(to *relation) func() *row {
	shared, gaps := map[string]string{}, pick(w.dice, 0, 0, 0, 15, 60)
	for _, c := range to.columns {
		if c.values != nil {
			shared[c.name] = pick(w.dice, c.values...)
		}
	}
	return func() *row {
		r := &row{values: map[string]string{"id": fmt.Sprint(len(to.rows) + 1)}, parents: map[string]*row{}}
		for _, c := range to.columns {
			switch {
			case c.values == nil:
			case !c.isAmount:
				r.values[c.name] = shared[c.name]
			case w.chance(gaps):
				r.values[c.name] = pick(w.dice, null, "0")
			default:
				r.values[c.name] = pick(w.dice, c.values...)
			}
		}
		if n := int(number(r.get("department_id"))); n > 0 {
			r.parents["department"] = w.departments.rows[n-1]
		}
		to.rows = append(to.rows, r)
		return r
	}
}

// identify gives the newest employee a key and personal details, of which some repeat and some are NULL.
func (w *world) identify(r *row) {
	n := len(w.employees.rows)
	switch w.key {
	case compositeKey:
		r.values["site"], r.values["id"] = fmt.Sprint(n%3), fmt.Sprint(n/3)
	case uuidKey:
		r.values["id"] = fmt.Sprintf("00000000-0000-4000-8000-%012d", n)
	case textKey, caselessKey:
		r.values["id"] = fmt.Sprintf("p%d@example.com", n)
	}
	r.values["email"] = fmt.Sprintf("p%d%s@example.%s", n, pick(w.dice, "", "", "", "", "", "", "", "", "", "+test"), pick(w.dice, "com", "org"))
	r.values["full_name"] = pick(w.dice, null, "ann lee", "bo diaz", fmt.Sprint("kim ", n))
	r.values["birth_date"] = pick(w.dice, null, "1970-05-05", "1979-12-31", "1980-01-01", "1994-03-02")
	r.values["password_hash"] = pick(w.dice, null, fmt.Sprint("secret", n))
}

// addVisits adds a batch of visits by some of the people, with their charges.
func (w *world) addVisits(people []*row) {
	addVisit, addCharge := w.newBatch(w.visits), w.newBatch(w.charges)
	visitors, spouses := some(w.dice, w.batchSize(), people), some(w.dice, w.batchSize(), people)
	if w.chance(60) {
		spouses = some(w.dice, len(visitors), people)
	}
	if w.chance(30) {
		visitors = append(visitors, nil)
	}
	for i, visitor := range visitors {
		for range pick(w.dice, 1, 1, 2, 3) {
			visit := addVisit()
			visit.values["notes"] = pick(w.dice, null, "ann lee", "a long talk")
			w.refer(visit, "employee", visitor)
			if w.link == byTwoKeys && spouses != nil {
				w.refer(visit, "spouse", spouses[i%len(spouses)])
			}
			for range pick(w.dice, 0, 1, 1, 1, 2) {
				charge := addCharge()
				charge.values["visit_id"], charge.parents["visit"] = visit.get("id"), visit
			}
		}
	}
	if w.chance(20) {
		addCharge() // of no visit
	}
}

// refer makes a visit refer to a person, who may be nil.
func (w *world) refer(visit *row, role string, person *row) {
	visit.parents[role] = person
	for _, name := range w.keyNames("") {
		visit.values[role+"_"+name] = person.get(name)
	}
	switch {
	case w.key == caselessKey && person != nil && w.chance(50):
		visit.values[role+"_id"] = strings.ToUpper(person.get("id"))
	case w.key == compositeKey && person == nil: // half a key is nobody's
		visit.values[role+"_site"] = pick(w.dice, "0", "1", "2", null)
	}
}
