package segment

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo/archive"
)

// Every change to an index stores a new file first, and then deletes only files that
// it has read. So it may be killed at any point, or race with another, and lose no entry.

// An index of up to this many files is left alone.
const fewFiles = 8

// Compact merges the smaller files of an index that has many. A large file joins
// in only once the rest is about as large, so an entry is rewritten a few times in all.
func (p Partition) Compact(ctx context.Context, index *Index) error {
	files := slices.Clone(index.listed())
	if len(files) <= fewFiles {
		return nil
	}
	slices.SortFunc(files, func(a, b string) int { return cmp.Compare(entriesIn(a), entriesIn(b)) })
	count := 0
	smaller := 0
	for i, file := range files {
		if entriesIn(file) <= max(smaller, entriesPerPage) {
			count = i + 1
		}
		smaller += entriesIn(file)
	}
	if count < 2 {
		return nil
	}
	return p.mergeFiles(ctx, files[:count])
}

// mergeFiles makes the new file's pages a share at a time, since entries take ten times the memory of their pages.
func (p Partition) mergeFiles(ctx context.Context, files []string) error {
	const entriesPerShare, mostShares = 16384, 16
	sources, err := p.readFiles(ctx, files)
	if err != nil {
		return err
	}
	total := 0
	for _, file := range files {
		total += entriesIn(file)
	}
	merged := newIndexFile(total)
	shares := min(1+total/entriesPerShare, mostShares)
	for share := range shares {
		inShare := func(key []byte) bool { return pageOf(Key(key), len(merged.frames))%shares == share }
		var entries []Entry
		for _, source := range sources {
			entries = append(entries, p.entriesOf(source, inShare)...)
		}
		merged.fill(merge(entries))
	}
	if err := p.storeIndex(ctx, merged); err != nil {
		return err
	}
	return artifacts.DeleteAll(ctx, p.Store, files)
}

// Edit replaces the whole index by what change makes of its entries.
func (p Partition) Edit(ctx context.Context, change func([]Entry) ([]Entry, error)) error {
	files, err := p.indexFiles(ctx)
	if err != nil {
		return err
	}
	entries, err := p.readAll(ctx, files)
	if err != nil {
		return err
	}
	if entries, err = change(entries); err != nil {
		return err
	}
	if err := p.writeIndex(ctx, merge(entries)); err != nil {
		return err
	}
	return artifacts.DeleteAll(ctx, p.Store, files)
}

// Indexed returns what the index knows of a segment's records.
func (p Partition) Indexed(ctx context.Context, name Name) ([]Entry, error) {
	files, err := p.indexFiles(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := p.readAll(ctx, files)
	return slices.DeleteFunc(merge(entries), func(e Entry) bool { return e.Segment != name || e.Withdrawn() }), err
}

func (p Partition) readAll(ctx context.Context, files []string) (entries []Entry, err error) {
	sources, err := p.readFiles(ctx, files)
	for _, source := range sources {
		entries = append(entries, p.entriesOf(source, func([]byte) bool { return true })...)
	}
	return entries, err
}

func (p Partition) readFiles(ctx context.Context, files []string) ([]pages, error) {
	return parallel.Map(files, func(key string) (pages, error) { return p.readFile(ctx, key) })
}

// readFile returns what can be read of an index file. One that is gone has been merged into another.
func (p Partition) readFile(ctx context.Context, key string) (pages, error) {
	all := pages{key: key}
	file, err := archive.Open(ctx, p.Store, key)
	if err == nil {
		numbers := make([]int, len(file.Spans))
		for i := range numbers {
			numbers[i] = i
		}
		all.frames, err = file.Read(ctx, numbers...)
	}
	switch {
	case errors.Is(err, artifacts.ErrDamaged):
		p.noteIndex(key)
	case !errors.Is(err, artifacts.ErrNotFound):
		return all, err
	}
	return pages{}, nil
}

// Repack copies the sound ones among some records of a segment into a new one, and
// returns their entries, which the caller must add to the index before it deletes the old.
func (p Partition) Repack(ctx context.Context, kept []Entry) ([]Entry, error) {
	contents, err := p.Read(ctx, kept)
	if err != nil {
		return nil, err
	}
	var records []Record
	for i, content := range contents {
		if content != nil {
			records = append(records, Record{kept[i].Key, content})
		}
	}
	if records == nil {
		return nil, nil
	}
	return p.writeSegment(ctx, kept[0].Segment.Part(records), records)
}

// Part names a segment that has some of this one's records. The name follows from
// the source, so repacking twice leaves one segment, and none replaces itself.
func (n Name) Part(records []Record) Name {
	sum := sha256.New()
	for _, r := range records {
		fmt.Fprintln(sum, n, r.Key)
	}
	return Name(fmt.Sprintf("%s_%x", n.Origin(), sum.Sum(nil)[:6]))
}
