package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	binDir  = "usr/local/bin"
	homeDir = "var/lib/sb"
	// userID is the user and the group that images without a shell commonly run as.
	userID = 65532
)

// epoch is the time of everything in the image, which no clock then changes.
var epoch = time.Unix(0, 0).UTC()

// A file is a folder if its name ends in a slash.
type file struct {
	name  string
	mode  int64
	owner int
	data  []byte
}

// baseFiles are all that the programs want of a system.
func baseFiles(ctx context.Context) ([]file, error) {
	zones, err := zoneFiles(ctx)
	return append([]file{
		{name: "etc/passwd", mode: 0o644, data: fmt.Appendf(nil, "root:x:0:0::/:/sbin/nologin\nsb:x:%d:%[1]d::/%s:/sbin/nologin\n", userID, homeDir)},
		{name: "etc/group", mode: 0o644, data: fmt.Appendf(nil, "root:x:0:\nsb:x:%d:\n", userID)},
		{name: "etc/ssl/certs/ca-certificates.crt", mode: 0o644, data: certificates()},
		{name: "tmp/", mode: 0o1777},
		// Group 0 is for platforms that run an image as a user of their own choice.
		{name: homeDir + "/", mode: 0o770, owner: userID},
	}, zones...), err
}

// certificates returns Mozilla's roots. Those that it trusts only in part are
// left out, since a PEM file cannot say so.
func certificates() []byte {
	var all []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			all = append(all, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return all
}

// zoneFiles returns the time zones that come with Go.
func zoneFiles(ctx context.Context) ([]file, error) {
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return nil, fmt.Errorf("go env GOROOT: %w", err)
	}
	zones, err := zip.OpenReader(filepath.Join(strings.TrimSpace(string(root)), "lib", "time", "zoneinfo.zip"))
	if err != nil {
		return nil, fmt.Errorf("read Go's time zones: %w", err)
	}
	defer zones.Close()
	return filesOf(zones, "usr/share/zoneinfo", 0o644)
}

// filesOf reads a tree, in the order of its names, to be put under a folder.
func filesOf(tree fs.FS, under string, mode int64) (files []file, err error) {
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		files = append(files, file{name: path.Join(under, name), mode: mode, data: data})
		return err
	})
	return files, err
}

// tarOf writes each file after the folders that lead to it.
func tarOf(files []file) ([]byte, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	written := map[string]bool{"./": true}
	var add func(file) error
	add = func(f file) error {
		if written[f.name] {
			return nil
		}
		written[f.name] = true
		if err := add(file{name: path.Dir(path.Clean(f.name)) + "/", mode: 0o755}); err != nil {
			return err
		}
		if err := w.WriteHeader(&tar.Header{Name: f.name, Mode: f.mode, Uid: f.owner, Size: int64(len(f.data)), ModTime: epoch}); err != nil {
			return err
		}
		_, err := w.Write(f.data)
		return err
	}
	for _, f := range files {
		if err := add(f); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}

func newLayer(files []file) (v1.Layer, error) {
	archive, err := tarOf(files)
	if err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive)), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressionLevel(6), tarball.WithCompressedCaching)
}
