package tools

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/serve/envelope"
)

// The most of a definition's parts that an answer shows. Together they leave room for one
// column beside the largest entity.
const (
	maxExpressionBytes = 2000
	maxSynonymBytes    = 400
	maxShownValues     = 20
)

// trust says what a definition rests on.
type trust struct {
	Inference  semantic.Inference `json:"inference_method"`
	Validation string             `json:"validation_state"`
}

func trustOf(method semantic.Inference) trust { return trust{method, envelope.Applied} }

// expression returns a definition's text as an agent may read it: with no value that stands
// beside a guarded column. The owner has its bare names, and may be nil.
func (st *state) expression(owner *model.Entity, written string) string {
	if written == "" {
		return ""
	}
	return clipBytes(st.MaskDefinition(owner, written), maxExpressionBytes)
}

// clipBytes cuts a text to what takes about so many bytes as JSON.
func clipBytes(s string, bytes int) string {
	for size := len(envelope.Marshal(s)); size > bytes+len(`""`); size = len(envelope.Marshal(s)) {
		s = text.Clip(s, utf8.RuneCountInString(s)*bytes/size)
	}
	return s
}

func synonyms(all []string) []string { return fitting(all, maxSynonymBytes) }

func refs(fields []*model.Field) (names []string) {
	for _, f := range fields {
		names = append(names, f.Ref.String())
	}
	return names
}

// filterInfo is a definition's filter, as an agent is told of it.
type filterInfo struct {
	Column string      `json:"column"`
	Op     semantic.Op `json:"op"`
	// Values is left out where the column's values may not be shown.
	Values []string `json:"values,omitempty"`
}

func (st *state) filterInfos(filters []model.Filter) (infos []filterInfo) {
	for _, f := range filters {
		if f.Condition != nil {
			infos = append(infos, st.filterInfo(f))
		}
	}
	return infos
}

func (st *state) filterInfo(f model.Filter) filterInfo {
	info, values := filterInfo{Column: f.Ref.String(), Op: f.Def.Op}, f.Def.Values
	if st.Guard.Shows(f.Field) {
		for _, v := range values[:min(len(values), maxShownValues)] {
			info.Values = append(info.Values, text.Clip(v, 80))
		}
		if len(values) > maxShownValues {
			info.Values = append(info.Values, "…")
		}
	}
	return info
}

// noteCalendar tells of the defaults for time, if the operator has given any.
func (st *state) noteCalendar(env *envelope.Envelope) {
	if st.Model.Def.Calendar == nil {
		return
	}
	c := st.Model.Calendar
	sentences := []string{fmt.Sprintf("Unless a call says otherwise, time is in %s and weeks start on %s.", c.Zone, c.WeekStart)}
	if c.FiscalStart > time.January {
		sentences = append(sentences, fmt.Sprintf("The fiscal year starts on 1 %s.", c.FiscalStart))
	}
	if c.StoredZone != nil {
		sentences = append(sentences, fmt.Sprintf("Timestamps with no zone were written in %s, and are shifted like any other.", c.StoredZone))
	}
	env.Notes = append(env.Notes, strings.Join(sentences, " "))
}
