package segment

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo/archive"
)

// Index is a partition's index as it was listed at some moment. It knows at least
// what had been written by then, and is safe for concurrent use.
type Index struct {
	mu    sync.Mutex
	files []string
}

// Index lists the partition's index.
func (p Partition) Index(ctx context.Context) (*Index, error) {
	files, err := p.indexFiles(ctx)
	return &Index{files: files}, err
}

func (i *Index) listed() []string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.files
}

// Empty reports whether the index had no entries.
func (i *Index) Empty() bool { return len(i.listed()) == 0 }

func (p Partition) indexFiles(ctx context.Context) (keys []string, err error) {
	folder := artifacts.IndexFolder + "/" + p.ID
	names, err := p.Store.List(ctx, folder)
	for _, name := range names {
		if key := folder + "/" + name; artifacts.PlaceOf(key).Item != "" {
			keys = append(keys, key)
		}
	}
	return keys, err
}

// Find returns the copies of each key, the newest first.
func (p Partition) Find(ctx context.Context, index *Index, keys []Key) (map[Key][]Entry, error) {
	wanted := make(map[Key]bool, len(keys))
	for _, key := range keys {
		wanted[key] = true
	}
	const mostListings = 10
	for listings := 1; ; listings++ {
		files := index.listed()
		found, err := parallel.Map(files, func(file string) ([]Entry, error) { return p.findIn(ctx, file, wanted) })
		if !errors.Is(err, artifacts.ErrNotFound) {
			return byKey(slices.Concat(found...)), err
		}
		if listings == mostListings {
			return nil, errors.New("the index of " + p.Store.String() + " keeps changing while it is read")
		}
		// A compaction has merged the file into another.
		if files, err = p.indexFiles(ctx); err != nil {
			return nil, err
		}
		index.mu.Lock()
		index.files = files
		index.mu.Unlock()
	}
}

func (p Partition) findIn(ctx context.Context, key string, wanted map[Key]bool) ([]Entry, error) {
	file, err := cache.Get(p.Cache, key, func() (*archive.Archive, int, error) {
		file, err := archive.Open(ctx, p.Store, key)
		if err != nil {
			return nil, 0, err
		}
		return file, file.Bytes(), nil
	})
	if errors.Is(err, artifacts.ErrDamaged) {
		p.noteIndex(key)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	numbers := map[int]bool{}
	for key := range wanted {
		numbers[pageOf(key, len(file.Spans))] = true
	}
	frames, err := file.Read(ctx, slices.Collect(maps.Keys(numbers))...)
	if err != nil {
		return nil, err
	}
	return p.entriesOf(pages{key, frames}, func(key []byte) bool { return wanted[Key(key)] }), nil
}

func byKey(entries []Entry) map[Key][]Entry {
	copies := map[Key][]Entry{}
	for _, e := range merge(entries) {
		copies[e.Key] = append(copies[e.Key], e)
	}
	return copies
}

// merge sorts entries by key and then newest first, and leaves one for each copy.
// Where the copy has been withdrawn, that one is the withdrawal.
func merge(entries []Entry) []Entry {
	slices.SortFunc(entries, func(a, b Entry) int {
		if order := strings.Compare(string(a.Key), string(b.Key)); order != 0 {
			return order
		}
		if order := strings.Compare(string(b.Segment), string(a.Segment)); order != 0 {
			return order
		}
		return int(a.Length - b.Length)
	})
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Key == b.Key && a.Segment == b.Segment })
}

// Withdrawn reports whether the entry says that its copy must not be used.
func (e Entry) Withdrawn() bool { return e.Length == 0 }

// Withdrawal returns the entry that says so of this one's copy.
func (e Entry) Withdrawal() Entry { return Entry{Key: e.Key, Segment: e.Segment} }

// Withdraw marks a copy as damaged, for those who would count on it without reading it.
func (p Partition) Withdraw(ctx context.Context, entries ...Entry) error {
	marks := make([]Entry, len(entries))
	for i, e := range entries {
		marks[i] = e.Withdrawal()
	}
	return p.writeIndex(ctx, marks)
}
