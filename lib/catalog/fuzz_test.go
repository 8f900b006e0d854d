package catalog

import "testing"

func FuzzAStreamThatIsReadCanBeReadAgain(f *testing.F) {
	f.Add(stream)
	f.Add(sourceLine + `{"kind":"table","schema":"s","name":"t","columns":[{"name":"c","profile":{"shapes":{"email":1}},` +
		`"lineage":{"derivation":"copied","sources":[{"schema":"s","table":"t","column":"c"}]}}],"vector":"AAE="}` + "\n" + queryLine + endLine)
	f.Fuzz(func(t *testing.T, input string) {
		once, err := pipe(input)
		if err != nil {
			return
		}
		if _, err := pipe(once); err != nil {
			t.Errorf("%v in\n%s", err, once)
		}
	})
}
