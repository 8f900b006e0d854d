package dashboard

import "sb/lib/serve/envelope"

type refusalsData struct {
	callList
	// Sampled counts the newest refusals, which the shares are of.
	Sampled                                int
	Reasons, Columns, Categories, Entities []share
}

func refusalsPage(r *request) (any, error) {
	list, err := r.listCalls(envelope.Refused, "")
	if err != nil {
		return nil, err
	}
	list.filter.Limit = sampleRows
	sample, err := r.log.List(r.ctx, list.filter)
	var reasons, columns, categories, entities []string
	for _, row := range sample {
		reasons = append(reasons, string(row.ErrorKind.Value))
		columns = append(columns, row.Columns...)
		categories = append(categories, call{Row: row}.CategoryNames()...)
		entities = append(entities, row.Anchor.Value)
	}
	return refusalsData{list, len(sample), commonest(reasons), commonest(columns), commonest(categories), commonest(entities)}, err
}
