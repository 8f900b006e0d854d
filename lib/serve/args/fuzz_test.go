package args

import (
	"bytes"
	"encoding/json"
	"testing"
)

type fuzzed struct {
	Name  string   `json:"name,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	Limit *int     `json:"limit,omitempty"`
	Fill  bool     `json:"fill,omitempty"`
	Items []struct {
		Key   string          `json:"key,omitempty"`
		Value json.RawMessage `json:"value,omitempty"`
	} `json:"items,omitempty"`
}

// FuzzDecode checks that what was read, even beside an error, can be sent
// again, and then means the same to Decode and to encoding/json.
func FuzzDecode(f *testing.F) {
	for _, s := range []string{
		``, `null`, `[]`, `{"name":"a","name":"b"}`, `{"nmae":1}`, `{"limit":1e400}`, `"{\"name\":\"\\ud800\"}"`,
		`{"name":"é","tags":["a","b"],"limit":5,"fill":true,"items":[{"key":"k","value":[1,null,{"a":1e99}]}]}`,
		`{"tags":"[\"a\"]","limit":" 5.0 ","fill":"true","items":"{\"key\":\"k\"}"}`, `{"tags":"a","items":[null,{"value":null}]}`,
	} {
		f.Add([]byte(s))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, ours, theirs fuzzed
		if err := Decode(data, &first); err != nil && len(err.Error()) > 1000 {
			t.Errorf("the error is too long: %v", err)
		}
		sent := encode(t, first)
		if err := Decode(sent, &ours); err != nil && len(sent) <= MaxBytes {
			t.Fatalf("%s: %v", sent, err)
		}
		if err := json.Unmarshal(sent, &theirs); err != nil {
			t.Fatalf("%s: %v", sent, err)
		}
		if a, b := encode(t, ours), encode(t, theirs); !bytes.Equal(a, b) && len(sent) <= MaxBytes {
			t.Errorf("%s was read as %s, not %s", sent, a, b)
		}
	})
}

func encode(t *testing.T, v fuzzed) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
