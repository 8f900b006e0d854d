package oracle

import (
	"slices"
	"strings"
)

type kind int

const (
	numberKind kind = iota
	textKind
	labelKind
	boolKind
	jsonKind
	dateKind
	clockKind
	instantKind
)

func (k kind) isTime() bool { return k >= dateKind }

// A valueType is what is known of a term's values.
type valueType struct {
	kind kind
	// These are of a number. A whole one is written with no decimal point.
	double, rounded, whole bool
	textType               textType
}

// A textType says how texts are compared.
type textType int

const (
	defaultText  textType = iota
	bytewiseText          // under a collation of its own, which is exact
	caselessText
	citextText
	paddedText
)

var (
	numeric     = valueType{kind: numberKind}
	wholeNumber = valueType{kind: numberKind, whole: true}
	quotient    = valueType{kind: numberKind, rounded: true}
	plainText   = valueType{kind: textKind}
	boolean     = valueType{kind: boolKind}
)

func (c *column) valueType() valueType {
	t := valueType{kind: c.kind, double: c.sqlType == "real" || c.sqlType == "double precision"}
	switch {
	case c.computed != nil:
		return c.computed.term.valueType
	case c.sqlType == citext:
		t.textType = citextText
	case c.collation() == caselessCollation:
		t.textType = caselessText
	case c.collation() != "":
		t.textType = bytewiseText
	case c.isPadded():
		t.textType = paddedText
	}
	t.whole = strings.Contains(c.sqlType, "int")
	return t
}

func (t valueType) isExact() bool { return t.kind == numberKind && !t.double && !t.rounded }

// asText returns the type that a function of text sees. Only a collation carries over.
func (t valueType) asText() valueType {
	if t.textType == citextText || t.textType == paddedText {
		return plainText
	}
	return valueType{kind: textKind, textType: t.textType}
}

// commonType returns one that holds the values of all the terms. Of several collations the first counts.
func commonType(terms ...*term) valueType {
	common := terms[0].valueType
	for _, t := range terms[1:] {
		common.kind = max(common.kind, t.kind)
		common.double, common.rounded, common.whole = common.double || t.double, common.rounded || t.rounded, common.whole && t.whole
	}
	if slices.ContainsFunc(terms, func(t *term) bool { return t.textType != common.textType }) {
		return textOfAll(terms...)
	}
	return common
}

// textOfAll returns the type of a function of several texts.
func textOfAll(terms ...*term) valueType {
	for _, t := range terms {
		if t.asText() != plainText {
			return t.asText()
		}
	}
	return plainText
}

// hold returns a value as the type has it.
func (t valueType) hold(v value) value {
	switch held := v.(type) {
	case number:
		if t.double && !held.double {
			return held.asDouble()
		}
		held.double, held.rounded = t.double, t.double || t.rounded
		return held
	case caseless:
		if t.textType == caselessText || t.textType == citextText {
			held.citext = t.textType == citextText
			return held
		}
		return textOf(v)
	case string:
		if t.textType == caselessText || t.textType == citextText {
			return caseless{text: held, citext: t.textType == citextText}
		}
	}
	return v
}
