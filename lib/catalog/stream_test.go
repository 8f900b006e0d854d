package catalog

import (
	"errors"
	"strings"
	"testing"
)

const (
	sourceLine = `{"kind":"source","format":1,"database":"shop","new":1}` + "\n"
	tableLine  = `{"kind":"table","schema":"public","name":"Café","type":"table","columns":[` +
		`{"name":"id","data_type":"integer","nullable":false,"pii_categories":[]},` +
		`{"name":"mail","data_type":"text","nullable":true,"pii_sensitivity":"pii","pii_categories":["contact","health"],"new":{"a":[1]}}],"new":"x"}` + "\n"
	queryLine = `{"kind":"query","sql_text":"SELECT 1","observation_count":2,"tables":[],"pii_categories":[],"new":null}` + "\n"
	endLine   = `{"kind":"end","tables":1,"queries":1,"new":true}` + "\n"
	stream    = sourceLine + tableLine + queryLine + `{"kind":"new","a":1}` + "\n" + endLine
)

func pipe(input string) (string, error) {
	var out strings.Builder
	err := Pipe(strings.NewReader(input), &out, func(*Catalog) error { return nil })
	return out.String(), err
}

func TestAStagePassesOnWhatItDoesNotKnow(t *testing.T) {
	for saved, input := range map[string]string{
		"as written":         stream,
		"with a BOM":         "\ufeff" + stream,
		"with CRLF":          strings.ReplaceAll(stream, "\n", "\r\n"),
		"with blank lines":   "\n" + strings.ReplaceAll(stream, "\n", " \n\n"),
		"with no last break": strings.TrimSpace(stream),
		"in capitals":        strings.NewReplacer(`"pii"`, `"PII"`, `"health"`, `"Health"`).Replace(stream),
	} {
		if got, err := pipe(input); got != stream || err != nil {
			t.Errorf("%s: %v\n%s", saved, err, got)
		}
	}
}

func TestAStreamCutAnywhereIsRefused(t *testing.T) {
	for n := range len(stream) - 1 {
		if got, err := pipe(stream[:n]); got != "" || err == nil {
			t.Fatalf("the first %d bytes give %q, %v", n, got, err)
		}
	}
	if _, err := pipe(sourceLine + tableLine); !errors.Is(err, ErrCut) {
		t.Errorf("got %v, want ErrCut", err)
	}
}

func TestAFaultInTheStreamIsNamed(t *testing.T) {
	changed := func(from, to string) string { return strings.Replace(stream, from, to, 1) }
	for want, input := range map[string]string{
		"line 1 of the stream: not a source record": tableLine,
		"tables has the wrong type: string":         changed(`"tables":1`, `"tables":"1"`),
		"format is 2":                               changed(`"format":1`, `"format":2`),
		"a second source":                           sourceLine + stream,
		"follows the end":                           stream + tableLine,
		"public.Café appears twice":                 changed(tableLine, tableLine+tableLine),
		"but 0 and 1 arrived":                       changed(tableLine, ""),
		`has no "kind"`:                             changed(`"kind":"new",`, ""),
		"has no name":                               changed(`"columns":[`, `"columns":[null,`),
		`unknown category "helth"`:                  changed("health", "helth"),
		`unknown sensitivity "top"`:                 changed(`"pii"`, `"top"`),
		"do not pair up":                            changed(`"columns":[`, `"foreign_keys":[{"columns":["id"]}],"columns":[`),
		"over the limit of 16 MiB":                  sourceLine + strings.Repeat(" ", MaxRecordBytes+1),
		"line 2 of the stream: not UTF-8":           changed("é", "\xe9"),
	} {
		if _, err := pipe(input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
