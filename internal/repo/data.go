package repo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/klauspost/compress/s2"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/parallel"
)

// blockRows is how many rows are stored together. Blocks spare the writer a
// second copy of a table, and a reader the first.
func blockRows(features int) int { return max(1, (1<<21)/features) }

// SaveTable stores the parts of a parsed table that are missing or damaged. Data
// that has no table passes nil.
func (l *Repo) SaveTable(ctx context.Context, hash string, t *dataset.Table) error {
	if t == nil {
		return nil
	}
	blocks := slices.Collect(slices.Chunk(t.Rows, blockRows(t.Features())))
	const blocksAtOnce = 2 // each is held three times while it is encoded
	for first := 0; first < len(blocks); first += blocksAtOnce {
		err := parallel.Each(min(blocksAtOnce, len(blocks)-first), func(i int) error {
			return l.ensure(ctx, artifacts.DataBlockKey(hash, first+i), func() artifacts.Bundle {
				return artifacts.Bundle{"snappy": s2.EncodeSnappy(nil, arrow.GetBytes(slices.Concat(blocks[first+i]...)))}
			})
		})
		if err != nil {
			return err
		}
	}
	return l.ensure(ctx, artifacts.DataKey(hash), func() artifacts.Bundle {
		head := artifacts.Bundle{
			"blocks": int64(len(blocks)), "features": int64(t.Features()), "classes": int64(t.Classes),
			"test_from": int64(t.TestFrom), "labels": t.Labels, "groups": t.Groups,
		}
		if t.Targets != nil {
			head["targets"] = t.Targets
		}
		return head
	})
}

func (l *Repo) ensure(ctx context.Context, key string, content func() artifacts.Bundle) error {
	readErr := artifacts.CheckBundle(ctx, l.Store, key)
	if ok, err := l.Found(readErr); ok || err != nil {
		return err
	}
	if err := artifacts.WriteBundle(ctx, l.Store, key, content(), l.modeAfter(readErr)); !errors.Is(err, artifacts.ErrExists) {
		return err
	}
	return nil
}

// Table is a parsed table in the store. Only its source can replace a lost part,
// so the loss is an artifacts.ErrUnusable.
type Table struct {
	// Outline has all but the cells, which are read through Rows.
	Outline  dataset.Table
	Features int

	repo      *Repo
	hash      string
	mostBytes int
	perBlock  int         // rows
	held      [][]float64 // every row, or nil
}

// Table opens a table. It loads the cells if they take at most mostBytes, and
// otherwise each reader holds at most that many.
func (l *Repo) Table(ctx context.Context, hash string, mostBytes int) (*Table, error) {
	head, err := l.downloadBundle(ctx, artifacts.DataKey(hash))
	if err != nil {
		return nil, lost(err)
	}
	number := func(name string) int { return int(artifacts.Field[int64](head, name)) }
	t := &Table{
		Outline:  dataset.Table{Labels: artifacts.Field[[]int32](head, "labels"), Classes: number("classes"), TestFrom: number("test_from")},
		Features: number("features"), repo: l, hash: hash, mostBytes: mostBytes,
	}
	t.perBlock = blockRows(t.Features)
	t.Outline.Targets = artifacts.Field[[]float64](head, "targets")
	if groups := artifacts.Field[[]int32](head, "groups"); len(groups) > 0 {
		t.Outline.Groups = groups
	}
	if 8*t.Outline.Len()*t.Features > mostBytes {
		return t, nil
	}
	for i := range number("blocks") {
		cells, err := t.block(ctx, i, nil)
		if err != nil {
			return nil, err
		}
		t.held = slices.AppendSeq(t.held, slices.Chunk(cells, t.Features))
	}
	return t, nil
}

// PrefetchTable downloads a table into the cache on disk. Its loss is left for its reader to find.
func (l *Repo) PrefetchTable(ctx context.Context, hash string) error {
	if l.Disk == nil {
		return nil
	}
	_, err := cache.Get(l.Cache, "prefetched "+hash, func() (*string, int, error) {
		head, err := l.downloadBundle(ctx, artifacts.DataKey(hash))
		if err != nil {
			return nil, 0, err
		}
		blocks := int(artifacts.Field[int64](head, "blocks"))
		return &hash, 0, parallel.Each(blocks, func(i int) error { return l.prefetch(ctx, artifacts.DataBlockKey(hash, i)) })
	})
	if isLost(err) {
		return nil
	}
	return err
}

// Held returns the rows, which must not be changed, or nil if they were too large to load.
func (t *Table) Held() [][]float64 { return t.held }

// Bytes is the memory that the table holds.
func (t *Table) Bytes() int { return 8*t.Outline.Len() + len(t.held)*(8*t.Features+24) }

func (t *Table) block(ctx context.Context, number int, reuse []float64) ([]float64, error) {
	key := artifacts.DataBlockKey(t.hash, number)
	block, err := t.repo.downloadBundle(ctx, key)
	if err != nil {
		return nil, lost(err)
	}
	cells, err := s2.Decode(arrow.GetBytes(reuse[:cap(reuse)]), artifacts.Field[[]byte](block, "snappy"))
	if err != nil || len(cells) != 8*t.Features*min(t.perBlock, t.Outline.Len()-number*t.perBlock) {
		return nil, lost(artifacts.Damaged(t.repo.Store, key))
	}
	return arrow.GetData[float64](cells), nil
}

func lost(err error) error {
	if isLost(err) {
		return fmt.Errorf("%w: %w; run the sweep again, which stores its data afresh", artifacts.ErrUnusable, err)
	}
	return err
}
