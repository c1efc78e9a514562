// Package segment keeps what trials give in segments, and finds it again through an
// index. A segment is an archive of bundles that one run computed. It never changes,
// and no two have one name, so writers need no lock and no conditional request.
//
// A key may have copies in several segments. The index lists them all, and only
// saves work: it can be rebuilt from the segments.
package segment

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo/archive"
)

// Kind says what a record holds.
type Kind string

// The kinds.
const (
	Result      Kind = "trials"
	Model       Kind = "models"
	Failure     Kind = "failures"
	Preparation Kind = "prepared"
	Explanation Kind = "explanations"
)

// Key names a record, as KIND/ID.
type Key string

// Key returns the key of the record of this kind with an id.
func (k Kind) Key(id string) Key { return Key(string(k) + "/" + id) }

// Kind returns the key's first part.
func (k Key) Kind() Kind {
	kind, _, _ := strings.Cut(string(k), "/")
	return Kind(kind)
}

// ID returns the key's second part.
func (k Key) ID() string {
	_, id, _ := strings.Cut(string(k), "/")
	return id
}

// Name names a segment, as RUN_TOKEN. One that holds the rest of another, after a
// removal, is named RUN_TOKEN_MORE. Names sort by the time of their run.
type Name string

// NewName returns an unused name for a segment of a run.
func NewName(run string) Name { return Name(run + "_" + strings.ToLower(rand.Text()[:12])) }

// Run returns the id of the run that computed the segment's records.
func (n Name) Run() string {
	run, _, _ := strings.Cut(string(n), "_")
	return run
}

// Origin returns the name under which the segment's records were first stored.
func (n Name) Origin() Name {
	if strings.Count(string(n), "_") < 2 {
		return n
	}
	return n[:strings.LastIndexByte(string(n), '_')]
}

// Entry says where one copy of a record lies.
type Entry struct {
	Key     Key
	Segment Name
	archive.Span
}

// Record is an encoded bundle with its key.
type Record struct {
	Key     Key
	Content []byte
}

// Encode returns a bundle as a record.
func Encode(key Key, b artifacts.Bundle) (Record, error) {
	content, err := artifacts.EncodeRecord(string(key), b)
	return Record{key, content}, err
}

// Partition holds the segments and the index of one study on one table, so that a
// sweep reads nothing of other data.
type Partition struct {
	Store artifacts.Store
	ID    string
	// Cache keeps the parts of the index that have been read.
	Cache *cache.Cache
	// Note is told of each damaged object. It may be called concurrently.
	Note func(error)
}

// Key returns the store's key of a segment.
func (p Partition) Key(name Name) string { return artifacts.SegmentKey(p.ID, string(name)) }

// Write stores records as a segment, and then enters them in the index.
func (p Partition) Write(ctx context.Context, name Name, records []Record) error {
	entries, err := p.writeSegment(ctx, name, records)
	if err != nil {
		return err
	}
	return p.writeIndex(ctx, entries)
}

func (p Partition) writeSegment(ctx context.Context, name Name, records []Record) ([]Entry, error) {
	// Results come last and together, so that one range has them all and no model.
	order := []Kind{Model, Preparation, Explanation, Failure, Result}
	records = slices.SortedStableFunc(slices.Values(records), func(a, b Record) int {
		return cmp.Compare(slices.Index(order, a.Key.Kind()), slices.Index(order, b.Key.Kind()))
	})
	named := make([]archive.Record, len(records))
	for i, r := range records {
		named[i] = archive.Record{Name: string(r.Key), Content: r.Content}
	}
	spans, err := archive.Write(ctx, p.Store, p.Key(name), named)
	entries := make([]Entry, len(spans))
	for i, span := range spans {
		entries[i] = Entry{records[i].Key, name, span}
	}
	return entries, err
}

// Segments lists the partition's segments.
func (p Partition) Segments(ctx context.Context) (map[Name]bool, error) {
	files, err := p.Store.List(ctx, artifacts.SegmentsFolder+"/"+p.ID)
	names := map[Name]bool{}
	for _, file := range files {
		names[Name(strings.TrimSuffix(file, ".seg"))] = true
	}
	return names, err
}

// Contents lists a segment's records, or returns ErrNotFound or ErrDamaged.
func (p Partition) Contents(ctx context.Context, name Name) ([]Entry, error) {
	a, err := archive.Open(ctx, p.Store, p.Key(name))
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(a.Spans))
	for i, span := range a.Spans {
		entries[i] = Entry{Key(a.Names[i]), name, span}
	}
	return entries, nil
}

// Read returns the content of each entry, or nil for one that is gone or damaged.
func (p Partition) Read(ctx context.Context, entries []Entry) ([][]byte, error) {
	var names []Name
	places := map[Name][]int{}
	for i, e := range entries {
		if places[e.Segment] == nil {
			names = append(names, e.Segment)
		}
		places[e.Segment] = append(places[e.Segment], i)
	}
	contents := make([][]byte, len(entries))
	err := parallel.Each(len(names), func(i int) error {
		var spans []archive.Span
		for _, place := range places[names[i]] {
			spans = append(spans, entries[place].Span)
		}
		fetched, err := archive.Read(ctx, p.Store, p.Key(names[i]), spans)
		if errors.Is(err, artifacts.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		for j, place := range places[names[i]] {
			if key := entries[place].Key; artifacts.Sound(string(key), fetched[j]) {
				contents[place] = fetched[j]
			} else {
				p.Note(fmt.Errorf("%w, at %s", artifacts.Damaged(p.Store, p.Key(names[i])), key))
			}
		}
		return nil
	})
	return contents, err
}
