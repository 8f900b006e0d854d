package web

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"sb/lib/cli/text"
)

// OpenBrowser shows a URL in the user's browser. It returns when the program that it started ends,
// which may be only when the browser does.
//
// That program gets no variable that holds the connection string, and none of Postgres's own,
// since a browser that it starts would keep them.
func OpenBrowser(url, connection string) error {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "PG") || connection != "" && strings.Contains(pair, connection)
	})
	for _, opener := range openers() {
		if path, err := exec.LookPath(opener[0]); err == nil {
			cmd := exec.Command(path, append(opener[1:], url)...)
			cmd.Env, cmd.SysProcAttr = slices.Concat(env, desktopVariables(env)), ownSession()
			return cmd.Run()
		}
	}
	return errors.New("no program to open one was found")
}

// openers lists the commands that may open a URL, best first.
func openers() [][]string {
	chosen := []string{os.Getenv("BROWSER")}
	switch runtime.GOOS {
	case "darwin":
		return [][]string{chosen, {"open"}}
	case "windows":
		return [][]string{chosen, {"rundll32", "url.dll,FileProtocolHandler"}}
	}
	return [][]string{chosen, {"wslview"}, {"xdg-open"}, {"x-www-browser"}}
}

var desktopNames = text.SetOf("DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS XDG_CURRENT_DESKTOP XDG_DATA_DIRS XDG_SESSION_TYPE")

// desktopVariables returns those by which a Linux program finds the user's screen, if this process
// lacks them. MCP hosts start a server with few variables, and a desktop leaves its own with systemd.
func desktopVariables(env []string) (pairs []string) {
	if runtime.GOOS != "linux" || os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "" {
		return nil
	}
	if os.Getenv("XDG_RUNTIME_DIR") == "" {
		pairs = []string{"XDG_RUNTIME_DIR=/run/user/" + strconv.Itoa(os.Getuid())}
	}
	cmd := exec.Command("systemctl", "--user", "show-environment")
	cmd.Env = slices.Concat(env, pairs)
	out, err := cmd.Output()
	if err != nil {
		return nil
	}
	for line := range strings.Lines(string(out)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		if quoted, ok := strings.CutPrefix(value, "$'"); ok {
			value = strings.TrimSuffix(quoted, "'")
		}
		if desktopNames.Has(name) {
			pairs = append(pairs, name+"="+value)
		}
	}
	return pairs
}
