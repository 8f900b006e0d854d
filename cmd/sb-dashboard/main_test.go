package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sb/lib/cli"
	"sb/lib/store"
)

func execute(ctx context.Context, out, errs io.Writer, args ...string) int {
	c := &cli.Command{Name: "sb-dashboard", Setup: setup}
	return c.Execute(ctx, cli.Streams{Out: out, Err: errs}, args)
}

func TestCommand(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.db")
	stream, err := os.Open("../../testdata/stores/shop.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	if _, err := store.LoadStream(t.Context(), path, stream); err != nil {
		t.Fatal(err)
	}

	ctx, interrupt := context.WithCancel(t.Context())
	stdout, w := io.Pipe()
	code := make(chan int, 1)
	go func() {
		defer w.Close()
		code <- execute(ctx, w, t.Output(), "--store-path", path, "--port", "0", "--no-open", "--pii-block", "contact")
	}()
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	if !regexp.MustCompile(`^http://127\.0\.0\.1:\d+/\w{26}/\n$`).MatchString(line) {
		t.Fatalf("the first line is %q", line)
	}
	link, _ := url.Parse(strings.TrimSpace(line))
	res, err := http.Get(link.String() + "pii?level=blocked")
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	if page, _ := io.ReadAll(res.Body); !strings.Contains(string(page), "public.customers.email") {
		t.Errorf("--pii-block is not shown:\n%s", page)
	}

	for args, want := range map[string]string{
		"--port " + link.Port():     "choose another --port",
		"--port 70000":              "from 0 to 65535",
		"--min-group-size 0":        "1 or more",
		"--url-env SB_NOT_SET":      "SB_NOT_SET is not set",
		"--demo --url-env X":        "a database of its own",
		"--store-path not-there.db": "there is no store",
	} {
		var out, errs strings.Builder
		code := execute(ctx, &out, &errs, append([]string{"--no-open", "--store-path", path}, strings.Fields(args)...)...)
		if code != 2 || out.Len() > 0 || !strings.Contains(errs.String(), want) {
			t.Errorf("%s: exit %d, stdout %q, stderr %q", args, code, &out, &errs)
		}
	}
	interrupt()
	if <-code != 0 {
		t.Error("an interrupt is how it ends, and should give exit status 0")
	}
}
