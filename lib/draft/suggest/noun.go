package suggest

import (
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
)

var (
	// uncounted words have no other number, or are not plurals at all.
	uncounted = text.SetOf(`news series species analytics statistics stats metadata data media staff information equipment
		feedback inventory stock personnel sms mms dns gps pos cms aws ios kubernetes postgres gas alias atlas canvas
		bias lens chaos diabetes logistics economics physics demographics goods https tls saas os mes devops`)

	irregular = map[string]string{
		"people": "person", "children": "child", "men": "man", "women": "woman", "salespeople": "salesperson",
		"salesmen": "salesman", "mice": "mouse", "feet": "foot", "teeth": "tooth", "geese": "goose",
		"criteria": "criterion", "phenomena": "phenomenon", "curricula": "curriculum", "alumni": "alumnus",
		"indices": "index", "vertices": "vertex", "matrices": "matrix", "appendices": "appendix", "axes": "axis",
		"crises": "crisis", "quizzes": "quiz", "leaves": "leave", "lives": "life", "wives": "wife", "knives": "knife",
		"thieves": "thief", "buses": "bus", "gases": "gas", "aliases": "alias", "canvases": "canvas", "lenses": "lens",
		"heroes": "hero", "potatoes": "potato", "tomatoes": "tomato", "echoes": "echo", "cargoes": "cargo",
		"movies": "movie", "cookies": "cookie", "calories": "calorie", "ties": "tie", "pies": "pie", "zombies": "zombie",
		"caches": "cache", "niches": "niche", "tranches": "tranche", "menus": "menu", "skus": "sku", "cpus": "cpu",
		"gpus": "gpu", "apis": "api", "ids": "id", "kpis": "kpi", "uris": "uri", "wikis": "wiki", "emojis": "emoji", "taxis": "taxi",
		"paises": "pais", "países": "país", "meses": "mes",
	}

	// endings turns plurals into singulars. The first that fits is taken.
	endings = [][2]string{
		{"ss", "ss"}, {"eaus", "eau"}, {"us", "us"}, {"is", "is"},
		{"sses", "ss"}, {"shes", "sh"}, {"ches", "ch"}, {"xes", "x"}, {"zzes", "zz"},
		{"ouses", "ouse"}, {"auses", "ause"}, {"tuses", "tus"}, {"puses", "pus"}, {"nuses", "nus"}, {"ruses", "rus"}, {"suses", "sus"},
		{"yses", "ysis"}, {"gnoses", "gnosis"}, {"theses", "thesis"}, {"lves", "lf"}, {"ies", "y"},
		{"ciones", "cion"}, {"siones", "sion"}, {"dades", "dad"}, {"dores", "dor"}, // Spanish
		{"ções", "ção"}, {"coes", "cao"}, {"eaux", "eau"}, {"ungen", "ung"}, // Portuguese, French, German
		{"s", ""},
	}
)

func singular(word string) string {
	if s, ok := irregular[word]; ok {
		return s
	}
	if uncounted[word] || len(word) < 4 {
		return word
	}
	for _, e := range endings {
		if stem, ok := strings.CutSuffix(word, e[0]); ok {
			return stem + e[1]
		}
	}
	return word
}

var (
	// markers tell a table's kind, and not its subject. A weak one may be a
	// real word (fact_checks, t_shirts), and counts only where it is a habit.
	markers     = text.SetOf("tbl dim fct vw mv")
	weakMarkers = text.SetOf("t tb d f v fact table view")
	// summaryWords make a name that of a report, which has no singular.
	summaryWords = text.SetOf("by per")
)

// A schemaStyle is how the tables of one schema are named.
type schemaStyle struct {
	tables int
	edges  map[string]int // how many names begin or end with each word
	names  text.Set
}

// nouns tells what one row of each table is called.
type nouns struct {
	styles map[string]*schemaStyle
	// stems holds what keys call each table's rows: ciudad, from ciudad_id.
	stems map[catalog.Relation][]string
}

func readNouns(cat *catalog.Catalog) nouns {
	ns := nouns{map[string]*schemaStyle{}, map[catalog.Relation][]string{}}
	for _, t := range cat.Tables {
		s := ns.styles[t.Schema]
		if s == nil {
			s = &schemaStyle{edges: map[string]int{}, names: text.Set{}}
			ns.styles[t.Schema] = s
		}
		p := phraseOf(t.Name)
		s.tables++
		s.names[p.glued()] = true
		if len(p) > 1 {
			s.edges[p.first()]++
			s.edges[p.last()]++
		}
		if key := t.PrimaryKey(); len(key) == 1 {
			ns.stems[t.Relation] = append(ns.stems[t.Relation], stemOf(key[0]).last())
		}
		for _, k := range t.ForeignKeys {
			ns.stems[k.Target] = append(ns.stems[k.Target], stemOf(k.Columns[len(k.Columns)-1]).last())
		}
	}
	return ns
}

// of returns the words for one of a table's rows, and for many.
func (ns nouns) of(t *catalog.Table) (one, many phrase) {
	style := ns.styles[t.Schema]
	many = style.strip(phraseOf(t.Name))
	if i := slices.IndexFunc(many, startsWithLetter); i > 0 {
		many = slices.Concat(many[i:], many[:i]) // a name cannot begin with 2024
	}
	if len(many) == 0 {
		many = phrase{"records"}
	}
	if many.has(summaryWords) {
		return many, many.then("rows")
	}
	head := len(many) - 1
	if i := slices.Index(many, "of"); i > 0 {
		head = i - 1
	}
	one = slices.Clone(many)
	for i, w := range many[:head] {
		if style.names[w] && style.names[many[head]] { // posts_tags
			one[i] = singular(w)
		}
	}
	if one[head] = ns.singular(t, many[head]); one[head] == many[head] && t.IsView() {
		many = one.then("rows")
	} else if one[head] == many[head] {
		many = plural(one)
	}
	return one, many
}

// singular asks the keys before the rules, since they know any language:
// kunde_id says what one of the kunden is.
func (ns nouns) singular(t *catalog.Table, word string) string {
	byRule := singular(word)
	if slices.Contains(ns.stems[t.Relation], byRule) {
		return byRule
	}
	for _, stem := range ns.stems[t.Relation] {
		if ending, ok := strings.CutPrefix(word, stem); ok && len(stem) > 2 && pluralEndings[ending] {
			return stem
		}
	}
	return byRule
}

var pluralEndings = text.SetOf("s es n en x")

// plural makes the plural of a name that was given in the singular.
func plural(p phrase) phrase {
	w := p.last()
	switch stem, y := strings.CutSuffix(w, "y"); {
	case w == "person":
		w = "people"
	case uncounted[w] || strings.Trim(w, "abcdefghijklmnopqrstuvwxyz") != "" || strings.HasSuffix(w, "ed"):
		return p.then("rows")
	case y && strings.TrimRight(stem, "aeiou") == stem:
		w = stem + "ies"
	case strings.TrimRight(w, "sxz") != w || strings.HasSuffix(w, "ch") || strings.HasSuffix(w, "sh"):
		w += "es"
	default:
		w += "s"
	}
	return append(slices.Clone(p[:len(p)-1]), w)
}

// strip takes the markers off a name, and a short prefix that nearly all of the
// schema's tables have, such as wp_.
func (s *schemaStyle) strip(p phrase) phrase {
	marks := func(w string) bool {
		return markers[w] || weakMarkers[w] && s.edges[w] > 1 || w == "fact" && s.edges["dim"] > 0
	}
	shared := func(w string) bool {
		return len(w) <= 3 && !s.names[w] && s.edges[w] >= 4 && s.edges[w]*10 >= s.tables*9
	}
	if len(p) > 1 && (marks(p.first()) || shared(p.first())) && startsWithLetter(p[1]) {
		p = p[1:]
	}
	if w := p.last(); len(p) > 1 && marks(w) && w != "view" && w != "table" { // page_view and pivot_table are things
		p = p[:len(p)-1]
	}
	return p
}

var keyWords = text.SetOf("id uuid guid key sk fk pk code cd no nr num number ref")

// stemOf returns a key column's name without the word that makes it one:
// billing_address, from billing_address_id or id_billing_address.
func stemOf(column string) phrase {
	switch p := phraseOf(column); {
	case keyWords[p.last()]:
		return p[:len(p)-1]
	case p.first() == "id" || p.first() == "fk":
		return p[1:]
	default:
		if stem, ok := strings.CutSuffix(p.last(), "id"); ok && len(stem) > 3 && !endInID[p.last()] { // customerid
			p[len(p)-1] = stem
		}
		return p
	}
}

var endInID = text.SetOf("unpaid prepaid overpaid postpaid invalid hybrid liquid android centroid pyramid")

// looksLikeKey reports whether the column is named as keys are.
func looksLikeKey(column string) bool { return !slices.Equal(stemOf(column), phraseOf(column)) }

// prefixOf returns the few letters, and the _, with which all of a table's
// columns begin, if any.
func prefixOf(t *catalog.Table) string {
	const longest, fewestColumns = 3, 3
	if len(t.Columns) < fewestColumns {
		return ""
	}
	letters, _, _ := strings.Cut(t.Columns[0].Name, "_")
	lacks := func(c *catalog.Column) bool { return !strings.HasPrefix(c.Name, letters+"_") || c.Name == letters+"_" }
	if len(letters) > longest || heads[letters] != label || slices.ContainsFunc(t.Columns, lacks) {
		return ""
	}
	return letters + "_"
}

// bare returns the name of one of the node's columns without its prefix.
func (n *node) bare(column string) string { return strings.TrimPrefix(column, n.prefix) }

// words returns the words of one of the node's columns.
func (n *node) words(column string) phrase { return phraseOf(n.bare(column)) }

// subjectWord is the noun of the node's rows: order, for sales_order_header too.
func (n *node) subjectWord() string { return n.one.without(headerWords).last() }

var headerWords = text.SetOf("header hdr")
