package tagger

import (
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
)

const commentEvidence = "the comment says"

func (c *column) commentClauses() []string {
	const longest = 400
	return strings.FieldsFunc(text.Clip(c.Comment, longest), func(r rune) bool { return strings.ContainsRune(".,;()[]\n", r) })
}

// byComment reads the comment's opening words as a name. A vague term does not
// count there: prose calls any key an identification number.
func (c *column) byComment() catalog.Tag {
	clauses := c.commentClauses()
	if len(clauses) == 0 || c.form == keyForm || c.name.last().role&about != 0 {
		return catalog.Tag{}
	}
	name := nounPhrase(c.read(clauses[0]))
	return c.byHits(name, slices.DeleteFunc(c.hits(name), func(h hit) bool { return h.rule.Vague }), commentEvidence)
}

// nounPhrase cuts a clause at its first verb or preposition.
func nounPhrase(clause phrase) phrase {
	if i := slices.IndexFunc(clause, func(w *word) bool { return w.role&stop != 0 }); i >= 0 {
		clause = clause[:i]
	}
	if len(clause) > 0 && (clause[0].role&(flag|verb) != 0 || clause[0].text == "number") {
		return nil // "number of", "whether"
	}
	return clause
}

// byMarker heeds a marker such as "PII" anywhere in the comment.
func (c *column) byMarker() catalog.Tag {
	for _, clause := range c.commentClauses() {
		words := c.read(clause)
		for i := range words {
			if slices.ContainsFunc(c.markers, words[i:].hasPrefix) && !slices.ContainsFunc(names.Words(clause), names.Prose().Negations.Has) {
				return catalog.Tag{Sensitivity: catalog.PII, Reason: commentEvidence + " that it is personal"}
			}
		}
	}
	return catalog.Tag{}
}
