package repo

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/repo/archive"
	"github.com/pcsweep/pcsweep/internal/scheduler"
)

// PackList gathers packs as they are stored, which is far smaller than they are in memory. Its zero value is empty.
type PackList struct{ records []archive.Record }

// Add appends some packs.
func (list *PackList) Add(packs []scheduler.Pack) error {
	for _, pack := range packs {
		text, err := json.Marshal(pack)
		if err != nil {
			return err
		}
		// The compressor's buffer has room for all the text.
		frame := slices.Clone(archive.Compress(text))
		list.records = append(list.records, archive.Record{Name: strconv.Itoa(len(list.records)), Content: frame})
	}
	return nil
}

// SavePacks stores a list of packs as one archive, under a name that no other list of the run has.
func (l *Repo) SavePacks(ctx context.Context, run *Run, name string, list PackList) error {
	if list.records == nil {
		return nil
	}
	_, err := archive.Write(ctx, l.Store, run.Keys().Packs(name), list.records)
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
