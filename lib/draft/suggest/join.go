package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

// A link is a join from one node to at most one row of another.
type link struct {
	*semantic.Join
	from, to *node
	// basis is the comment that says why it is suggested.
	basis string
	// subjectPrefix is empty where a constraint declares it.
	subjectPrefix string
	// isToCurrent is set if its where picks the current version of the target.
	isToCurrent bool
}

func newLink(from, to *node, columns, targets []string, inference semantic.Inference, basis string) *link {
	j := &semantic.Join{Header: header("", inference), Source: from.Name, Target: to.Name, Cardinality: semantic.ManyToOne}
	for i, c := range columns {
		j.On = append(j.On, semantic.JoinKey{Source: c, Target: targets[i]})
	}
	if from.table.UniqueOn(columns) != nil {
		j.Cardinality = semantic.OneToOne
	}
	return &link{Join: j, from: from, to: to, basis: basis}
}

func (l *link) columns() []string { return sourceColumns(l.Join) }

func (l *link) optional() bool {
	return slices.ContainsFunc(l.On, func(k semantic.JoinKey) bool { return mayBeNull(l.from.table, k.Source) })
}

func (l *link) subject() string { return joinSubject(l.from.table, l.to.table, l.On) }

// joinSubject is the same for a join however it is written.
func joinSubject(source, target *catalog.Table, on []semantic.JoinKey) string {
	column := func(t *catalog.Table, name string) string {
		if c := t.MatchColumn(name); c != nil {
			name = c.Name
		}
		return t.ColumnID(name).String()
	}
	pairs := make([]string, len(on))
	for i, k := range on {
		a, b := column(source, k.Source), column(target, k.Target)
		pairs[i] = min(a, b) + " = " + max(a, b)
	}
	slices.Sort(pairs)
	return strings.Join(pairs, " and ")
}

// role returns the part that the target plays, such as billing_address, or
// nil where the key only names the target.
func (l *link) role() names.Phrase {
	var role names.Phrase
	for _, k := range l.On {
		// A tenant's column on both sides says nothing, and nor do the A and B of a link table.
		if source := l.from.withoutPrefix(k.Source); !strings.EqualFold(source, l.to.withoutPrefix(k.Target)) && len(source) > 1 {
			role = names.KeyStem(source)
		}
	}
	noun := l.to.one.Joined()
	if r := names.Singular(role.Joined()); l.from != l.to && (strings.HasPrefix(noun, r) || strings.HasSuffix(noun, r)) || l.from.table.IsView() {
		return nil
	}
	if len(role) == 0 || role.Snake() == "parent" {
		return names.Phrase{"parent"}.Then(l.to.one...)
	}
	return role
}

func (b *builder) addJoins() {
	b.linkExisting()
	b.stems = b.countStems()
	var links []*link
	add := func(from *node, k catalog.ForeignKey, inference semantic.Inference, basis string) {
		to := b.byTable[k.Target]
		if to == nil {
			if !from.table.IsView() && !b.past.settled[k.Target.String()] {
				b.skip(fmt.Sprintf("foreign key %s of %s", catalog.Spell(k.Name), from.table.Relation), k.Target.String()+" has no entity")
			}
			return
		}
		if l := newLink(from, to, k.Columns, k.TargetColumns, inference, basis); b.markIfNew(l) && !b.past.settled[l.subject()] {
			links, from.parents = append(links, l), append(from.parents, l)
		}
	}
	for _, n := range b.nodes {
		for _, k := range b.Draft.cat.Table(n.table.Relation).ForeignKeys {
			add(n, k, semantic.FromConstraint, "From the foreign key "+catalog.Spell(k.Name)+".")
		}
		// With one join, a view is a dead end, and never a short cut between two tables.
		if k := b.carriedKey(n.table); k != nil && n.table.IsView() && n.parents == nil {
			add(n, k.ForeignKey, k.inference, "The view copies this key from its tables.")
		}
	}
	links = append(links, b.settledLinks()...)
	b.markDefaults(links)
	b.Definitions.Joins = b.finishLinks(links)
}

// markIfNew reports whether no join so far is on the link's columns, and notes that one now is.
// Nothing is new from a table that is passed over.
func (b *builder) markIfNew(l *link) bool {
	subject := l.subject()
	known := b.linked[subject]
	b.linked[subject] = true
	wasDrafted := func(prefix string) bool { return b.past.names[prefix+subject] != "" }
	return !known && (!b.isPassedOver(l.from.table) || slices.ContainsFunc([]string{"", inferredPrefix, earlierGuessPrefix}, wasDrafted))
}

// linkExisting notes the existing joins, and gives the nodes those that lead to a parent.
func (b *builder) linkExisting() {
	entities := entitiesByName(b.existing.Entities, b.Definitions.Entities)
	for _, j := range b.existing.Joins {
		source, target := entities.table(b.cat, j.Source), entities.table(b.cat, j.Target)
		if source == nil || target == nil {
			continue
		}
		b.linked[joinSubject(source, target, j.On)] = true
		from, to := b.byTable[source.Relation], b.byTable[target.Relation]
		if from != nil && to != nil && strings.EqualFold(from.Name, j.Source) && strings.EqualFold(to.Name, j.Target) &&
			(target.UniqueOn(targetColumns(j)) != nil || j.Cardinality == semantic.ManyToOne || j.Cardinality == semantic.OneToOne) {
			from.parents = append(from.parents, &link{Join: j, from: from, to: to})
		}
	}
}

func sourceColumns(j *semantic.Join) []string {
	choices := make([]string, len(j.On))
	for i, k := range j.On {
		choices[i] = k.Source
	}
	return choices
}

func targetColumns(j *semantic.Join) []string {
	choices := make([]string, len(j.On))
	for i, k := range j.On {
		choices[i] = k.Target
	}
	return choices
}

// markDefaults prefers film.language_id to film.original_language_id. A default
// also decides between longer paths that cross it. So it is set only where one of
// the two entities has no other neighbour, and no such path can exist.
func (b *builder) markDefaults(links []*link) {
	neighbours := map[string]text.Set{}
	meet := func(j *semantic.Join) {
		for _, ends := range [][2]string{{j.Source, j.Target}, {j.Target, j.Source}} {
			if neighbours[ends[0]] == nil {
				neighbours[ends[0]] = text.Set{}
			}
			neighbours[ends[0]][ends[1]] = true
		}
	}
	for _, j := range b.existing.Joins {
		meet(j)
	}
	for _, l := range links {
		meet(l.Join)
	}
	for _, l := range links {
		rivals := l.parallelLinks()
		contested := slices.ContainsFunc(rivals, func(r *link) bool { return r.Default || r.role() == nil || !r.optional() && !r.byActor() })
		if rivals != nil && !contested && l.role() == nil && !l.optional() && l.Where == "" && min(len(neighbours[l.Source]), len(neighbours[l.Target])) == 1 {
			l.Default = true
			l.basis += fmt.Sprintf("\nIt is the default way to %s, since the others name a special role.", l.Target)
		}
	}
}

// parallelLinks returns the other links between the same two nodes.
func (l *link) parallelLinks() []*link {
	var rivals []*link
	for _, r := range l.from.parents {
		if r != l && r.to == l.to {
			rivals = append(rivals, r)
		}
	}
	return rivals
}

// byActor reports whether the link only says who did something to the row.
func (l *link) byActor() bool { return l.role().Last() == "by" }

// finishLinks names and describes links.
func (b *builder) finishLinks(links []*link) []*semantic.Join {
	var joins []*semantic.Join
	for _, l := range links {
		subject := l.subjectPrefix + l.subject()
		// A join keeps its name when a foreign key comes to declare it, or ceases to.
		name := b.past.names[subject]
		if b.evidence[l.Join] == nil {
			name = cmp.Or(name, b.past.names[l.subject()], b.past.names[inferredPrefix+l.subject()])
		}
		if name == "" {
			name = b.owners.take(b.namesFor(l)...)
		}
		l.Header = header(name, l.Inference, l.describe())
		b.record(defs.Join, l.Header, subject, l.basis)
		joins = append(joins, l.Join)
	}
	return joins
}

// namesFor lists names for a link, from the best. A role that no other table
// has is the whole name, so that a column reads manager.title.
func (b *builder) namesFor(l *link) []string {
	source := strings.ToLower(l.Source)
	if l.Where != "" {
		return []string{source + "_" + l.to.one.Snake(), source + "_" + l.role().Then(l.to.one...).Snake()}
	}
	if role := l.role(); role != nil {
		choices := []string{role.Snake(), names.Phrase(strings.Split(source, "_")).Then(role...).Snake(), source + "_to_" + role.Snake()}
		if len(role.Snake()) <= 3 || b.stems[role.Snake()] > 1 {
			return choices[1:]
		}
		return choices
	}
	stem, target := names.KeyStem(l.from.withoutPrefix(l.On[len(l.On)-1].Source)), l.to.one
	if n := len(target) - len(stem); len(stem) > 0 && n > 0 && slices.Equal(target[n:], stem) {
		target = stem // stage_id in ci_builds gives ci_build_stage
	}
	choices := []string{source + "_" + target.Snake(), source + "_to_" + target.Snake()}
	if l.parallelLinks() != nil {
		choices = append(choices, source+"_"+names.PhraseOf(strings.Join(l.columns(), "_")).Snake())
	}
	return choices
}

// countStems counts the columns that have each stem.
func (b *builder) countStems() map[string]int {
	stems := map[string]int{}
	for _, n := range b.nodes {
		for _, c := range n.table.Columns {
			if !n.table.IsView() {
				stems[names.KeyStem(n.withoutPrefix(c.Name)).Snake()]++
			}
		}
	}
	return stems
}

func (l *link) describe() string {
	s := fmt.Sprintf("The %s of each %s.", l.to.one, l.from.one)
	if l.role() != nil {
		s = fmt.Sprintf("The %s that each %s names in %s.", l.to.one, l.from.one, listColumns(l.columns()))
	}
	if l.isToCurrent {
		s = strings.TrimSuffix(s, ".") + ", as it is now."
	} else if l.Where != "" {
		s = strings.TrimSuffix(s, ".") + ", where it names one."
	}
	if c := l.from.table.Column(l.On[len(l.On)-1].Source); c != nil && columnDescription(c) != "" {
		s += " " + columnDescription(c)
	}
	return s
}

// columnDescription returns what the database or sb-describe says of a column.
func columnDescription(c *catalog.Column) string { return asSentence(cmp.Or(c.Comment, c.Description)) }
