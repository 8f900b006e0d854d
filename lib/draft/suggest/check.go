package suggest

import (
	"context"
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/draft/infer"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/source"
)

// Evidence says in one line what speaks for one of the guesses, and what against.
func (d *Draft) Evidence(guess *semantic.Join) string {
	j := d.evidenceOf(guess)
	return joinPresent(" ", j.Basis, j.Fit.String(), j.Doubt)
}

func (d *Draft) evidenceOf(guess *semantic.Join) *infer.Join {
	if j := d.evidence[guess]; j != nil {
		return j
	}
	return new(infer.Join)
}

// CheckGuesses tries on a sample of rows the guesses that others have added to the draft, such as
// a language model. It drops those that fail, and the files of the rest give the rate of matches.
func (d *Draft) CheckGuesses(ctx context.Context, db *source.DB, cat *catalog.Catalog) error {
	entities := entitiesByName(d.existing.Entities, d.Definitions.Entities)
	var asked []*infer.Join
	for _, guess := range d.Guesses {
		if j := entities.inferred(cat, guess); j != nil && d.evidence[guess] == nil {
			asked, d.evidence[guess] = append(asked, j), j
		}
	}
	if err := infer.Try(ctx, db, cat, asked); err != nil {
		return fmt.Errorf("checking guessed joins: %w", err)
	}
	d.Guesses = slices.DeleteFunc(d.Guesses, func(guess *semantic.Join) bool {
		j := d.evidence[guess]
		fails := slices.Contains(asked, j) && j.Fit.Fails()
		if fails {
			d.Skipped = append(d.Skipped, Skip{"guessed " + defs.ID{Kind: defs.Join, Name: guess.Name}.String(), "only " + j.Fit.Rate()})
		}
		return fails
	})
	return nil
}
