package artifacts

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
)

// Objects are written here first. No key starts with a dot, so none is seen.
const incoming = ".incoming"

type directory struct {
	root  string
	swept *sync.Once
}

func openDirectory(location string) (Store, error) {
	root, err := filepath.Abs(location)
	if info, statErr := os.Stat(root); statErr == nil && !info.IsDir() {
		return nil, fmt.Errorf("the store %s is a file, not a directory", location)
	}
	return directory{root, new(sync.Once)}, err
}

func (d directory) String() string { return d.root }

func (d directory) path(key string) string { return filepath.Join(d.root, filepath.FromSlash(key)) }

func (d directory) Get(_ context.Context, key string) (io.ReadCloser, int64, error) {
	if err := checkKey(key); err != nil {
		return nil, 0, err
	}
	f, err := d.open(key)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, fmt.Errorf("%w: %s", ErrNotFound, Locate(d, key))
	} else if err != nil {
		return nil, 0, classifyDisk(err)
	}
	info, err := f.Stat()
	if err == nil && info.IsDir() {
		err = fmt.Errorf("%w: %s", ErrNotFound, Locate(d, key))
	}
	if err != nil {
		return nil, 0, errors.Join(err, f.Close())
	}
	return f, info.Size(), nil
}

// openFile is replaced in tests, to stand in for NFS.
var openFile = os.Open

// open makes sure of an absence. An NFS client remembers one for up to a minute after another machine has
// made the file, unless it sees that the folder has changed. Opening the folder makes it ask.
func (d directory) open(key string) (*os.File, error) {
	f, err := openFile(d.path(key))
	if !errors.Is(err, fs.ErrNotExist) || key == "." {
		return f, err
	}
	folder, folderErr := d.open(path.Dir(key))
	if folderErr != nil {
		return nil, err
	}
	_ = folder.Close() // nothing was written
	return openFile(d.path(key))
}

func (d directory) GetRange(ctx context.Context, key string, offset, length int64) ([]byte, error) {
	return cutRange(ctx, d, key, offset, length)
}

func (d directory) Put(_ context.Context, key string, content io.Reader, size int64) error {
	return d.place(key, content, size, Replace)
}

func (d directory) Create(_ context.Context, key string, content []byte) error {
	return d.place(key, bytes.NewReader(content), int64(len(content)), KeepFirst)
}

func (d directory) place(key string, content io.Reader, size int64, mode Mode) error {
	if err := checkKey(key); err != nil {
		return err
	}
	d.swept.Do(d.sweepIncoming)
	temporary := filepath.Join(d.root, incoming, rand.Text())
	final := d.path(key)
	defer os.Remove(temporary)
	var f *os.File
	err := inFolder(temporary, func() (err error) {
		f, err = os.Create(temporary)
		return err
	})
	if err != nil {
		return classifyDisk(err)
	}
	if _, err = io.CopyN(f, content, size); err == nil && mode == Replace {
		err = f.Sync()
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return classifyDisk(err)
	}
	move := link
	if mode == Replace {
		move = os.Rename
	}
	return classifyDisk(inFolder(final, func() error { return move(temporary, final) }))
}

// sweepIncoming removes what killed writers left long ago.
func (d directory) sweepIncoming() {
	entries, _ := os.ReadDir(d.path(incoming))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.Remove(filepath.Join(d.root, incoming, entry.Name()))
		}
	}
}

// link is a rename that refuses to replace.
func link(from, to string) error {
	err := os.Link(from, to)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EPERM) {
		// Without hard links, as on exFAT, a racer may replace the winner's
		// object with its own, whole one.
		if _, err = os.Stat(to); err != nil {
			return os.Rename(from, to)
		}
		return ErrExists
	}
	if errors.Is(err, fs.ErrExist) {
		return ErrExists
	}
	return err
}

// inFolder makes the file's folder if the operation misses it. It tries again
// a few times, since a Delete may remove the folder while it is empty.
func inFolder(file string, operation func() error) error {
	err := operation()
	for try := 0; try < 10 && errors.Is(err, fs.ErrNotExist); try++ {
		err = os.MkdirAll(filepath.Dir(file), 0o777)
		if err == nil {
			err = operation()
		}
	}
	return err
}

func (d directory) List(_ context.Context, folder string) ([]string, error) {
	if err := checkFolder(folder); err != nil {
		return nil, err
	}
	f, err := d.open(cmp.Or(folder, "."))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, classifyDisk(err)
	}
	defer f.Close()
	entries, err := f.ReadDir(-1)
	if errors.Is(err, fs.ErrNotExist) { // its last object was deleted just now
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name[0] == '.':
		case entry.IsDir():
			names = append(names, name+"/")
		default:
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, classifyDisk(err)
}

func (d directory) Walk(ctx context.Context, visit func(Object) error) error {
	var walk func(folder string) error
	walk = func(folder string) error {
		names, err := d.List(ctx, folder)
		for i := 0; i < len(names) && err == nil; i++ {
			key := path.Join(folder, names[i])
			switch info, statErr := d.stat(key); {
			case errors.Is(statErr, fs.ErrNotExist) || checkKey(key) != nil: // deleted meanwhile, or none of ours
			case statErr != nil:
				err = classifyDisk(statErr)
			case info.IsDir():
				err = walk(key)
			default:
				err = visit(Object{key, info.Size(), info.ModTime()})
			}
		}
		return cmp.Or(err, ctx.Err())
	}
	return walk("")
}

func (d directory) stat(key string) (fs.FileInfo, error) {
	info, err := os.Lstat(d.path(key))
	if err != nil || info.Mode().IsRegular() || info.IsDir() || !mayBeLinked(key) {
		return info, err
	}
	// Runs behind a link that leads nowhere still need their trials.
	if info, err = os.Stat(d.path(key)); errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w: the link %s leads nowhere; mount its disk, or delete the link", ErrUnusable, d.path(key))
	}
	return info, err
}

func (d directory) Delete(_ context.Context, key string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	if err := os.Remove(d.path(key)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return classifyDisk(err)
	}
	// Empty folders go too, as they do in S3. os.Remove would also take a link to a full one.
	for folder := path.Dir(key); folder != "." && syscall.Rmdir(d.path(folder)) == nil; {
		folder = path.Dir(folder)
	}
	return nil
}

func classifyDisk(err error) error {
	for _, permanent := range []error{fs.ErrPermission, syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS, syscall.ENOTDIR} {
		if errors.Is(err, permanent) {
			return fmt.Errorf("%w: %w", ErrUnusable, err)
		}
	}
	return err
}
