package envelope

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/model/semantic"
)

func TestJSONIsCompactAndWhole(t *testing.T) {
	const want = `{"status":"success","data":"a<b","error":null,"confidence":null,"provenance":null,"follow_up_hints":null,` +
		`"degradation_reason":null,"notes":[],"charter_version":"1.2","token_estimate":45}`
	if got := (Envelope{Status: Success, Data: "a<b"}).JSON(); string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestFromErrorShowsOnlyOurOwnWords(t *testing.T) {
	for want, err := range map[string]error{
		`["refused","pii_blocked",null]`:    Errorf(PIIBlocked, "no"),
		`["refused","policy_blocked",null]`: Errorf(PolicyBlocked, "no"),
		`["error","unknown_name",{}]`:       fmt.Errorf("row value: %w", Errorf(UnknownName, "no").Try("list_entities", NoArgs{})),
		`["error","internal_error",null]`:   errors.New("row value"),
	} {
		encoded := string(FromError(err).JSON())
		if got := gjson.Get(encoded, "[status,error.kind,error.recovery.suggested_args]").Raw; got != want || strings.Contains(encoded, "row value") {
			t.Errorf("got %s, want %s", encoded, want)
		}
	}
}

func TestAnAnswerIsTrustedAsFarAsItsWeakestPart(t *testing.T) {
	for want, methods := range map[string][]semantic.Inference{
		"HIGH schema manually_authored": nil,
		"HIGH schema fk_constraint":     {semantic.FromConstraint, semantic.ManuallyAuthored},
		"MEDIUM llm llm_suggested":      {semantic.FromConstraint, semantic.FromLLM},
		"MEDIUM inferred name_match":    {semantic.FromNames, semantic.ManuallyAuthored},
	} {
		var e Envelope
		e.Trust(methods...)
		if got := fmt.Sprintf("%s %s %s", e.Confidence.Value, e.Provenance.Source, e.Provenance.Inference.Value); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		e.Degrade(RowSecurity, "note")
		if e.Status != Degraded || e.Confidence.Value != Medium || len(e.Notes) != 1 {
			t.Errorf("once degraded: %s", e.JSON())
		}
	}
}
