package executor

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

// groupRecorder finishes every trial at once, and keeps the seeds of each group.
type groupRecorder struct {
	registry.Runner
	groups [][]int64
}

func (r *groupRecorder) RunTogether(_ context.Context, _ *gpu.Device, _ study.Turn, trials []repo.Assignment) error {
	var seeds []int64
	for _, a := range trials {
		if err := a.Done(&trial.Result{Status: trial.OK}, nil, nil); err != nil {
			return err
		}
		seeds = append(seeds, a.Trial.Seed)
	}
	r.groups = append(r.groups, seeds)
	return nil
}

// trainInGroups trains a pack of one trial for each count of strikes, on a worker whose memory has room for some of them.
func trainInGroups(t *testing.T, strikes []int, room int) (groups [][]int64, counts protocol.Counts) {
	const dataBytes, trialBytes = 4 << 20, 1 << 20
	file := fmt.Sprintf("datasets: [heart]\nseeds: %d\nparams: {method: pca-nn}", len(strikes))
	job := newJob(t, repotest.New(t), file)
	job.Run.AfterCrash = slices.Max(strikes) > 0
	job.Pack.DataBytes = dataBytes
	job.Pack.Others = float64((len(strikes) - 1) * trialBytes)
	for i, item := range job.Pack.Items {
		job.Pack.Items[i].Bytes = trialBytes
		for range strikes[i] {
			Check(t, job.Repo.Strike(t.Context(), item.ID))
		}
	}
	recorder := &groupRecorder{}
	job.Study.NewRunner = func(*repo.Workspace) registry.Runner { return recorder }

	e := New(Config{Slots: 2, Memory: int64(dataBytes + room*trialBytes)})
	withoutADevice := func(x *execution, ctx context.Context) error {
		return x.admitted(ctx, func() error { return x.trainTogether(ctx, nil, midTurn{}) })
	}
	done := Must(e.execute(t.Context(), job, oneCore, (*execution).fetchForTraining, withoutADevice))(t)
	for _, item := range job.Pack.Items {
		if left := Must(job.Repo.Strikes(t.Context(), item.ID))(t); left > 0 {
			t.Errorf("seed %d keeps %d strikes", item.Seed, left)
		}
	}
	return recorder.groups, done.Trials
}

func TestSuspectsTrainLastAndApart(t *testing.T) {
	groups, counts := trainInGroups(t, []int{3, 2, 0, strikesToFail, 1, 2, 3, 0}, 8)
	if want := [][]int64{{2, 4, 7}, {1, 5}, {0}, {6}}; !slices.EqualFunc(groups, want, slices.Equal) {
		t.Errorf("got the groups %v, want %v", groups, want)
	}
	if counts != (protocol.Counts{Computed: 7, Failed: 1}) {
		t.Errorf("got %+v", counts)
	}
}

// A group is a share of its pack, rounded down, and so may leave room for one more.
func TestGroupsFitTheMemoryAndHoldFewSuspects(t *testing.T) {
	for name, c := range map[string]struct {
		trials, strikes, room int
		want                  []int
	}{
		"all fit":                   {trials: 10, room: 10, want: []int{10}},
		"one too many":              {trials: 10, room: 9, want: []int{8, 2}},
		"room for one":              {trials: 3, room: 1, want: []int{1, 1, 1}},
		"suspects":                  {trials: suspectGroup + 2, strikes: strikesToIsolate, room: 99, want: []int{suspectGroup, 2}},
		"suspects with little room": {trials: 5, strikes: strikesToIsolate, room: 3, want: []int{2, 2, 1}},
	} {
		groups, counts := trainInGroups(t, slices.Repeat([]int{c.strikes}, c.trials), c.room)
		var sizes []int
		for _, group := range groups {
			sizes = append(sizes, len(group))
		}
		if !slices.Equal(sizes, c.want) || counts.Computed != c.trials {
			t.Errorf("%s: got groups of %v and %+v, want groups of %v", name, sizes, counts, c.want)
		}
	}
}

// onGPU is a runner whose time on a GPU is a function.
type onGPU struct {
	registry.Runner
	run func(study.Turn) error
}

func (r onGPU) RunTogether(_ context.Context, _ *gpu.Device, turn study.Turn, _ []repo.Assignment) error {
	return r.run(turn)
}

func TestTheNextPackLoadsWhileAGPUTrainsAndTrainsWhileTheLastIsStored(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	await := func(event chan struct{}) error {
		select {
		case <-event:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	e := New(Config{Slots: 1, Memory: 1 << 30, GPUs: func() ([]*gpu.Device, error) { return []*gpu.Device{{}}, nil }})
	l := repotest.New(t)
	var packs errgroup.Group
	start := func(seed string, run func(study.Turn) error) {
		job := newJob(t, l, "datasets: [heart]\ndevice: cuda\nparams: {method: pca-nn}\nseeds: "+seed)
		job.Study.NewRunner = func(*repo.Workspace) registry.Runner { return onGPU{run: run} }
		packs.Go(func() error { _, err := e.Train(ctx, job); return err })
	}
	firstTrains, secondLoads, secondTrains := make(chan struct{}), make(chan struct{}), make(chan struct{})
	var firstHasLeft atomic.Bool
	start("[1]", func(turn study.Turn) error {
		close(firstTrains)
		turn.NearlyOver()
		if err := await(secondLoads); err != nil {
			return err
		}
		firstHasLeft.Store(true)
		turn.Over()
		return await(secondTrains)
	})
	Check(t, await(firstTrains))
	start("[2]", func(turn study.Turn) error {
		impatient, stop := context.WithTimeout(ctx, 20*time.Millisecond)
		defer stop()
		if turn.Await(impatient) == nil {
			t.Error("two packs are on the device")
		}
		close(secondLoads)
		err := turn.Await(ctx)
		if !firstHasLeft.Load() {
			t.Error("the second pack did not wait")
		}
		close(secondTrains)
		return err
	})
	Check(t, packs.Wait())
	if free := e.Free(true); free != e.Total(true) {
		t.Errorf("afterwards %+v is free", free)
	}
}
