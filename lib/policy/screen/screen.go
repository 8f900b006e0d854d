// Package screen is the last check on a text before it is shown. Tags are given from a sample, so
// an email address can still turn up in a column of labels. Begin with [Mask].
//
// It is a net against accidents. An agent that spells out a value piece by piece gets past it.
package screen

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/index/shape"
	"sb/lib/policy"
)

// categories lists the shapes that are masked, each with the category of a column of such values.
var categories = map[string]catalog.Categories{
	shape.Email: catalog.Contact,
	shape.Card:  catalog.PaymentCard, shape.IBAN: catalog.PaymentCard,
	shape.NationalID: catalog.GovernmentID, shape.NationalCode: catalog.GovernmentID, shape.NationalNumber: catalog.GovernmentID,
	shape.PasswordHash: catalog.Credential, shape.JWT: catalog.Credential, shape.APIKey: catalog.Credential,
	shape.PrivateKey: catalog.Credential, shape.URLSecret: catalog.Credential,
}

// Category returns that of a shape which is masked, and otherwise 0.
func Category(shapeName string) catalog.Categories { return categories[shapeName] }

// CanHoldText reports whether values of a class may hold whatever somebody typed.
func CanHoldText(class catalog.Class) bool {
	return class == catalog.Text || class == catalog.Enum || class == catalog.JSON || class == catalog.Array || class == catalog.Other
}

// Covers reports whether a column's values are screened: it can hold text, and the operator has
// neither made it public nor allowed its categories.
func Covers(g *policy.Guard, c *catalog.Column) bool {
	return CanHoldText(c.ElementClass()) && !g.IsUnscreened(c)
}

// Mask masks each value that holds an address, a number or a key, at one place in the rows. The values
// are made from the columns. A person is kept only from what they may not view. It returns the shapes
// that it masked.
func Mask(g *policy.Guard, rows [][]*string, at int, from []*catalog.Column) (shapes []string) {
	values := make([]*string, len(rows))
	for i, row := range rows {
		values[i] = row[at]
	}
	shapes = shape.Mask(values, func(name, value string) bool {
		if categories[name] == 0 || g.MayView(catalog.Tag{Sensitivity: catalog.PII, Categories: categories[name]}) {
			return false
		}
		return !slices.ContainsFunc(from, func(c *catalog.Column) bool { return isUsual(c.Profile, name, value) })
	})
	for i, row := range rows {
		row[at] = values[i]
	}
	return shapes
}

// isUsual reports whether a column's sample was of such values as this, most of which lack its
// shape. That is how a lone order number is told from a card.
func isUsual(p *catalog.Profile, name, value string) bool {
	lookalike, ok := shape.Lookalikes[name]
	if !ok || p == nil || len(value) > p.MaxLength {
		return false
	}
	return p.Shapes[lookalike] >= 0.5 && p.Shapes[name] < p.Shapes[lookalike]/2
}

// AuditTool is the tool of the audit log's rows that name a column whose values were masked.
const AuditTool = "mask"
