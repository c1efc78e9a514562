package cache_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/cache"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// read returns the content of a name, which is the name itself.
func read(d *cache.Disk, name string, downloads *atomic.Int64) error {
	r, size, err := d.Open(name, func() (io.ReadCloser, int64, error) {
		downloads.Add(1)
		return io.NopCloser(strings.NewReader(name)), int64(len(name)), nil
	})
	if err != nil {
		return err
	}
	defer r.Close()
	content, err := io.ReadAll(r)
	if string(content) != name || size != int64(len(name)) {
		return errors.New("it gave other content")
	}
	return err
}

func TestDiskDownloadsOnceForAll(t *testing.T) {
	dir := t.TempDir()
	var downloads atomic.Int64
	for range 2 { // the second is a worker that has started again
		d := cache.NewDisk(dir, 100)
		var readers errgroup.Group
		for range 8 {
			readers.Go(func() error { return read(d, "name", &downloads) })
		}
		Check(t, readers.Wait())
	}
	if downloads.Load() != 1 {
		t.Errorf("%d downloads", downloads.Load())
	}
}

func TestDiskStaysWithinItsLimit(t *testing.T) {
	const limit = 100
	dir := t.TempDir()
	d := cache.NewDisk(dir, limit)
	rapid.Check(t, func(t *rapid.T) {
		Check(t, read(d, strings.Repeat("x", rapid.IntRange(0, limit+20).Draw(t, "size")), &atomic.Int64{}))
		var held int64
		for _, entry := range Must(os.ReadDir(dir))(t) {
			held += Must(entry.Info())(t).Size()
		}
		if held > limit {
			t.Fatalf("it holds %d bytes", held)
		}
	})
}

func TestDiskServesWithoutAFolder(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	Check(t, os.WriteFile(file, nil, 0o600))
	Check(t, read(cache.NewDisk(filepath.Join(file, "cache"), 100), "name", &atomic.Int64{}))
}
