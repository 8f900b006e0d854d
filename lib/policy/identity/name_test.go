package identity

import "testing"

func TestShortName(t *testing.T) {
	const issuer = "https://login.example.com/realms/acme"
	for want, person := range map[string]string{
		"kim@example.com": (&Identity{Issuer: issuer, Subject: "7 <lee@example.com>", Email: "kim@example.com"}).Person(),
		"a#1":             (&Identity{Issuer: issuer, Subject: "a#1"}).Person(),
		"token#reports":   (&Identity{Issuer: "token", Subject: "reports"}).Person(),
		"ada":             "ada",
	} {
		if got := ShortName(person); got != want {
			t.Errorf("%s is shown as %s", person, got)
		}
	}
}
