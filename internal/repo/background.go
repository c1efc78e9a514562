package repo

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/pcsweep/pcsweep/artifacts"
)

// Requests in the background hold at most this much memory, and each counts as at least a sixteenth.
const backgroundBytes = 64 << 20

// background makes requests to the store while trials go on. Each request of a queue stands in for the
// ones before it, as a newer checkpoint does. So a slow store gets fewer requests, and holds no trial up.
type background struct {
	room *semaphore.Weighted

	mu     sync.Mutex
	idle   *sync.Cond // signalled when a queue has run dry
	queues map[string]*queue
	busy   int // the queues that have a request under way
}

type queue struct {
	next *request // what follows the request that is under way
	busy bool
	err  error // of the latest request that has ended
}

type request struct {
	do    func() error
	share int64 // of the room
}

func newBackground() *background {
	b := &background{room: semaphore.NewWeighted(backgroundBytes), queues: map[string]*queue{}}
	b.idle = sync.NewCond(&b.mu)
	return b
}

// start waits for room, and then queues a request that outlasts the context. It returns the error of
// the queue's latest request that has ended, unless the store is only away: no trial stops for that.
func (b *background) start(ctx context.Context, name string, bytes int, do func(context.Context) error) error {
	ctx = context.WithoutCancel(ctx)
	share := int64(min(max(bytes, backgroundBytes/16), backgroundBytes))
	_ = b.room.Acquire(ctx, share) // only a cancellation could fail it

	b.mu.Lock()
	defer b.mu.Unlock()
	q := b.queues[name]
	if q == nil {
		q = &queue{}
		b.queues[name] = q
	}
	if q.next != nil {
		b.room.Release(q.next.share)
	}
	q.next = &request{share: share, do: func() error {
		return artifacts.Persist(ctx, func() error {
			if b.superseded(q) {
				return nil
			}
			return do(ctx)
		})
	}}
	if !q.busy {
		q.busy = true
		b.busy++
		go b.drain(q)
	}
	if errors.Is(q.err, artifacts.ErrUnavailable) {
		return nil
	}
	return q.err
}

func (b *background) superseded(q *queue) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return q.next != nil
}

func (b *background) drain(q *queue) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for q.next != nil {
		r := q.next
		q.next = nil
		b.mu.Unlock()
		err := r.do()
		b.room.Release(r.share)
		b.mu.Lock()
		q.err = err
	}
	q.busy = false
	b.busy--
	b.idle.Broadcast()
}

// wait returns once all requests have ended, with the error of any that is the last of its queue.
func (b *background) wait() (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.busy > 0 {
		b.idle.Wait()
	}
	for _, q := range b.queues {
		err = cmp.Or(err, q.err)
	}
	return err
}
