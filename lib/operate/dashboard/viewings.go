package dashboard

import (
	"slices"

	"sb/lib/audit"
	"sb/lib/serve/tools"
	"sb/lib/serve/viewlink"
)

// A viewing is the row of a person's look at an answer.
type viewing struct {
	call
	// Asked is the call that was given the link, or nil if the log does not have it.
	Asked *call
}

type viewingsData struct {
	callList
	Viewings []viewing
}

func viewingsPage(r *request) (any, error) {
	list, err := r.listCalls("", tools.ViewTool)
	data := viewingsData{callList: list}
	if len(list.Calls) == 0 {
		return data, err
	}
	var links []string
	for _, c := range list.Calls {
		links = append(links, c.LinkID.Value)
	}
	oldest := list.Calls[len(list.Calls)-1].Time()
	asked, err := r.log.FindLinks(r.ctx, links, oldest.Add(-viewlink.Lifetime))
	for _, c := range list.Calls {
		v := viewing{call: c}
		if i := slices.IndexFunc(asked, func(row audit.Row) bool { return row.LinkID == c.LinkID }); i >= 0 {
			v.Asked = &call{Row: asked[i]}
		}
		data.Viewings = append(data.Viewings, v)
	}
	return data, err
}
