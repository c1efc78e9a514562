package segment_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
)

const run = "20260101T000000.000Z-a"

func newPartition(t Fataler, store artifacts.Store) segment.Partition {
	return segment.Partition{Store: store, ID: sweep.Digest("partition"), Note: func(err error) { t.Fatal(err) }}
}

func record(t Fataler, kind segment.Kind, number int) segment.Record {
	return Must(segment.Encode(kind.Key(sweep.Digest(fmt.Sprint(number))), artifacts.Bundle{"number": int64(number)}))(t)
}

func TestTheIndexLosesNothingToKillsAndCompactions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store := repotest.NewMemory()
		p := newPartition(t, store)
		copies := map[segment.Key]int{}
		var stale *segment.Index
		for range rapid.IntRange(1, 25).Draw(t, "segments") {
			var records []segment.Record
			for _, number := range rapid.SliceOfNDistinct(rapid.IntRange(0, 50), 1, 5, rapid.ID).Draw(t, "numbers") {
				records = append(records, record(t, segment.Result, number))
				copies[records[len(records)-1].Key]++
			}
			Check(t, p.Write(t.Context(), segment.NewName(run), records))

			stale = Must(p.Index(t.Context()))(t)
			store.KillAfter(rapid.IntRange(0, 12).Draw(t, "changes"))
			if err := p.Compact(t.Context(), stale); !errors.Is(err, repotest.ErrKilled) {
				Check(t, err)
			}
			store.Revive()
		}
		// A reader who listed the index before the last compaction must find as much as a new one.
		for _, index := range []*segment.Index{stale, Must(p.Index(t.Context()))(t)} {
			found := Must(p.Find(t.Context(), index, slices.Collect(maps.Keys(copies))))(t)
			for key, want := range copies {
				contents := Must(p.Read(t.Context(), found[key]))(t)
				if len(contents) != want || slices.ContainsFunc(contents, func(c []byte) bool { return c == nil }) {
					t.Fatalf("%s has the copies %v, want %d", key, found[key], want)
				}
			}
		}
	})
}

func TestAnIndexStaysAFewFiles(t *testing.T) {
	store := repotest.NewMemory()
	p := newPartition(t, store)
	const segments, each = 200, 30
	for i := range segments {
		var records []segment.Record
		for j := range each {
			records = append(records, record(t, segment.Result, i*each+j))
		}
		Check(t, p.Write(t.Context(), segment.NewName(run), records))
		Check(t, p.Compact(t.Context(), Must(p.Index(t.Context()))(t)))
	}
	files := slices.DeleteFunc(store.Keys(), func(key string) bool { return !strings.HasPrefix(key, artifacts.IndexFolder) })
	keys := []segment.Key{record(t, segment.Result, 0).Key, record(t, segment.Result, segments*each-1).Key, record(t, segment.Model, 0).Key}
	if found := Must(p.Find(t.Context(), Must(p.Index(t.Context()))(t), keys))(t); len(files) > 10 || len(found) != 2 {
		t.Errorf("%d files, in which it found %v", len(files), found)
	}
}

func TestALargeCompactionKeepsEveryEntry(t *testing.T) {
	p := newPartition(t, repotest.NewMemory())
	var keys []segment.Key
	for range 10 {
		var records []segment.Record
		for range 4000 { // enough in all for several shares
			records = append(records, record(t, segment.Result, len(keys)))
			keys = append(keys, records[len(records)-1].Key)
		}
		Check(t, p.Write(t.Context(), segment.NewName(run), records))
	}
	Check(t, p.Compact(t.Context(), Must(p.Index(t.Context()))(t)))
	files := Must(p.Store.List(t.Context(), artifacts.IndexFolder+"/"+p.ID))(t)
	if found := Must(p.Find(t.Context(), Must(p.Index(t.Context()))(t), keys))(t); len(files) != 1 || len(found) != len(keys) {
		t.Errorf("found %d of %d entries, in %v", len(found), len(keys), files)
	}
}

func TestAWithdrawalOutlastsItsEntry(t *testing.T) {
	p := newPartition(t, repotest.NewMemory())
	name, model := segment.NewName(run), record(t, segment.Model, 1)
	Check(t, p.Write(t.Context(), name, []segment.Record{model}))
	entries := Must(p.Contents(t.Context(), name))(t)
	Check(t, p.Withdraw(t.Context(), entries...))
	Check(t, p.Edit(t.Context(), func(indexed []segment.Entry) ([]segment.Entry, error) { return append(indexed, entries...), nil }))
	found := Must(p.Find(t.Context(), Must(p.Index(t.Context()))(t), []segment.Key{model.Key}))(t)[model.Key]
	if len(found) != 1 || !found[0].Withdrawn() {
		t.Errorf("found %v", found)
	}
}

func TestAWriterUploadsUnaskedWithTheResultsLast(t *testing.T) {
	p := newPartition(t, repotest.NewMemory())
	w := segment.NewWriter(p, run)
	w.Add(t.Context(), record(t, segment.Result, 1), record(t, segment.Model, 1))
	upload := w.Add(t.Context(), record(t, segment.Result, 2), record(t, segment.Model, 2))
	<-upload.Done()
	Check(t, upload.Err())
	var kinds []segment.Kind
	for _, e := range Must(p.Contents(t.Context(), upload.Name))(t) {
		kinds = append(kinds, e.Key.Kind())
	}
	if !slices.Equal(kinds, []segment.Kind{segment.Model, segment.Model, segment.Result, segment.Result}) {
		t.Errorf("got %v", kinds)
	}
}
