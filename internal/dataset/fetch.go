package dataset

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// No catalogue file comes near this, packed or not.
const maxCatalogueBytes = 1 << 30

// find returns a catalogue file's path in a folder, gzipped or not, or "".
func (f file) find(folder string) string {
	for _, name := range []string{f.name, f.name + ".gz"} {
		if _, err := os.Stat(filepath.Join(folder, name)); folder != "" && err == nil {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

func (f file) verify(path string) error {
	content, err := os.Open(path)
	if err != nil {
		return err
	}
	defer content.Close()
	buffered := bufio.NewReader(content)
	var r io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" && !strings.HasSuffix(f.name, ".gz") {
		r, err = gzip.NewReader(r)
	}
	h := sha256.New()
	if err == nil {
		_, err = io.Copy(h, io.LimitReader(r, maxCatalogueBytes))
	}
	if got := hex.EncodeToString(h.Sum(nil)); err != nil || got != f.sha256 {
		return errorf("its SHA-256 is not the catalogue's %s", f.sha256)
	}
	return nil
}

// Fetch returns the paths of a catalogue entry's files, downloading those that are not at hand.
func (l *Loader) Fetch(ctx context.Context, name string) (paths []string, err error) {
	for _, f := range catalogue[name].files() {
		path, err := l.fetch(ctx, f)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func (l *Loader) fetch(ctx context.Context, f file) (string, error) {
	if path := f.find(l.DataDir); path != "" {
		if err := f.verify(path); err != nil {
			return "", errorf("%s: %v; replace the file, or read it as your own with `path`", path, err)
		}
		return path, nil
	}
	if path := f.find(l.CacheDir); path != "" && f.verify(path) == nil {
		return path, nil
	}
	const wayOut = "put it in a folder and name that with --data-dir or PCSWEEP_DATA_DIR"
	if len(f.urls) == 0 || l.CacheDir == "" {
		return "", errorf("%s is not at hand and cannot be downloaded; %s", f.name, wayOut)
	}
	var failures []error
	for _, url := range f.urls {
		path, err := l.download(ctx, f, url)
		if err == nil || ctx.Err() != nil {
			return path, err
		}
		failures = append(failures, err)
	}
	return "", fmt.Errorf("downloading %s: %w; without a network, %s", f.name, errors.Join(failures...), wayOut)
}

// download lets a file into the cache only once its checksum is right.
func (l *Loader) download(ctx context.Context, f file, url string) (string, error) {
	if err := os.MkdirAll(l.CacheDir, 0o777); err != nil {
		return "", err
	}
	partial, err := l.save(ctx, url, l.CacheDir, maxCatalogueBytes)
	if err != nil {
		return "", err
	}
	defer os.Remove(partial)
	if err := f.verify(partial); err != nil {
		return "", errorf("%s: %v", url, err)
	}
	path := filepath.Join(l.CacheDir, f.name)
	if strings.HasSuffix(url, f.name+".gz") {
		path += ".gz"
	}
	return path, os.Rename(partial, path)
}
