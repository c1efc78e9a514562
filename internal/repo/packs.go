package repo

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/repo/archive"
	"github.com/pcsweep/pcsweep/internal/scheduler"
)

// SavePacks stores a list of packs as one archive, under a name that no other list of the run has.
func (l *Repo) SavePacks(ctx context.Context, run *Run, list string, packs []scheduler.Pack) error {
	if len(packs) == 0 {
		return nil
	}
	records := make([]archive.Record, len(packs))
	for i, pack := range packs {
		text, err := json.Marshal(pack)
		if err != nil {
			return err
		}
		records[i] = archive.Record{Name: strconv.Itoa(i), Content: archive.Compress(text)}
	}
	_, err := archive.Write(ctx, l.Store, run.Keys().Packs(list), records)
	return err
}

// Pack returns one pack of a list, or nil if it is lost.
func (l *Repo) Pack(ctx context.Context, run *Run, list string, number int) (*scheduler.Pack, error) {
	pack, err := l.readPack(ctx, run.Keys().Packs(list), number)
	_, err = l.Found(err)
	return pack, err
}

func (l *Repo) readPack(ctx context.Context, key string, number int) (*scheduler.Pack, error) {
	list, err := cache.Get(l.Cache, key, func() (*archive.Archive, int, error) {
		list, err := archive.Open(ctx, l.Store, key)
		if err != nil {
			return nil, 0, err
		}
		return list, list.Bytes(), nil
	})
	if err != nil {
		return nil, err
	}
	frames, err := list.Read(ctx, number)
	if err != nil {
		return nil, err
	}
	pack := &scheduler.Pack{}
	text, sound := archive.Decompress(frames[0])
	if !sound || json.Unmarshal(text, pack) != nil {
		return nil, artifacts.Damaged(l.Store, key)
	}
	return pack, nil
}
