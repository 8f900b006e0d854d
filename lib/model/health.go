package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/query/syntax"
)

// A Fault is one way in which a definition does not fit the catalog or the
// other definitions. Its message holds names, and no values.
type Fault struct {
	Location
	Message string
	// Cause is the error that the message words, or nil.
	Cause error
}

// A Location is a key of a definition. It tells a fault from others better than the message
// does, whose suggestions depend on all else.
type Location struct {
	Kind string // entity, join, metric, calendar or policy
	Name string
	// Key is a YAML path, such as "filters.1.value".
	Key string
}

func (f Fault) Error() string { return strings.TrimSpace(f.Kind+" "+f.Name) + ": " + f.Message }

// Explained returns the message for the operator, who may be told of values.
func (f Fault) Explained() string {
	if label, ok := errors.AsType[*UnknownLabelError](f.Cause); ok && f.Message == label.Error() {
		return f.Message + ": " + label.Detail()
	}
	return f.Message
}

// Root returns the first cause of a fault that follows from another definition's, or else the fault itself.
func (f Fault) Root() Fault {
	if cause, ok := errors.AsType[Fault](f.Cause); ok {
		return cause.Root()
	}
	return f
}

// Traced is like [Fault.Explained], and goes on to the [Fault.Root], such as a column that is gone.
func (f Fault) Traced() string {
	cause, follows := errors.AsType[Fault](f.Cause)
	switch root := f.Root(); {
	case !follows:
		return f.Explained()
	case root.Kind == cause.Kind && root.Name == cause.Name:
		return f.Message + ": " + root.Explained()
	default:
		return fmt.Sprintf("%s: in the %s %s, %s", f.Message, root.Kind, root.Name, root.Explained())
	}
}

// Needs returns the definition's own first fault or, if it has none, the one that it would have for
// needing a definition with the given fault.
func (h *Health) Needs(other error) Fault {
	with := Health{ID: h.ID, Faults: slices.Clip(h.Faults)}
	with.fault("", other)
	return with.Faults[0]
}

// Health is how one definition has been bound: with which faults, and to what.
type Health struct {
	// ID names the definition. That of a column is its entity's.
	ID     ID
	Faults []Fault
	// Reads is what its expressions and references name.
	Reads Reads
	// Comparisons are its own, of text.
	Comparisons []*Comparison

	// pending binds the parts that may name other definitions. It is nil once that has
	// begun, and binding is set until it has ended.
	pending func()
	binding bool
}

// An ID is a definition's kind, as in a [Fault], and its name.
type ID struct{ Kind, Name string }

// Reads lists what expressions name, with all that the computed columns among that name in turn.
type Reads struct {
	Fields []*Field
	// Paths are those to the fields and to the rows of subqueries. Routed holds those that the
	// text's own names, and its lets, have led along. Chosen holds the parts of those whose joins
	// it did not spell out.
	Paths, Routed, Chosen []Path
	// Entities are those that are counted or tested for, with no column named.
	Entities []*Entity
	Metrics  []*Metric
}

// Definitions returns the metrics, the entities and the joins that are read, each once.
func (r *Reads) Definitions() (ids []ID) {
	for _, m := range r.Metrics {
		ids = append(ids, m.ID)
	}
	for _, e := range r.Entities {
		ids = append(ids, e.ID)
	}
	for _, p := range r.Paths {
		for _, h := range p {
			ids = addOnce(ids, h.Join.ID)
		}
	}
	return ids
}

func (r *Reads) addField(f *Field) {
	if slices.ContainsFunc(r.Fields, f.Is) {
		return
	}
	r.Fields, r.Paths = append(r.Fields, f), addPaths(r.Paths, f.Path)
	if f.Computed != nil {
		r.add(f.Computed.Reads)
	}
	if f.Computed != nil && f.Computed.IsLet {
		r.Routed, r.Chosen = addPaths(r.Routed, f.Computed.Reads.Routed...), addPaths(r.Chosen, f.Computed.Reads.Chosen...)
	}
}

func (r *Reads) add(more Reads) {
	for _, f := range more.Fields {
		if !slices.ContainsFunc(r.Fields, f.Is) {
			r.Fields = append(r.Fields, f)
		}
	}
	r.Paths = addPaths(r.Paths, more.Paths...)
	r.Entities, r.Metrics = addOnce(r.Entities, more.Entities...), addOnce(r.Metrics, more.Metrics...)
}

func addOnce[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Broken returns the first fault, or nil.
func (h *Health) Broken() error {
	if len(h.Faults) == 0 {
		return nil
	}
	return h.Faults[0]
}

// finish binds what is pending. Definitions are finished in the order in which they need
// each other, so it is an error to meet one that is being bound.
func (h *Health) finish() error {
	if h.binding {
		return fmt.Errorf("it depends on itself, through %s", h.ID.Name)
	}
	if bind := h.pending; bind != nil {
		h.pending, h.binding = nil, true
		bind()
		h.binding = false
	}
	return nil
}

// need finishes a definition that another is about to use, and returns its first fault.
func (h *Health) need() error {
	if err := h.finish(); err != nil {
		return err
	}
	return h.Broken()
}

func (h *Health) faultf(key, format string, a ...any) {
	h.Faults = append(h.Faults, Fault{Location: Location{h.ID.Kind, h.ID.Name, key}, Message: fmt.Sprintf(format, a...)})
}

// fault records an error, unless it is nil, and reports whether it did.
func (h *Health) fault(key string, err error) bool {
	other, isFault := errors.AsType[Fault](err)
	route, isRoute := errors.AsType[*RouteError](err)
	switch {
	case err == nil:
		return false
	case isFault:
		h.faultf(key, "it needs the %s %s, which has a fault", other.Kind, other.Name)
	case isRoute && len(route.Choices) > 0:
		h.faultf(key, "%v; name the last join in place of the entity, or mark a join default: true", err)
	default:
		h.faultf(key, "%v", err)
	}
	h.Faults[len(h.Faults)-1].Cause = err
	return true
}

// parse reads an expression, or records that it cannot be read. It returns nil for "".
func (h *Health) parse(key, text string) syntax.Node {
	if text == "" {
		return nil
	}
	tree, err := syntax.Parse(text)
	h.fault(key, err)
	return tree
}

// column finds a column of t, or records that there is none.
func (h *Health) column(key string, t *catalog.Table, name string) *catalog.Column {
	c := t.MatchColumn(name)
	if c == nil {
		h.faultf(key, "%s has no column %s%s", t.Relation, catalog.Spell(name), DidYouMean(NearColumns(t, name)))
	}
	return c
}

// anyColumn is like column, and finds an entity's computed columns too.
func (h *Health) anyColumn(key string, e *Entity, name string) *catalog.Column {
	if c := e.Column(name); c != nil {
		return c
	}
	return h.column(key, e.Table, name)
}

// ownField finds one of an entity's columns, ready for use.
func (h *Health) ownField(key string, e *Entity, name string) *Field {
	c := h.anyColumn(key, e, name)
	if c == nil {
		return nil
	}
	f := e.Field(c)
	if f.Computed != nil && h.fault(key, f.Computed.need()) {
		return nil
	}
	h.Reads.addField(f)
	return f
}

// entity finds an entity, or records that there is none.
func (h *Health) entity(key string, m *Model, name string) *Entity {
	e := m.Entities.Get(name)
	if e == nil {
		h.faultf(key, "there is no entity %s%s", catalog.Spell(name), DidYouMean(m.Entities.Near(name)))
		h.Faults[len(h.Faults)-1].Cause = &UnknownOwnerError{Name: name}
	} else {
		h.Reads.Entities = addOnce(h.Reads.Entities, e)
	}
	return e
}
