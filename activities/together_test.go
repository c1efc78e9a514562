package activities

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"testing"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/planner"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

// groupRecorder finishes every trial at once, and keeps the seeds of each group.
type groupRecorder struct {
	registry.Runner
	groups [][]int64
}

func (r *groupRecorder) RunTogether(_ context.Context, _ *gpu.Device, trials []ledger.Assignment) error {
	var seeds []int64
	for _, a := range trials {
		if err := a.Done(ledger.Result{"status": ledger.OK}, nil, nil); err != nil {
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
	j := &job{
		Activities: New(Config{Store: Must(artifacts.Open(t.TempDir()))(t), Slots: 2, Memory: int64(dataBytes + room*trialBytes)}),
		study:      Must(registry.Find("mlp"))(t),
	}
	file := fmt.Sprintf("datasets: [heart]\nseeds: %d\nparams: {method: pca-nn}", len(strikes))
	j.ledger, j.run = &ledger.Ledger{Store: j.config.Store}, &ledger.Run{
		Run: protocol.Run{Project: "p", Name: "s", ID: "1"}, AfterCrash: slices.Max(strikes) > 0,
		Spec: Must(sweep.Parse("s.yaml", []byte(file), registry.Vocabulary()))(t),
	}
	pack := planner.Pack{DataBytes: dataBytes, Others: float64((len(strikes) - 1) * trialBytes)}
	for i, trial := range j.run.Spec.TrialsOf(sweep.Data{Hash: "data"}, sweep.Config{}) {
		pack.Items = append(pack.Items, planner.Item{Trial: trial, Bytes: trialBytes})
		for range strikes[i] {
			Check(t, j.ledger.Strike(t.Context(), trial.ID))
		}
	}
	Check(t, artifacts.WriteJSON(t.Context(), j.config.Store, j.run.Keys().Pack("train", 0), pack, artifacts.KeepFirst))

	recorder, suite := &groupRecorder{}, &testsuite.WorkflowTestSuite{}
	j.runner = recorder
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestActivityEnvironment()
	env.RegisterActivityWithOptions(func(ctx context.Context) (protocol.Progress, error) {
		return j.withPack(ctx, protocol.PackRef{List: "train"}, func(tasks []*task) error { return trainTogether(ctx, nil, tasks) })
	}, activity.RegisterOptions{Name: protocol.Train})
	var progress protocol.Progress
	Check(t, Must(env.ExecuteActivity(protocol.Train))(t).Get(&progress))
	for _, item := range pack.Items {
		if left := Must(j.ledger.Strikes(t.Context(), item.ID))(t); left > 0 {
			t.Errorf("seed %d keeps %d strikes", item.Seed, left)
		}
	}
	return recorder.groups, progress.Trials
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
