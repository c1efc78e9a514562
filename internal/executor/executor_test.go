package executor

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
	"github.com/pcsweep/pcsweep/internal/trial"
)

type unobserved struct{}

func (unobserved) At(protocol.Position)                  {}
func (unobserved) Waiting(string)                        {}
func (unobserved) RoomElsewhere(protocol.Resources) bool { return false }
func (unobserved) Takes(int)                             {}
func (unobserved) Admitted(time.Duration)                {}
func (unobserved) Computed(trial.Status)                 {}
func (unobserved) Failed(*study.Failure)                 {}
func (unobserved) Note(string)                           {}
func (unobserved) NearlyDone()                           {}

// scripted is a runner whose trials do as a function says.
type scripted func(sweep.Trial) error

func (scripted) Prepare(context.Context, sweep.Trial) error { return nil }

func (s scripted) Run(_ context.Context, t sweep.Trial, _ *repo.Checkpoints) (*trial.Result, artifacts.Bundle, error) {
	return &trial.Result{Status: trial.OK}, artifacts.Bundle{"layers": int64(0)}, s(t)
}

// newJob returns a pack with a trial for each of a sweep file's seeds.
func newJob(t *testing.T, l *repo.Repo, file string) *Job {
	spec := Must(sweep.Parse("s.yaml", []byte(file), registry.Vocabulary()))(t)
	pack := &scheduler.Pack{Dataset: spec.Datasets[0].Name}
	for _, t := range spec.TrialsOf(sweep.Data{Hash: "data"}, sweep.Config{}) {
		pack.Items = append(pack.Items, scheduler.Item{Trial: t})
	}
	return &Job{Repo: l, Run: repotest.Run(1, spec), Study: Must(registry.Find("mlp"))(t), Pack: pack, Observer: unobserved{}}
}

func scriptedJob(t *testing.T, l *repo.Repo, seeds string, script scripted) *Job {
	job := newJob(t, l, "datasets: [heart]\nparams: {method: pca-nn}\nseeds: "+seeds)
	job.Study.NewRunner = func(*repo.Workspace) registry.Runner { return script }
	return job
}

// hooked calls a function before each upload of a segment.
type hooked struct {
	artifacts.Store
	beforeSegment func() error
}

func (h hooked) Put(ctx context.Context, key string, content io.Reader, size int64) error {
	if strings.HasPrefix(key, artifacts.SegmentsFolder) {
		if err := h.beforeSegment(); err != nil {
			return err
		}
	}
	return h.Store.Put(ctx, key, content, size)
}

func TestASlotIsFreeWhileItsResultsAreUploaded(t *testing.T) {
	l := repotest.New(t)
	uploading, secondRan := make(chan struct{}), make(chan struct{})
	sayUploading := sync.OnceFunc(func() { close(uploading) })
	l.Store = hooked{l.Store, func() error {
		sayUploading()
		<-secondRan
		return nil
	}}
	e := New(Config{Slots: 1, Memory: 1 << 20})
	first := scriptedJob(t, l, "[0]", func(sweep.Trial) error { return nil })
	second := scriptedJob(t, l, "[1]", func(sweep.Trial) error {
		close(secondRan)
		return nil
	})
	var packs errgroup.Group
	packs.Go(func() error {
		_, err := e.Train(t.Context(), first)
		return err
	})
	<-uploading
	Must(e.Train(t.Context(), second))(t)
	Check(t, packs.Wait())
	if stored := repotest.Records(t, l.Store, segment.Result); len(stored) != 2 {
		t.Errorf("stored %v", stored)
	}
}

func TestAPackIsNotDoneUnlessItIsStored(t *testing.T) {
	l := repotest.New(t)
	away := errors.New("the store is away")
	l.Store = hooked{l.Store, func() error { return away }}
	job := scriptedJob(t, l, "2", func(sweep.Trial) error { return nil })
	if _, err := New(Config{Slots: 1, Memory: 1 << 20}).Train(t.Context(), job); !errors.Is(err, away) {
		t.Errorf("got %v", err)
	}
}

func TestACancelledPackKeepsItsFinishedTrials(t *testing.T) {
	l := repotest.New(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var ran []int64
	job := scriptedJob(t, l, "5", func(t sweep.Trial) error {
		ran = append(ran, t.Seed)
		if t.Seed == 2 {
			cancel()
		}
		return nil
	})
	e := New(Config{Slots: 1, Memory: 1 << 20})
	if _, err := e.Train(ctx, job); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	job.Again = true
	done := Must(e.Train(t.Context(), job))(t)
	if len(ran) != 5 || done.Trials != (protocol.Counts{Computed: 5}) {
		t.Errorf("ran the seeds %v, and counted %+v", ran, done.Trials)
	}
}

func TestIdleCoresAreSharedAmongTheBusySlots(t *testing.T) {
	for _, c := range []struct{ cores, busy, own, want int }{{8, 1, 1, 8}, {8, 3, 1, 2}, {8, 8, 1, 1}, {8, 8, 4, 4}, {8, 4, 3, 6}, {2, 16, 1, 1}} {
		e := &Executor{cores: c.cores}
		e.busy.Store(int64(c.busy))
		if got := e.coresFor(c.own); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
