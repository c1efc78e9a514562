package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/klauspost/compress/s2"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
)

// A table is stored in blocks, so that neither end holds it twice.
const blockCells = 1 << 21

// SaveTable stores the parts of a parsed table that are missing or damaged.
func (l *Ledger) SaveTable(ctx context.Context, hash string, t *dataset.Table) error {
	blocks := 0
	for rows := range slices.Chunk(t.Rows, max(1, blockCells/t.Features())) {
		err := l.ensure(ctx, artifacts.DataBlockKey(hash, blocks), func() artifacts.Bundle {
			return artifacts.Bundle{"snappy": s2.EncodeSnappy(nil, arrow.GetBytes(slices.Concat(rows...)))}
		})
		if err != nil {
			return err
		}
		blocks++
	}
	return l.ensure(ctx, artifacts.DataKey(hash), func() artifacts.Bundle {
		return artifacts.Bundle{
			"blocks": int64(blocks), "features": int64(t.Features()), "classes": int64(t.Classes),
			"test_from": int64(t.TestFrom), "labels": t.Labels, "groups": t.Groups,
		}
	})
}

func (l *Ledger) ensure(ctx context.Context, key string, content func() artifacts.Bundle) error {
	readErr := artifacts.CheckBundle(ctx, l.Store, key)
	if ok, err := l.Found(readErr); ok || err != nil {
		return err
	}
	if err := artifacts.WriteBundle(ctx, l.Store, key, content(), modeAfter(readErr)); !errors.Is(err, artifacts.ErrExists) {
		return err
	}
	return nil
}

// Table loads a parsed table. Only its source can replace a lost one, so the
// loss is an artifacts.ErrUnusable.
func (l *Ledger) Table(ctx context.Context, hash string) (*dataset.Table, error) {
	t, err := l.readTable(ctx, hash)
	if errors.Is(err, artifacts.ErrDamaged) || errors.Is(err, artifacts.ErrNotFound) {
		return nil, fmt.Errorf("%w: %w; run the sweep again, which stores its data afresh", artifacts.ErrUnusable, err)
	}
	return t, err
}

func (l *Ledger) readTable(ctx context.Context, hash string) (*dataset.Table, error) {
	head, err := artifacts.ReadBundle(ctx, l.Store, artifacts.DataKey(hash))
	if err != nil {
		return nil, err
	}
	number := func(name string) int { return int(artifacts.Field[int64](head, name)) }
	t := &dataset.Table{Labels: artifacts.Field[[]int32](head, "labels"), Classes: number("classes"), TestFrom: number("test_from")}
	if groups := artifacts.Field[[]int32](head, "groups"); len(groups) > 0 {
		t.Groups = groups
	}
	for i := range number("blocks") {
		block, err := artifacts.ReadBundle(ctx, l.Store, artifacts.DataBlockKey(hash, i))
		if err != nil {
			return nil, err
		}
		cells, err := s2.Decode(nil, artifacts.Field[[]byte](block, "snappy"))
		if err != nil {
			return nil, artifacts.Damaged(l.Store, artifacts.DataBlockKey(hash, i))
		}
		t.Rows = slices.AppendSeq(t.Rows, slices.Chunk(arrow.GetData[float64](cells), number("features")))
	}
	return t, nil
}
