package dbt

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"sb/lib/cli/text"
)

// MaxManifestBytes is the size limit of a manifest.
const MaxManifestBytes = 512 << 20

// The versions of the manifest that are read: dbt 1.5 wrote the first.
const oldestVersion, newestVersion = 9, 12

var (
	schemaVersion = regexp.MustCompile(`/dbt/manifest/v(\d+)\.json$`)
	adapters      = []string{"postgres", "alloydb", "timescaledb"}

	errNotManifest = errors.New("this is not a dbt manifest\ndbt parse writes one to target/manifest.json")
)

// A manifest holds the parts of manifest.json that are used. Each list is in
// the order of its ids, which the file's order is not from run to run.
type manifest struct {
	nodes, semanticModels, metrics, disabled []gjson.Result
}

func readManifest(r io.Reader) (*manifest, error) {
	in := bufio.NewReader(text.NewReader(r))
	if head, err := in.Peek(in.Size()); err == nil && !bytes.Contains(head, []byte("{")) {
		return nil, errNotManifest // before reading all of some other large file
	}
	data, err := io.ReadAll(io.LimitReader(in, MaxManifestBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the manifest: %w", err)
	case len(data) > MaxManifestBytes:
		return nil, fmt.Errorf("the manifest is over the limit of %d MiB", MaxManifestBytes>>20)
	case !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")):
		return nil, errNotManifest
	case !json.Valid(data): // gjson would read what there is
		return nil, errors.New("the manifest is cut short or is not JSON\ndbt parse writes it afresh")
	}
	parts := gjson.ParseBytes(data).Map()
	if err := checkMetadata(parts["metadata"]); err != nil {
		return nil, err
	}
	m := &manifest{
		nodes:          slices.Concat(members(parts["nodes"]), members(parts["sources"])),
		semanticModels: members(parts["semantic_models"]),
		metrics:        members(parts["metrics"]),
	}
	for _, versions := range members(parts["disabled"]) {
		m.disabled = append(m.disabled, versions.Get("0"))
	}
	return m, nil
}

func checkMetadata(metadata gjson.Result) error {
	match := schemaVersion.FindStringSubmatch(metadata.Get("dbt_schema_version").Str)
	if match == nil {
		return errNotManifest
	}
	if version, _ := strconv.Atoi(match[1]); version < oldestVersion || version > newestVersion {
		return fmt.Errorf("the manifest has version %.10s, and sb reads versions %d (dbt 1.5) to %d", match[1], oldestVersion, newestVersion)
	}
	if adapter := metadata.Get("adapter_type").Str; !slices.Contains(adapters, adapter) {
		return fmt.Errorf("the manifest is for the adapter %.40q, whose names and SQL are not Postgres's\nrun dbt parse with a Postgres target", adapter)
	}
	return nil
}

func members(object gjson.Result) []gjson.Result {
	byID := object.Map()
	var values []gjson.Result
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		values = append(values, byID[id])
	}
	return values
}

func stringsOf(list gjson.Result) []string {
	var items []string
	for _, item := range list.Array() {
		items = append(items, item.String())
	}
	return items
}

// given reports whether a field is there and is not null.
func given(field gjson.Result) bool { return field.Type != gjson.Null }
