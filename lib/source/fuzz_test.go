package source

import (
	"net/url"
	"strings"
	"testing"
)

// A password pasted in as it is may spoil the string, but reaches no message.
// One that is escaped is read whole.
func FuzzPassword(f *testing.F) {
	for _, s := range []string{"", "@", "/", "?", "#", "%", ":1/", " x=", "'", `\`, "&", ","} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, middle string) {
		// These options make the parser read a file that the input names.
		if lower := strings.ToLower(middle); strings.Contains(lower, "ssl") || strings.Contains(lower, "file") || strings.Contains(middle, "\x00") {
			t.Skip()
		}
		password := "hunter" + middle + "zwei"
		for _, form := range []string{"postgres://u:*@localhost/db", "postgres://localhost/db?password=*", "u:*@localhost/db", "host=localhost password=*"} {
			if _, err := ParseConnection(strings.Replace(form, "*", password, 1)); err != nil && (strings.Contains(err.Error(), "hunter") || strings.Contains(err.Error(), "zwei")) {
				t.Errorf("%s: %v", form, err)
			}
		}
		for _, conn := range []string{
			"postgres://" + url.UserPassword("u", password).String() + "@localhost/db",
			"host=localhost password='" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(password) + "'",
		} {
			if config, err := ParseConnection(conn); err != nil || config.ConnConfig.Password != password {
				t.Errorf("%q is misread: %v", conn, err)
			}
		}
	})
}
