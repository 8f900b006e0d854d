package hub

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// settings are those that the hub's own clients take from the environment.
type settings struct {
	endpoint, token string
	offline         bool
	// cache is the folder in which those clients keep their downloads.
	cache string
}

func readSettings() settings {
	home, _ := os.UserHomeDir() // without one, there is no token or cache to find
	path := func(variable, otherwise string) string {
		if rest, ok := strings.CutPrefix(env(variable), "~/"); ok {
			return filepath.Join(home, rest)
		}
		return cmp.Or(env(variable), otherwise)
	}
	hfHome := path("HF_HOME", filepath.Join(path("XDG_CACHE_HOME", filepath.Join(home, ".cache")), "huggingface"))
	s := settings{
		endpoint: cmp.Or(strings.TrimRight(env("HF_ENDPOINT"), "/"), "https://huggingface.co"),
		offline:  isTrue(cmp.Or(env("HF_HUB_OFFLINE"), env("TRANSFORMERS_OFFLINE"))),
		cache:    path("HF_HUB_CACHE", filepath.Join(hfHome, "hub")),
	}
	if !isTrue(env("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
		saved, _ := os.ReadFile(path("HF_TOKEN_PATH", filepath.Join(hfHome, "token"))) // few have signed in
		s.token = cmp.Or(env("HF_TOKEN"), strings.TrimSpace(string(saved)))
	}
	return s
}

func env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(value))
}
