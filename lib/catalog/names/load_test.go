package names

import (
	"io/fs"
	"path"
	"reflect"
	"strings"
	"testing"

	"sb/lib/cli/text"
)

// Loading panics on a list with no field, and on a field with no list.
func TestEveryFileLoadsAndExplainsItsLists(t *testing.T) {
	loaded := map[string]any{
		"abbreviations": Abbreviations(), "dictionary": dictionaryFile(), "fields": fieldsFile(), "keys": Keys(), "periods": Periods(),
		"joins": Joins(), "marks": Marks(), "pieces": piecesFile(), "plurals": Plurals(), "prose": Prose(), "quantities": Quantities(),
		"frameworks": Frameworks(), "rows": Rows(), "tables": Tables(), "times": Times(), "units": Units(),
	}
	files, err := fs.Glob(vocabularyFiles, "vocabulary/*")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if loaded[strings.TrimSuffix(path.Base(file), ".txt")] == nil {
			t.Errorf("this test does not load %s", file)
		}
		data, err := vocabularyFiles.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var before string
		for line := range strings.Lines(string(data)) {
			if strings.HasPrefix(line, "[") && !strings.HasPrefix(before, "#") {
				t.Errorf("%s: no comment says what %s is for", file, strings.TrimSpace(line))
			}
			before = line
		}
	}
}

func TestEachKindOfList(t *testing.T) {
	type lists struct {
		Set     text.Set
		Ordered []string
		Lines   [][]string
		Map     map[string]string
	}
	const file = "# a comment\n[Set]\na b # another\r\nc\n\n[Ordered]\nb\na\n[Lines]\na b\nc\n[Map]\ntime zone: tz zone"
	want := lists{text.SetOf("a b c"), []string{"b", "a"}, [][]string{{"a", "b"}, {"c"}}, map[string]string{"tz": "time zone", "zone": "time zone"}}
	var got lists
	if err := parseLists(file, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSlipsInAFileAreNamed(t *testing.T) {
	for file, want := range map[string]string{
		"[Vrebs]\npaid: payment":          "[Vrebs] is unknown",
		"[Verbs]\npaid: payment\n[Verbs]": "given twice",
		"[Verbs]":                         "[Verbs] is missing",
		"paid: payment":                   "is in no list",
		"[Verbs]\npaid payment":           "needs a colon",
	} {
		err := parseLists(file, new(struct{ Verbs map[string]string }))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", file, err, want)
		}
	}
}
