package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"github.com/pcsweep/pcsweep/artifacts"
)

// errChanged means that a file's content is no longer what was hashed.
var errChanged = errors.New("the file changed while it was read; run the sweep again")

// SaveFile stores a file that is shipped to a program, unless the store has it sound.
func (l *Ledger) SaveFile(ctx context.Context, hash string, content *io.SectionReader) error {
	if ok, err := l.Found(l.copyFile(ctx, hash, io.Discard)); ok || err != nil {
		return err
	}
	if err := l.Store.Put(ctx, artifacts.FileKey(hash), content, content.Size()); err != nil {
		return err
	}
	err := l.copyFile(ctx, hash, io.Discard)
	if errors.Is(err, artifacts.ErrDamaged) {
		return errChanged
	}
	return err
}

// File copies a shipped file. Only its source can replace it, so its loss is an artifacts.ErrUnusable.
func (l *Ledger) File(ctx context.Context, hash string, into io.Writer) error {
	return lost(l.copyFile(ctx, hash, into))
}

func (l *Ledger) copyFile(ctx context.Context, hash string, into io.Writer) error {
	r, _, err := l.Store.Get(ctx, artifacts.FileKey(hash))
	if err != nil {
		return err
	}
	defer r.Close()
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(into, sum), r); err != nil {
		return fmt.Errorf("copying %s: %w", artifacts.FileKey(hash), err)
	} else if hex.EncodeToString(sum.Sum(nil)) != hash {
		return artifacts.Damaged(l.Store, artifacts.FileKey(hash))
	}
	return nil
}

// SaveLog replaces what a trial's program has printed.
func (l *Ledger) SaveLog(ctx context.Context, trial string, output []byte) error {
	return artifacts.WriteBundle(ctx, l.Store, artifacts.LogKey(trial), artifacts.Bundle{"output": output}, artifacts.Replace)
}

// Log returns what a trial's program printed when it last ran, if the store has that.
func (l *Ledger) Log(ctx context.Context, trial string) (output []byte, found bool, err error) {
	b, err := artifacts.ReadBundle(ctx, l.Store, artifacts.LogKey(trial))
	found, err = l.Found(err)
	return artifacts.Field[[]byte](b, "output"), found, err
}
