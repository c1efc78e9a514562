package view

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
)

// manifest is stored after a run's tables, and says that they are whole.
type manifest struct {
	SHA256 map[string]string `json:"sha256"`
	protocol.Collected
}

// readManifest returns nil if the run has stored no tables.
func readManifest(ctx context.Context, l *repo.Repo, run *repo.Run) (*manifest, error) {
	stored := &manifest{}
	found, err := l.Found(artifacts.ReadJSON(ctx, l.Store, run.Keys().Checksums(), stored))
	if !found {
		return nil, err
	}
	return stored, nil
}

// Save stores the tables with their run.
func (t *Tables) Save(ctx context.Context) error {
	names := slices.Collect(maps.Keys(t.files))
	hashes, err := parallel.Map(names, func(name string) (string, error) { return t.upload(ctx, name) })
	if err != nil {
		return err
	}
	stored := manifest{SHA256: map[string]string{}, Collected: t.Collected}
	for i, name := range names {
		stored.SHA256[name] = hashes[i]
	}
	return artifacts.WriteJSON(ctx, t.Source.Repo.Store, t.Source.Run.Keys().Checksums(), stored, artifacts.Replace)
}

// upload returns the table's SHA-256.
func (t *Tables) upload(ctx context.Context, name string) (string, error) {
	f, err := t.File(name)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, io.NewSectionReader(f, 0, f.Size())); err != nil {
		return "", err
	}
	err = t.Source.Repo.Store.Put(ctx, t.Source.Run.Keys().Table(name), f, f.Size())
	return hex.EncodeToString(sum.Sum(nil)), err
}

func fetch(ctx context.Context, source *Source, names []string) (*Tables, error) {
	keys := source.Run.Keys()
	var stored manifest
	if err := artifacts.ReadJSON(ctx, source.Repo.Store, keys.Checksums(), &stored); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(names, func(name string) bool { return stored.SHA256[name] == "" }) {
		return nil, artifacts.ErrNotFound
	}
	t, err := newTables(source, names)
	if err != nil {
		return nil, err
	}
	t.Collected = stored.Collected
	names = slices.Collect(maps.Keys(t.files)) // each once
	err = parallel.Each(len(names), func(i int) error {
		return source.Repo.CopyChecked(ctx, keys.Table(names[i]), stored.SHA256[names[i]], t.files[names[i]])
	})
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}
