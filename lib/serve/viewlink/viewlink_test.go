package viewlink

import (
	"bytes"
	"encoding/hex"
	"testing"
)

func TestOnlyItsOwnSecretOpensACall(t *testing.T) {
	const arguments = `{"where":"email = 'ada@example.com'"}`
	secret := New()
	sealed := secret.Seal("query", []byte(arguments))
	if got, err := secret.Open("query", sealed); string(got) != arguments || err != nil || bytes.Contains(sealed, []byte("ada@")) {
		t.Errorf("%q opened as %q, %v", sealed, got, err)
	}
	if shorter := secret.Seal("query", []byte(`{"where":"email = 'a@b.c'"}`)); len(shorter) != len(sealed) {
		t.Errorf("the sizes %d and %d tell two values apart", len(shorter), len(sealed))
	}
	if _, err := New().Open("query", sealed); err == nil {
		t.Error("another secret opened it")
	}
	if _, err := secret.Open("get_metric", sealed); err == nil {
		t.Error("it opened as a call of another tool")
	}
	for i := range sealed {
		changed := bytes.Clone(sealed)
		changed[i] ^= 1
		if _, err := secret.Open("query", changed); err == nil {
			t.Errorf("it opened with byte %d changed", i)
		}
	}
}

// Servers of several releases may share a log, so the format must not drift.
func TestStoredFormat(t *testing.T) {
	const secret Secret = "4fQ9zKp2LmXw7TbR1cVd"
	sealed, _ := hex.DecodeString("c7302c67541b047fbc1c57ee1f5decdad38cc42ca601466976cbc2b424a9ee7b")
	if got, err := secret.Open("query", sealed); string(got) != "{}" || err != nil || secret.ID() != "97b8f4a4c199ea124d591693" {
		t.Errorf("%s opened as %q, %v", secret.ID(), got, err)
	}
}

func TestParse(t *testing.T) {
	secret := string(New())
	for link, ok := range map[string]bool{
		secret: true, " http://127.0.0.1:50123/" + secret + "\n": true, "https://sb.example.com/view/" + secret: true,
		"": false, secret[1:]: false, secret + "x": false, secret[1:] + "?": false, "http://127.0.0.1:50123/": false,
	} {
		if got, err := Parse(link); (err == nil) != ok || ok && string(got) != secret {
			t.Errorf("%q gave %q, %v", link, got, err)
		}
	}
}
