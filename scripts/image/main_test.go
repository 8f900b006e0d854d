package main

import (
	"archive/tar"
	"bytes"
	"crypto/x509"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"sb/lib/test/sbtest"
)

// build packs a program for each architecture, made at the given time with the given mode.
func build(t *testing.T, made time.Time, mode os.FileMode) []byte {
	root := t.TempDir()
	dirs := []string{filepath.Join(root, "amd64"), filepath.Join(root, "arm64")}
	for _, dir := range dirs {
		program := filepath.Join(dir, "sb-mcp")
		sbtest.Check(t, os.Mkdir(dir, 0o700))
		sbtest.Check(t, os.WriteFile(program, []byte(filepath.Base(dir)), mode))
		sbtest.Check(t, os.Chtimes(program, made, made))
	}
	output := filepath.Join(root, "image.tar")
	sbtest.Must(write(t.Context(), output, "1.0+test", dirs))
	return sbtest.Must(os.ReadFile(output))
}

func untar(r io.Reader) (headers map[string]*tar.Header, data map[string][]byte) {
	headers, data = map[string]*tar.Header{}, map[string][]byte{}
	archive := tar.NewReader(r)
	for h, err := archive.Next(); err == nil; h, err = archive.Next() {
		name := filepath.Clean(h.Name)
		headers[name], data[name] = h, sbtest.Must(io.ReadAll(archive))
	}
	return headers, data
}

func TestImage(t *testing.T) {
	archive := build(t, time.Now(), 0o700)
	if !bytes.Equal(archive, build(t, time.Now().Add(-time.Hour), 0o777)) {
		t.Error("the image depends on the times or modes of its programs")
	}
	dir := t.TempDir()
	headers, data := untar(bytes.NewReader(archive))
	for name, h := range headers {
		if path := filepath.Join(dir, name); h.Typeflag == tar.TypeReg {
			sbtest.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
			sbtest.Check(t, os.WriteFile(path, data[name], 0o600))
		}
	}
	outer := sbtest.Must(layout.ImageIndexFromPath(dir))
	sbtest.Check(t, validate.Index(outer))
	tagged := sbtest.Must(outer.IndexManifest()).Manifests[0]
	index := sbtest.Must(outer.ImageIndex(tagged.Digest))
	images := sbtest.Must(index.IndexManifest()).Manifests
	if tag := tagged.Annotations["org.opencontainers.image.ref.name"]; tag != "1.0_test" || len(images) != 2 {
		t.Fatalf("%d images, tagged %q", len(images), tag)
	}
	for _, listed := range images {
		image := sbtest.Must(index.Image(listed.Digest))
		config := sbtest.Must(image.ConfigFile()).Config
		headers, data := untar(mutate.Extract(image))
		if program := config.Entrypoint[0][1:]; string(data[program]) != listed.Platform.Architecture || headers[program].Mode != 0o755 || headers[program].Uid != 0 {
			t.Errorf("%s starts %q, %+v", listed.Platform, data[program], headers[program])
		}
		if home := headers[config.WorkingDir[1:]]; config.User != "65532:65532" || home.Uid != 65532 {
			t.Errorf("the user is %s, and the working folder %+v", config.User, home)
		}
		if !x509.NewCertPool().AppendCertsFromPEM(data["etc/ssl/certs/ca-certificates.crt"]) {
			t.Error("there are no certificates")
		}
		sbtest.Must(time.LoadLocationFromTZData("Paris", data["usr/share/zoneinfo/Europe/Paris"]))
	}
}
