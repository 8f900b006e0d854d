package web

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"sb/lib/test/sbtest"
)

func TestOpenBrowser(t *testing.T) {
	sbtest.SkipOnWindows(t, "the stand-ins are shell scripts")
	const connection = "postgres://u:hunter2@db.invalid/x"
	bin := t.TempDir()
	for name, value := range map[string]string{"PATH": bin, "BROWSER": "", "DISPLAY": "", "WAYLAND_DISPLAY": "", "MY_URL": connection, "PGPASSWORD": "hunter2"} {
		t.Setenv(name, value)
	}
	if err := OpenBrowser("http://127.0.0.1:1/", connection); err == nil {
		t.Error("with no opener there is no error")
	}

	seen := filepath.Join(bin, "seen")
	for name, script := range map[string]string{
		"my-browser": `echo "$1|$MY_URL$PGPASSWORD$OTHER|$DISPLAY $DBUS_SESSION_BUS_ADDRESS" > ` + seen,
		"systemctl":  `echo DISPLAY=:7; echo OTHER=x; echo "DBUS_SESSION_BUS_ADDRESS=\$'unix:path=a;b'"`,
	} {
		sbtest.Check(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	}
	t.Setenv("BROWSER", "my-browser")
	sbtest.Check(t, OpenBrowser("http://127.0.0.1:1/?a&b", connection))
	want := "http://127.0.0.1:1/?a&b||"
	if runtime.GOOS == "linux" {
		want += ":7 unix:path=a;b"
	}
	if got := string(sbtest.Must(os.ReadFile(seen))); !strings.HasPrefix(got, want) {
		t.Errorf("the browser saw %q, want %q", got, want)
	}
}
