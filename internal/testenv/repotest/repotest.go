// Package repotest saves, lists and damages the records in a store, for tests.
package repotest

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv" //nolint:revive // as in the tests that this serves
)

// New returns an empty store in a temporary directory.
func New(t testing.TB) *repo.Repo {
	return &repo.Repo{Store: Must(artifacts.Open(t.TempDir()))(t), Cache: cache.New(1 << 26)}
}

// Run returns a run of the sweep "s" in the project "p". Runs sort by their number.
func Run(number int, spec *sweep.Spec) *repo.Run {
	id := repo.RunID(time.Unix(int64(number), 0), "a")
	return &repo.Run{Run: protocol.Run{Project: "p", Name: "s", ID: id, Format: artifacts.StoreFormat}, Spec: spec}
}

// Workspace opens a workspace that knows all that is stored now. Its uploads end before the test does.
func Workspace(t testing.TB, l *repo.Repo, run *repo.Run, dataHash string) *repo.Workspace {
	w := Must(l.Workspace(t.Context(), run, dataHash, "", l.NewWriter(run, dataHash)))(t)
	t.Cleanup(func() { _, _ = w.Wait(t.Context()) }) // the context has ended, which hastens them
	return w
}

// Upload returns once the store has all that a workspace has saved, and names the segments.
func Upload(t testing.TB, w *repo.Workspace) []string {
	w.Flush(t.Context())
	return Must(w.Wait(t.Context()))(t)
}

// Record is one copy of a record, in the object with the key Object.
type Record struct {
	segment.Entry
	Object string
}

// Records lists the copies of one kind in a store's segments. It passes over a damaged segment.
func Records(t testing.TB, store artifacts.Store, kind segment.Kind) (records []Record) {
	l := &repo.Repo{Store: store}
	for _, folder := range Must(store.List(t.Context(), artifacts.SegmentsFolder))(t) {
		partition := l.Partition(strings.TrimSuffix(folder, "/"))
		for name := range Must(partition.Segments(t.Context()))(t) {
			entries, err := partition.Contents(t.Context(), name)
			Must(l.Found(err))(t)
			for _, e := range entries {
				if e.Key.Kind() == kind {
					records = append(records, Record{e, partition.Key(name)})
				}
			}
		}
	}
	return records
}

// Damage flips a bit in the middle of a record, in a store that is a directory.
func (r Record) Damage(t testing.TB, dir string) {
	f := Must(os.OpenFile(filepath.Join(dir, r.Object), os.O_RDWR, 0))(t)
	defer f.Close()
	middle := r.Offset + r.Length/2
	cell := Must(io.ReadAll(io.NewSectionReader(f, middle, 1)))(t)
	cell[0] ^= 1
	Must(f.WriteAt(cell, middle))(t)
}
