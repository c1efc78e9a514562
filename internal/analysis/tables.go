package analysis

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
)

// Tables are some of a run's tables, in temporary files.
type Tables struct {
	files map[string]*os.File
	// Collected says what the tables cover.
	protocol.Collected
}

// index is stored after a run's tables, and vouches for them.
type index struct {
	SHA256 map[string]string `json:"sha256"`
	protocol.Collected
}

func newTables(names []string) (*Tables, error) {
	t := &Tables{files: map[string]*os.File{}}
	for _, name := range names {
		f, err := os.CreateTemp("", "pcsweep-"+name+"-")
		if err != nil {
			t.Close()
			return nil, err
		}
		// Where an open file can be unlinked, not even a kill leaves it behind.
		t.files[name], _ = f, os.Remove(f.Name())
	}
	return t, nil
}

// Close removes the files.
func (t *Tables) Close() {
	for _, f := range t.files {
		_, _ = f.Close(), os.Remove(f.Name())
	}
}

// File returns a table as an Arrow IPC file.
func (t *Tables) File(name string) (*io.SectionReader, error) {
	size, err := t.files[name].Seek(0, io.SeekEnd)
	return io.NewSectionReader(t.files[name], 0, size), err
}

// Reader opens a table.
func (t *Tables) Reader(name string) (*artifacts.TableReader, error) {
	f, err := t.File(name)
	if err != nil {
		return nil, err
	}
	return artifacts.NewTableReader(f)
}

// Build makes the named tables from the trials that are finished.
func Build(ctx context.Context, l *ledger.Ledger, run *ledger.Run, s *study.Study, names ...string) (*Tables, error) {
	s, err := withReported(ctx, l, run, s)
	if err != nil {
		return nil, err
	}
	t, err := newTables(names)
	if err != nil {
		return nil, err
	}
	scope := &scope{run: run, spec: run.Spec, study: s}
	sinks := map[string]sink{}
	var writers []*artifacts.TableWriter
	for name, f := range t.files {
		w := artifacts.NewTableWriter(f, builders[name].columns(scope))
		sinks[name], writers = w.Append, append(writers, w)
	}
	t.Collected, err = build(ctx, l, scope, sinks)
	for _, w := range writers {
		err = errors.Join(err, w.Close())
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Save stores the tables with the run.
func (t *Tables) Save(ctx context.Context, l *ledger.Ledger, run *ledger.Run) error {
	stored := index{map[string]string{}, t.Collected}
	for name := range t.files {
		f, err := t.File(name)
		if err != nil {
			return err
		}
		if stored.SHA256[name], err = copyAndHash(io.Discard, io.NewSectionReader(f, 0, f.Size())); err != nil {
			return err
		}
		if err := l.Store.Put(ctx, run.Keys().Table(name), f, f.Size()); err != nil {
			return err
		}
	}
	return artifacts.WriteJSON(ctx, l.Store, run.Keys().Checksums(), stored, artifacts.Replace)
}

func copyAndHash(w io.Writer, r io.Reader) (string, error) {
	h := sha256.New()
	_, err := io.Copy(io.MultiWriter(w, h), r)
	return hex.EncodeToString(h.Sum(nil)), err
}

// Open returns the named tables as the run stored them. If it has not, or one
// is damaged, they are made from the trials that are finished.
func Open(ctx context.Context, l *ledger.Ledger, run *ledger.Run, s *study.Study, names ...string) (*Tables, error) {
	t, err := fetch(ctx, l, run, names)
	if found, err := l.Found(err); found || err != nil {
		return t, err
	}
	return Build(ctx, l, run, s, names...)
}

func fetch(ctx context.Context, l *ledger.Ledger, run *ledger.Run, names []string) (*Tables, error) {
	var stored index
	if err := artifacts.ReadJSON(ctx, l.Store, run.Keys().Checksums(), &stored); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(names, func(name string) bool { return stored.SHA256[name] == "" }) {
		return nil, artifacts.ErrNotFound
	}
	t, err := newTables(names)
	if err != nil {
		return nil, err
	}
	t.Collected = stored.Collected
	for name, f := range t.files {
		if err := download(ctx, l.Store, run.Keys().Table(name), f, stored.SHA256[name]); err != nil {
			t.Close()
			return nil, err
		}
	}
	return t, nil
}

func download(ctx context.Context, store artifacts.Store, key string, into io.Writer, want string) error {
	r, _, err := store.Get(ctx, key)
	if err != nil {
		return err
	}
	defer r.Close()
	got, err := copyAndHash(into, r)
	if err == nil && got != want {
		return artifacts.Damaged(store, key)
	}
	return err
}
