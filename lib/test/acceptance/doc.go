// Package acceptance holds only tests. They play an agent against real
// databases, and check the product's promises from end to end: that a number
// is right or refused, and that personal data stays in.
package acceptance
