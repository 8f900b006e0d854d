package dashboard

import (
	"net/url"

	"sb/lib/operate/usage"
	"sb/lib/serve/envelope"
)

type refusalsData struct {
	callList
	// Sampled counts the newest refusals, which the columns and the shares are of.
	Sampled                       int
	Columns                       []usage.RefusedColumn
	Reasons, Categories, Entities ranking
}

// A ranking is shares of the refusals.
type ranking struct {
	Title  string
	Shares []share
	Form   filterForm
}

// SearchFor returns a link to the same page and filter, with another search.
func (form filterForm) SearchFor(words string) string {
	query := url.Values{"q": {words}}
	for key, value := range map[string]string{"caller": form.Caller, "since": form.Since, "until": form.Until} {
		if value != "" {
			query.Set(key, value)
		}
	}
	return "?" + query.Encode()
}

func refusalsPage(r *request) (any, error) {
	list, err := r.listCalls(envelope.Refused, "")
	if err != nil {
		return nil, err
	}
	list.filter.Limit = usage.RefusalRows
	sample, err := r.log.List(r.ctx, list.filter)
	var reasons, categories, entities []string
	for _, row := range sample {
		reasons = append(reasons, string(row.ErrorKind.Value))
		categories = append(categories, call{Row: row}.CategoryNames()...)
		entities = append(entities, row.Anchor.Value)
	}
	rank := func(title string, names []string) ranking { return ranking{title, commonest(names), list.Form} }
	return refusalsData{
		list, len(sample), usage.Refusals(sample, r.View, r.flags),
		rank("By reason", reasons), rank("By category", categories), rank("By entity", entities),
	}, err
}
