package repo

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo/archive"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// A journal is a folder of chunks named NUMBER-ATTEMPT. The workflow hands out the numbers,
// one at a time. Of the attempts at one number the highest counts, which is the one that
// Temporal has accepted. So a writer that was given up for dead can do no harm.
const chunkName = "%06d-%04d.arrows"

// closing is the attempt at the last chunk of a run that ended unfinished. It outranks
// anything that the run's workflow may still be writing.
const closing = 999_999_999

// reopening is the attempt at the chunk with which a run goes on after a reset. It too outranks the earlier workflow's.
const reopening = closing - 1

// Turn is the right to write one chunk of a journal.
type Turn struct{ Chunk, Attempt int }

type journal struct {
	repo   *Repo
	folder string
	// attempts has the attempt that counts of each chunk, or 0 if there is none.
	attempts []int
}

// chunk is some events, and the counts of the data set's trials after them.
type chunk struct {
	events trial.Log
	counts protocol.Counts
}

func (l *Repo) journal(ctx context.Context, run *Run, dataset int) (*journal, error) {
	j := &journal{repo: l, folder: run.Keys().Journal(dataset)}
	names, err := l.Store.List(ctx, j.folder)
	for _, name := range names {
		var number, attempt int
		_, scanErr := fmt.Sscanf(name, "%d-%d.arrows", &number, &attempt)
		if scanErr != nil || number < 0 || number >= 1e6 || name != fmt.Sprintf(chunkName, number, attempt) { // a file of the user's
			continue
		}
		for len(j.attempts) <= number {
			j.attempts = append(j.attempts, 0)
		}
		j.attempts[number] = max(j.attempts[number], attempt)
	}
	return j, err
}

// Chunks returns the number of the next chunk of the journal of a run's data set.
func (l *Repo) Chunks(ctx context.Context, run *Run, dataset int) (int, error) {
	j, err := l.journal(ctx, run, dataset)
	return len(j.attempts), err
}

func (j *journal) closed() bool {
	return len(j.attempts) > 0 && j.attempts[len(j.attempts)-1] == closing
}

func (j *journal) key(t Turn) string {
	return j.folder + "/" + fmt.Sprintf(chunkName, t.Chunk, t.Attempt)
}

// readFirst returns some chunks from the start, with nil for one that is missing or damaged.
func (j *journal) readFirst(ctx context.Context, count int) ([]*chunk, error) {
	chunks := make([]*chunk, count)
	return chunks, parallel.Each(min(count, len(j.attempts)), func(number int) (err error) {
		chunks[number], err = j.read(ctx, number)
		return err
	})
}

func (j *journal) read(ctx context.Context, number int) (*chunk, error) {
	key := j.key(Turn{number, j.attempts[number]})
	c, err := cache.Get(j.repo.Cache, key, func() (*chunk, int, error) {
		b, err := artifacts.ReadBundle(ctx, j.repo.Store, key)
		if err != nil {
			return nil, 0, err
		}
		c, err := decodeChunk(b)
		if err != nil {
			return nil, 0, artifacts.Damaged(j.repo.Store, key)
		}
		return c, c.events.Bytes(), nil
	})
	_, err = j.repo.Found(err)
	return c, err
}

func decodeChunk(b artifacts.Bundle) (*chunk, error) {
	c := &chunk{}
	err := archive.DecompressStream(artifacts.Field[[]byte](b, "events"), func(list io.Reader) (err error) {
		c.events, err = trial.DecodeLog(list)
		return err
	})
	if err != nil {
		return nil, err
	}
	return c, json.Unmarshal([]byte(artifacts.Field[string](b, "counts")), &c.counts)
}

func (j *journal) write(ctx context.Context, t Turn, c chunk) error {
	events, err := archive.CompressStream(c.events.Encode)
	if err != nil {
		return err
	}
	counts, err := json.Marshal(c.counts)
	if err != nil {
		return err
	}
	b := artifacts.Bundle{"events": events, "counts": string(counts)}
	if err := artifacts.WriteBundle(ctx, j.repo.Store, j.key(t), b, artifacts.Replace); err != nil || t.Attempt == closing {
		return err
	}
	// The next turn is likely to come to this worker, and then need not fetch the chunk.
	_, err = cache.Get(j.repo.Cache, j.key(t), func() (*chunk, int, error) { return &c, c.events.Bytes(), nil })
	return err
}
