package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/operate/postgres"
)

// A rig runs sb's binaries against a private Postgres.
type rig struct {
	bin, work string
	server    *postgres.Server
}

// introspect loads a dump into a new database, and returns its stream.
func (r rig) introspect(ctx context.Context, dump string) ([]byte, error) {
	sql, err := unzip(dump)
	if err != nil {
		return nil, err
	}
	database := strings.TrimSuffix(filepath.Base(dump), ".sql.gz")
	if err := r.server.Exec(ctx, "postgres", "CREATE DATABASE "+catalog.Quote(database)); err != nil {
		return nil, err
	}
	psql, err := postgres.Client(ctx, "psql")
	if err != nil {
		return nil, err
	}
	url := r.server.URL(database)
	if _, err := pipe(sql, exec.CommandContext(ctx, psql, "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--dbname", url)); err != nil {
		return nil, err
	}
	introspect := r.command(ctx, "sb-introspect")
	introspect.Env = append(introspect.Environ(), "DATABASE_URL="+url)
	return pipe(nil, introspect)
}

func unzip(path string) ([]byte, error) {
	zipped, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

// serve takes a stream through the other stages into a new store, and connects
// to a server of that store.
func (r rig) serve(ctx context.Context, stream []byte, embed bool) (*mcp.ClientSession, error) {
	dir, err := os.MkdirTemp(r.work, "")
	if err != nil {
		return nil, err
	}
	store := "--store-path=" + filepath.Join(dir, "schemabrain.db")
	stages := []*exec.Cmd{r.command(ctx, "sb-tag")}
	if embed {
		stages = append(stages, r.command(ctx, "sb-embed", store))
	}
	if _, err := pipe(stream, append(stages, r.command(ctx, "sb-store", store))...); err != nil {
		return nil, err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "score-search"}, nil)
	return client.Connect(ctx, &mcp.CommandTransport{Command: r.command(ctx, "sb-mcp", store)}, nil)
}

func (r rig) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, filepath.Join(r.bin, name), args...)
}

// pipe gives each command the output of the one before.
func pipe(data []byte, commands ...*exec.Cmd) (_ []byte, err error) {
	for _, cmd := range commands {
		var stderr bytes.Buffer
		cmd.Stdin, cmd.Stderr = bytes.NewReader(data), &stderr
		if data, err = cmd.Output(); err != nil {
			return nil, fmt.Errorf("%s: %w\n%s", cmd.Path, err, &stderr)
		}
	}
	return data, nil
}

// findTables returns the names that find_relevant_tables gives, from the best.
func findTables(ctx context.Context, session *mcp.ClientSession, query string) ([]string, error) {
	type arguments struct {
		Query string `json:"query"`
		Limit int    `json:"limit"`
	}
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "find_relevant_tables", Arguments: arguments{query, limit}})
	if err != nil {
		return nil, err
	}
	var envelope string
	for _, content := range result.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			envelope = block.Text
		}
	}
	if status := gjson.Get(envelope, "status").Str; status == "" || status == "error" {
		return nil, fmt.Errorf("the server answered %s", envelope)
	}
	var names []string
	for _, name := range gjson.Get(envelope, "data.#.qualified_name").Array() {
		names = append(names, name.Str)
	}
	return names, nil
}
