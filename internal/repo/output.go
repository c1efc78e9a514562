package repo

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// SaveOutput streams one of a trial's files to the store, and returns its SHA-256.
// The key has that too, so that two attempts never overwrite each other's.
func (l *Repo) SaveOutput(ctx context.Context, id string, content *io.SectionReader) (hash string, err error) {
	sum := sha256.New()
	if _, err := io.Copy(sum, content); err != nil {
		return "", err
	}
	hash = hex.EncodeToString(sum.Sum(nil))
	return hash, artifacts.Persist(ctx, func() error {
		return l.Store.Put(ctx, artifacts.OutputKey(id, hash), io.NewSectionReader(content, 0, content.Size()), content.Size())
	})
}

// Output streams one of a trial's files from the store. It returns ErrDamaged at the end if that has changed.
func (l *Repo) Output(ctx context.Context, id string, output trial.Output, into io.Writer) error {
	return l.CopyChecked(ctx, artifacts.OutputKey(id, output.SHA256), output.SHA256, into)
}
