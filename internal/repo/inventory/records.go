package inventory

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
)

// partition is the segments of one study on one table.
type partition struct {
	segment.Partition
	segments []*segmentFile
	// copies has those of each key, the newest first.
	copies map[segment.Key][]*record
}

// segmentFile is a segment. Its item has the bytes that belong to none of its records,
// and is needed by all who need any of those.
type segmentFile struct {
	*item
	partition *partition
	name      segment.Name
	records   []*record
	// unreadable is set if its table of contents is damaged.
	unreadable bool
}

// record is one copy of a record.
type record struct {
	usage
	segment.Entry
	file *segmentFile
}

func (r *record) neededBy(h holder) {
	r.usage.neededBy(h)
	r.file.neededBy(h)
}

func (v *Inventory) partition(id string) *partition {
	if v.partitions[id] == nil {
		v.partitions[id] = &partition{Partition: v.repo.Partition(id), copies: map[segment.Key][]*record{}}
	}
	return v.partitions[id]
}

func (p *partition) indexItem() string { return path.Join(artifacts.IndexFolder, p.ID) }

func (v *Inventory) segments() iter.Seq[*segmentFile] {
	return func(yield func(*segmentFile) bool) {
		for _, p := range v.partitions {
			for _, s := range p.segments {
				if !yield(s) {
					return
				}
			}
		}
	}
}

// listRecords reads every segment's table of contents. It does not trust the index, which may lack some.
func (v *Inventory) listRecords(ctx context.Context) error {
	for name, i := range v.items {
		switch folder, rest, _ := strings.Cut(name, "/"); folder {
		case artifacts.IndexFolder:
			v.partition(rest)
		case artifacts.SegmentsFolder:
			p := v.partition(path.Dir(rest))
			file := &segmentFile{item: i, partition: p, name: segment.Name(strings.TrimSuffix(path.Base(rest), ".seg"))}
			p.segments = append(p.segments, file)
		}
	}
	for _, p := range v.partitions {
		slices.SortFunc(p.segments, func(a, b *segmentFile) int { return cmp.Compare(b.name, a.name) })
	}
	files := slices.Collect(v.segments())
	if err := parallel.Each(len(files), func(i int) error { return files[i].read(ctx) }); err != nil {
		return err
	}
	for _, s := range files {
		for _, r := range s.records {
			s.partition.copies[r.Key] = append(s.partition.copies[r.Key], r)
		}
	}
	return nil
}

func (s *segmentFile) read(ctx context.Context) error {
	entries, err := s.partition.Contents(ctx, s.name)
	if errors.Is(err, artifacts.ErrDamaged) {
		s.unreadable = true
		return nil
	}
	for _, e := range entries {
		s.records = append(s.records, &record{usage: usage{Size: Size{Bytes: e.Length}}, Entry: e, file: s})
		s.Bytes -= e.Length
	}
	return unlessGone(err)
}

// unlessGone passes over what has yet to be written, or was removed meanwhile.
func unlessGone(err error) error {
	if errors.Is(err, artifacts.ErrNotFound) {
		return nil
	}
	return err
}
