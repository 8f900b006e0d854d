package tagger

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"sb/lib/catalog"
)

//go:embed vocabulary/*.yaml
var vocabularyFiles embed.FS

// builtIn is the vocabulary that is compiled in. A test proves that it loads.
var builtIn = sync.OnceValue(func() *vocabulary {
	v, err := loadVocabulary(vocabularyFiles)
	if err != nil {
		panic(err)
	}
	return v
})

// A source is the vocabulary as its files spell it.
type source struct {
	Spelling struct {
		Synonyms            map[string][]string
		Short, Stems, Plain []string
	}
	Grammar  struct{ Wrappers, Fillers, About, Kinds, Flags, Verbs, Generic, Naming, Table, Stops, Leading, Measures []string }
	Subjects map[string]struct{ Words, Endings, Columns, Tables []string }
	Personal []string
	Markers  []string
	Rules    []*rule
	Types    []*rule
	Shapes   []*rule
	Settings []*rule
	Jargon   []*rule
	Records  []*rule
}

// A rule gives a tag to the columns that have one of its terms, types or
// shapes, and meet its conditions. docs/sb-tag.md describes each field.
type rule struct {
	What string
	Tag  ruleTag

	Words, Heads, Ends, Alone []string // terms in a name
	Labels                    []string // of an enum
	Names                     []string // of types or shapes

	Of, Unless, In, Outside []string
	Holds                   []string
	Fact, Unsure, Reference bool
	Varied, Vague           bool

	Address, Qualified, Identifies bool

	Share    float64
	Among    string
	Distinct int

	of, unless, in, outside subjects
	holds                   form
}

// A ruleTag is written as a sensitivity and then its categories.
type ruleTag catalog.Tag

func (t *ruleTag) UnmarshalText(text []byte) (err error) {
	sensitivity, categories, _ := strings.Cut(string(text), " ")
	t.Categories, err = catalog.ParseCategories(strings.Fields(categories)...)
	return errors.Join(err, t.Sensitivity.UnmarshalText([]byte(sensitivity)))
}

// because returns the rule's tag, with a reason that begins with the evidence.
func (r *rule) because(evidence string) catalog.Tag {
	tag := catalog.Tag(r.Tag)
	tag.Reason = evidence + " " + r.What
	return tag
}

// A role is a set of the lists under "grammar".
type role uint16

const (
	wrapper role = 1 << iota
	filler
	about
	kind
	flag
	verb
	generic
	naming
	tableWord
	stop
	leading
	measure
)

// A place says where in a name a term must stand.
type place int

const (
	anywhere place = iota
	atHead
	atEnd
	alone
)

// A term is a phrase that calls up a rule.
type term struct {
	words phrase
	place place
	rule  *rule
}

// A word is one word of a name, with all that the vocabulary knows of it.
type word struct {
	text     string
	role     role
	subjects subjects
	terms    []term // those that begin with it
}

// is reports whether the word is in one of the subjects.
func (w *word) is(s subjects) bool { return w.subjects.hasAny(s) }

// A clue is a name, of a column or table, that shows what the table speaks of.
type clue struct {
	words    phrase
	subjects subjects
}

// A vocabulary is a source made ready for lookups. It does not change.
type vocabulary struct {
	speller
	rules, types, shapes, settings, jargon, records []*rule
	personal, markers                               []phrase
	clues                                           map[*word][]clue // by last word
	tableClues                                      map[*word][]clue // by first word

	knownSubjects
}

func loadVocabulary(files fs.FS) (*vocabulary, error) {
	src, err := readSource(files)
	if err != nil {
		return nil, err
	}
	v := &vocabulary{
		speller: newSpeller(src), clues: map[*word][]clue{}, tableClues: map[*word][]clue{},
		rules: src.Rules, types: src.Types, shapes: src.Shapes, settings: src.Settings, jargon: src.Jargon, records: src.Records,
	}
	g := src.Grammar
	for r, list := range map[role][]string{
		wrapper: g.Wrappers, filler: g.Fillers, about: g.About, kind: g.Kinds,
		flag: g.Flags, verb: g.Verbs, generic: g.Generic, naming: g.Naming, tableWord: g.Table, stop: g.Stops,
		leading: g.Leading, measure: g.Measures,
	} {
		for _, s := range list {
			v.define(s).last().role |= r
		}
	}
	for _, s := range src.Markers {
		v.markers = append(v.markers, v.define(s))
	}
	for _, s := range src.Personal {
		v.personal = append(v.personal, v.define(s))
	}
	named := v.addSubjects(src)
	for _, r := range slices.Concat(src.Rules, src.Types, src.Shapes, src.Settings, src.Jargon, src.Records) {
		if err := errors.Join(r.resolve(named), v.addTerms(src, r)); err != nil {
			return nil, fmt.Errorf("the rule for %s: %w", r.What, err)
		}
	}
	return v, nil
}

func readSource(files fs.FS) (*source, error) {
	paths, err := fs.Glob(files, "vocabulary/*.yaml")
	if err != nil {
		return nil, err
	}
	src := new(source)
	var rules []*rule
	for _, path := range paths {
		data, err := fs.ReadFile(files, path)
		if err != nil {
			return nil, err
		}
		dec := yaml.NewDecoder(bytes.NewReader(data))
		dec.KnownFields(true)
		if err := dec.Decode(src); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		rules, src.Rules = append(rules, src.Rules...), nil
	}
	src.Rules = rules
	return src, nil
}

func (v *vocabulary) addSubjects(src *source) map[string]subjects {
	named := map[string]subjects{}
	for name, subject := range src.Subjects {
		bit := nthSubject(len(named))
		named[name] = bit
		for _, s := range subject.Words {
			w := v.define(s).last()
			w.subjects = w.subjects.with(bit)
		}
		for _, s := range subject.Endings {
			v.endings = append(v.endings, ending{s, bit})
		}
		for _, s := range subject.Columns {
			p := v.define(s)
			v.clues[p.last()] = append(v.clues[p.last()], clue{p, bit})
		}
		for _, s := range subject.Tables {
			p := v.define(s)
			v.tableClues[p[0]] = append(v.tableClues[p[0]], clue{p, bit})
		}
	}
	v.knownSubjects = newKnownSubjects(named)
	return named
}

// addTerms reads "$subject" as each word of that subject.
func (v *vocabulary) addTerms(src *source, r *rule) error {
	for i, list := range [][]string{anywhere: r.Words, atHead: r.Heads, atEnd: r.Ends, alone: r.Alone} {
		for _, s := range list {
			spellings := []string{s}
			if name, ok := strings.CutPrefix(s, "$"); ok {
				spellings = src.Subjects[name].Words
				if spellings == nil {
					return fmt.Errorf("%q is not defined", s)
				}
			}
			for _, s := range spellings {
				words := v.define(s)
				words[0].terms = append(words[0].terms, term{words, place(i), r})
			}
		}
	}
	return nil
}

// resolve turns the names in the rule's conditions into sets.
func (r *rule) resolve(named map[string]subjects) error {
	if r.What == "" || r.Tag.Sensitivity == "" {
		return errors.New(`it needs a "what" and a "tag"`)
	}
	var errs [5]error
	r.of, errs[0] = union(named, r.Of, subjects.with)
	r.unless, errs[1] = union(named, r.Unless, subjects.with)
	r.in, errs[2] = union(named, r.In, subjects.with)
	r.outside, errs[3] = union(named, r.Outside, subjects.with)
	r.holds, errs[4] = union(formNames, r.Holds, func(f, g form) form { return f | g })
	r.holds |= textForm
	if r.Fact {
		r.holds |= numberForm | flagForm | enumForm | uuidForm | keyForm
	}
	return errors.Join(errs[:]...)
}

func union[Set any](known map[string]Set, names []string, join func(Set, Set) Set) (set Set, err error) {
	for _, name := range names {
		one, ok := known[name]
		if !ok {
			return set, fmt.Errorf("%q is not defined", name)
		}
		set = join(set, one)
	}
	return set, nil
}
