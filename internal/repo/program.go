package repo

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
)

// errChanged means that a file's content is no longer what was hashed.
var errChanged = errors.New("the file changed while it was read; run the sweep again")

// SaveFile stores a file that is shipped to a program, unless the store has it sound.
func (l *Repo) SaveFile(ctx context.Context, hash string, content *io.SectionReader) error {
	found, err := l.Found(l.CheckFile(ctx, hash))
	if found || err != nil {
		return err
	}
	if err := l.Store.Put(ctx, artifacts.FileKey(hash), content, content.Size()); err != nil {
		return err
	}
	err = l.CheckFile(ctx, hash)
	if errors.Is(err, artifacts.ErrDamaged) {
		return errChanged
	}
	return err
}

// CheckFile returns ErrNotFound or ErrDamaged unless the store has a shipped file sound.
func (l *Repo) CheckFile(ctx context.Context, hash string) error {
	return l.CopyChecked(ctx, artifacts.FileKey(hash), hash, io.Discard)
}

// File writes a shipped file into an empty one. Only its source can replace it, so its
// loss is an artifacts.ErrUnusable.
func (l *Repo) File(ctx context.Context, hash string, into *os.File) error {
	key := artifacts.FileKey(hash)
	return lost(l.throughDisk(key, func(s artifacts.Store) error {
		if err := into.Truncate(0); err != nil {
			return err
		}
		return copyChecked(ctx, s, key, hash, io.NewOffsetWriter(into, 0))
	}))
}

// PrefetchFiles downloads shipped files into the cache on disk.
func (l *Repo) PrefetchFiles(ctx context.Context, hashes []string) error {
	return parallel.Each(len(hashes), func(i int) error { return l.prefetch(ctx, artifacts.FileKey(hashes[i])) })
}

// CopyChecked copies an object, and returns ErrDamaged if its SHA-256 is not the given one.
func (l *Repo) CopyChecked(ctx context.Context, key, hash string, into io.Writer) error {
	return copyChecked(ctx, l.Store, key, hash, into)
}

func copyChecked(ctx context.Context, s artifacts.Store, key, hash string, into io.Writer) error {
	r, _, err := s.Get(ctx, key)
	if err != nil {
		return err
	}
	defer r.Close()
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(into, sum), r); err != nil {
		return fmt.Errorf("copying %s: %w", key, err)
	}
	if hex.EncodeToString(sum.Sum(nil)) != hash {
		return artifacts.Damaged(s, key)
	}
	return nil
}

func (l *Repo) put(ctx context.Context, key string, content []byte) error {
	return l.Store.Put(ctx, key, bytes.NewReader(content), int64(len(content)))
}
