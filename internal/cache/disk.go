package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// Disk keeps downloads in a folder, up to a size, and drops those that were used longest
// ago. A name must always stand for the same content. Processes may share the folder.
// A nil Disk keeps nothing.
type Disk struct {
	dir       string
	limit     int64
	downloads singleflight.Group

	mu sync.Mutex
	// room is what may be added before the folder is measured again.
	room int64
}

// NewDisk returns a cache in a folder, which is made when it is first needed.
func NewDisk(dir string, limit int64) *Disk { return &Disk{dir: dir, limit: limit} }

// Download opens some content, and says its size.
type Download func() (io.ReadCloser, int64, error)

func (d *Disk) path(name string) string {
	sum := sha256.Sum256([]byte(name))
	return filepath.Join(d.dir, hex.EncodeToString(sum[:]))
}

// Open returns the content of a name, after one download for all who ask at once.
// What the folder cannot take is downloaded each time.
func (d *Disk) Open(name string, download Download) (io.ReadCloser, int64, error) {
	if d == nil {
		return download()
	}
	if err := d.Fetch(name, download); err != nil {
		return nil, 0, err
	}
	f, err := os.Open(d.path(name))
	if err != nil {
		return download()
	}
	info, err := f.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, f.Close())
	}
	return f, info.Size(), nil
}

// Fetch brings the content of a name into the folder, if it fits. Only a download can fail.
func (d *Disk) Fetch(name string, download Download) error {
	if d == nil {
		return nil
	}
	own := false
	_, err, _ := d.downloads.Do(name, func() (any, error) {
		own = true
		return nil, d.add(name, download)
	})
	if err != nil && !own { // the other caller may only have been cancelled
		return d.add(name, download)
	}
	return err
}

func (d *Disk) add(name string, download Download) error {
	now := time.Now()
	if os.Chtimes(d.path(name), now, now) == nil { // it is there, and now counts as used
		return nil
	}
	_ = os.MkdirAll(d.dir, 0o700) // the next step shows whether it is there
	f, err := os.CreateTemp(d.dir, "part-")
	if err != nil {
		return nil
	}
	defer os.Remove(f.Name())
	defer f.Close()
	content, size, err := download()
	if err != nil {
		return err
	}
	defer content.Close()
	if size > d.limit {
		return nil
	}
	d.makeRoom(size)
	// After a failure here, whoever needs the content downloads it, and meets any fault of the store.
	if _, err := io.CopyN(f, content, size); err == nil && f.Close() == nil {
		_ = os.Rename(f.Name(), d.path(name))
	}
	return nil
}

// makeRoom frees a tenth more than it must, so that the folder is seldom measured.
func (d *Disk) makeRoom(size int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if size > d.room {
		d.room = d.limit - d.shrinkTo(d.limit-max(size, d.limit/10))
	}
	d.room -= size
}

// shrinkTo returns the bytes that are left.
func (d *Disk) shrinkTo(most int64) (total int64) {
	entries, _ := os.ReadDir(d.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil { // another process may have dropped it
			files = append(files, info)
			total += info.Size()
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range files {
		if total > most && os.Remove(filepath.Join(d.dir, file.Name())) == nil {
			total -= file.Size()
		}
	}
	return total
}

// Drop forgets a name whose content has turned out damaged, and reports whether it was kept.
func (d *Disk) Drop(name string) bool { return d != nil && os.Remove(d.path(name)) == nil }
