// Command image packs sb's programs as an OCI image, with no daemon and no base
// image. `make image` runs it, and docs/install.md says what the image holds.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"sb/lib/cli"
)

func main() {
	cli.Main(&cli.Command{
		Name:     "image",
		Args:     "DIR...",
		Summary:  "Write an OCI archive with an image for each DIR of Linux programs, and print its digest.",
		Help:     "A folder's name is its architecture. The same programs and the same Go give the same bytes.",
		Examples: []string{"go run ./scripts/image --tag 1.0 --output sb.tar build/amd64 build/arm64"},
		Setup: func(fs *flag.FlagSet) cli.Run {
			tag := fs.String("tag", "dev", "the image's `version`")
			output := fs.String("output", "image.tar", "the `file` to write")
			return func(ctx context.Context, std cli.Streams, dirs []string) error {
				digest, err := write(ctx, *output, *tag, dirs)
				if err == nil {
					_, err = fmt.Fprintln(std.Out, *output, digest)
				}
				return err
			}
		},
	})
}

// notInTag matches what a version may hold and a tag may not, such as a plus sign.
var notInTag = regexp.MustCompile(`[^\w.-]`)

func write(ctx context.Context, output, version string, dirs []string) (v1.Hash, error) {
	if len(dirs) == 0 {
		return v1.Hash{}, errors.New("name a folder of programs")
	}
	base, err := baseFiles(ctx)
	if err != nil {
		return v1.Hash{}, err
	}
	var index v1.ImageIndex = empty.Index
	for _, dir := range dirs {
		platform := v1.Platform{OS: "linux", Architecture: filepath.Base(dir)}
		programs, err := filesOf(os.DirFS(dir), binDir, 0o755)
		if err != nil {
			return v1.Hash{}, fmt.Errorf("read %s: %w", dir, err)
		}
		image, err := newImage(platform, version, base, programs)
		if err != nil {
			return v1.Hash{}, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &platform}})
	}
	if err := writeArchive(output, notInTag.ReplaceAllString(version, "_"), index); err != nil {
		return v1.Hash{}, err
	}
	return index.Digest()
}

// newImage makes a layer of each list of files.
func newImage(platform v1.Platform, version string, layers ...[]file) (v1.Image, error) {
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, Created: v1.Time{Time: epoch}, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			User:       fmt.Sprintf("%d:%[1]d", userID),
			Entrypoint: []string{"/" + binDir + "/sb-mcp"},
			WorkingDir: "/" + homeDir,
			Env:        []string{"PATH=/" + binDir, "HOME=/" + homeDir},
			Labels:     map[string]string{"org.opencontainers.image.title": "sb", "org.opencontainers.image.version": version},
		},
	})
	if err != nil {
		return nil, err
	}
	image = mutate.ConfigMediaType(mutate.MediaType(image, types.OCIManifestSchema1), types.OCIConfigJSON)
	for _, files := range layers {
		layer, err := newLayer(files)
		if err != nil {
			return nil, err
		}
		image, err = mutate.Append(image, mutate.Addendum{Layer: layer, History: v1.History{Created: v1.Time{Time: epoch}}})
		if err != nil {
			return nil, err
		}
	}
	return image, nil
}

// writeArchive writes the index as an OCI layout within a tar file.
func writeArchive(output, tag string, index v1.ImageIndex) error {
	dir, err := os.MkdirTemp("", "sb-image")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	// The second name is the one that containerd and Docker give an image that they load.
	names := map[string]string{"org.opencontainers.image.ref.name": tag, "io.containerd.image.name": "localhost/sb:" + tag}
	if err := path.AppendIndex(index, layout.WithAnnotations(names)); err != nil {
		return err
	}
	files, err := filesOf(os.DirFS(dir), "", 0o644)
	if err != nil {
		return err
	}
	archive, err := tarOf(files)
	if err != nil {
		return err
	}
	return os.WriteFile(output, archive, 0o644)
}
