package repo

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Records finds what is stored of one study on one table, as one run may use it. It
// knows at least what was stored when it was opened, and is safe for concurrent use.
type Records struct {
	*Repo
	Run *Run

	partition segment.Partition
	listing   *listing
}

// listing is what Records learns from the store when it is opened.
type listing struct {
	index   *segment.Index
	format1 format1
}

// PartitionID names the partition that has a study's records on some data.
func PartitionID(study, dataHash string) string { return sweep.Digest("partition", study, dataHash) }

// Partition returns the segments and the index with an id.
func (l *Repo) Partition(id string) segment.Partition {
	return segment.Partition{Store: l.Store, ID: id, Cache: l.Cache, Note: l.note}
}

// Records opens the records on the data with a hash.
func (l *Repo) Records(ctx context.Context, run *Run, dataHash string) (*Records, error) {
	r := l.unlisted(run, dataHash)
	var err error
	r.listing, err = r.list(ctx)
	return r, err
}

func (l *Repo) unlisted(run *Run, dataHash string) *Records {
	return &Records{Repo: l, Run: run, partition: l.Partition(PartitionID(run.Spec.Study, dataHash))}
}

func (r *Records) list(ctx context.Context) (*listing, error) {
	found := &listing{}
	return found, parallel.All(
		func() (err error) {
			found.index, err = r.partition.Index(ctx)
			return err
		},
		func() (err error) {
			found.format1, err = r.findFormat1(ctx, r.Run)
			return err
		},
	)
}

// copies returns each key's copies that the run may use, in the order in which it prefers them.
func (r *Records) copies(ctx context.Context, keys []segment.Key) ([][]segment.Entry, error) {
	indexed, err := r.partition.Find(ctx, r.listing.index, keys)
	if err != nil {
		return nil, err
	}
	copies := make([][]segment.Entry, len(keys))
	for i, key := range keys {
		copies[i] = r.prefer(key, indexed[key])
	}
	return copies, nil
}

// prefer puts the run's own copies first, and then the newest. The object that store
// format 1 would have for the key is among them, though it may turn out not to exist.
func (r *Records) prefer(key segment.Key, indexed []segment.Entry) []segment.Entry {
	var own, others, old []segment.Entry
	if r.listing.format1.mayHave(key) {
		old = []segment.Entry{{Key: key, Segment: Format1}}
	}
	for _, e := range indexed {
		switch {
		case e.Segment == Format1: // the index names such a copy only to withdraw it
			old = nil
		case e.Withdrawn():
		case e.Segment.Run() == r.Run.ID:
			own = append(own, e)
		case !r.Run.Recompute || key.Kind() == segment.Model:
			others = append(others, e)
		}
	}
	if r.Run.HasFormat1() {
		return slices.Concat(own, old, others)
	}
	return slices.Concat(own, others, old)
}

// loaded is a record that was looked for. Its bundle is nil if no copy serves.
type loaded struct {
	segment.Entry
	bundle artifacts.Bundle
	// spoilt has the copies that were tried in vain, and should have been there.
	spoilt []segment.Entry
}

// load returns, of each list of copies, the first that is sound and serves the run.
func (r *Records) load(ctx context.Context, copies [][]segment.Entry) ([]loaded, error) {
	records := make([]loaded, len(copies))
	for choice := 0; ; choice++ {
		var places []int
		var entries []segment.Entry
		for i := range copies {
			if records[i].bundle == nil && choice < len(copies[i]) {
				places = append(places, i)
				entries = append(entries, copies[i][choice])
			}
		}
		if entries == nil {
			return records, nil
		}
		bundles, spoilt, err := r.read(ctx, entries)
		if err != nil {
			return nil, err
		}
		for j, e := range entries {
			record := &records[places[j]]
			if spoilt[j] {
				record.spoilt = append(record.spoilt, e)
			} else if bundles[j] != nil && (e.Key.Kind() == segment.Model || r.Run.accepts(bundles[j])) {
				record.Entry = e
				record.bundle = bundles[j]
			}
		}
	}
}

// read returns the bundle of each entry, or nil.
func (r *Records) read(ctx context.Context, entries []segment.Entry) (bundles []artifacts.Bundle, spoilt []bool, err error) {
	inSegments := slices.DeleteFunc(slices.Clone(entries), func(e segment.Entry) bool { return e.Segment == Format1 })
	fetched, err := r.partition.Read(ctx, inSegments)
	if err != nil {
		return nil, nil, err
	}
	contents := make([][]byte, len(entries))
	for i, e := range entries {
		if e.Segment != Format1 {
			contents[i] = fetched[0]
			fetched = fetched[1:]
		}
	}
	bundles = make([]artifacts.Bundle, len(entries))
	spoilt = make([]bool, len(entries))
	return bundles, spoilt, parallel.Each(len(entries), func(i int) (err error) {
		switch e := entries[i]; {
		case e.Segment == Format1:
			bundles[i], spoilt[i], err = r.readFormat1(ctx, e)
		case contents[i] == nil:
			spoilt[i] = true
		default:
			bundles[i], err = artifacts.DecodeRecord(string(e.Key), contents[i])
		}
		return err
	})
}

func (r *Records) loadKeys(ctx context.Context, keys ...segment.Key) ([]loaded, error) {
	copies, err := r.copies(ctx, keys)
	if err != nil {
		return nil, err
	}
	return r.load(ctx, copies)
}

// Preparation returns a stored preparation, or nil.
func (r *Records) Preparation(ctx context.Context, id string) (artifacts.Bundle, error) {
	records, err := r.loadKeys(ctx, segment.Preparation.Key(id))
	if err != nil {
		return nil, err
	}
	return records[0].bundle, nil
}

// Result returns a trial's stored result, or nil if there is none that the run may use.
func (r *Records) Result(ctx context.Context, id string) (*trial.Result, error) {
	records, err := r.loadKeys(ctx, segment.Result.Key(id))
	if err != nil {
		return nil, err
	}
	return decodeResult(records[0].bundle), nil
}

// Model returns a trial's model, or ErrNotFound or ErrDamaged.
func (r *Records) Model(ctx context.Context, id string) (artifacts.Bundle, error) {
	records, err := r.loadKeys(ctx, segment.Model.Key(id))
	if err != nil {
		return nil, err
	}
	model := records[0]
	// Planning downloads no model, so it must be told of one that is damaged. A reader
	// who may not write has still been told.
	_ = r.partition.Withdraw(ctx, model.spoilt...)
	switch {
	case model.bundle != nil:
		return model.bundle, nil
	case model.spoilt != nil:
		return nil, artifacts.Damaged(r.Store, r.objectOf(model.spoilt[0]))
	}
	return nil, fmt.Errorf("%w: the model of trial %s", artifacts.ErrNotFound, id)
}

// objectOf returns the store's key of the object that holds a copy.
func (r *Records) objectOf(e segment.Entry) string {
	switch {
	case e.Segment != Format1:
		return r.partition.Key(e.Segment)
	case e.Key.Kind() == segment.Failure:
		return r.listing.format1.failures[e.Key]
	}
	return Format1Object(e.Key)
}

// windowBytes is about the most that is read from segments at once.
const windowBytes = 8 << 20

// weight is a copy's share of a window. That of an object of store format 1 is a guess.
func weight(e segment.Entry) int64 {
	if e.Segment == Format1 {
		return windowBytes / 128
	}
	return e.Length
}

// loadInWindows is load for any number of records, which it passes to visit with their places.
// It takes them in the order in which they are stored, so that a window needs few requests.
func (r *Records) loadInWindows(ctx context.Context, copies [][]segment.Entry, visit func(place int, record loaded) error) error {
	places := make([]int, len(copies))
	for i := range places {
		places[i] = i
	}
	preferred := func(place int) segment.Entry {
		if len(copies[place]) == 0 {
			return segment.Entry{}
		}
		return copies[place][0]
	}
	slices.SortStableFunc(places, func(i, j int) int {
		a := preferred(i)
		b := preferred(j)
		return cmp.Or(cmp.Compare(a.Segment, b.Segment), cmp.Compare(a.Offset, b.Offset))
	})
	for len(places) > 0 {
		var window [][]segment.Entry
		for bytes := int64(0); len(window) < len(places) && bytes < windowBytes; {
			place := places[len(window)]
			bytes += weight(preferred(place))
			window = append(window, copies[place])
		}
		records, err := r.load(ctx, window)
		if err != nil {
			return err
		}
		for i, record := range records {
			if err := visit(places[i], record); err != nil {
				return err
			}
		}
		places = places[len(window):]
	}
	return ctx.Err()
}
