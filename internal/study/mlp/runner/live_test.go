package runner

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/internal/repo"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
	"github.com/pcsweep/pcsweep/internal/trial"
)

func setLiveEvery(t *testing.T, every time.Duration) {
	usual := liveEvery
	liveEvery = every
	t.Cleanup(func() { liveEvery = usual })
}

func TestALongTrialShowsItsCurveUntilItEnds(t *testing.T) {
	setLiveEvery(t, 0)
	const params = "method: pcsinit, epochs: 3"
	b := newBench(t, blobs(60, 4))
	w := b.runner.repo
	w.Worker = "w1"
	id := b.trial(params).ID
	var live *trial.Result
	final, _, err := b.attempt(t.Context(), params, func(epoch int, _ bool) {
		if epoch != 2 {
			return
		}
		Eventually(t, "the second epoch", func() error {
			live = Must(w.Live(t.Context(), w.Run))(t)[id]
			if live == nil || len(live.Epochs["test_loss"]) < 2 {
				return fmt.Errorf("%+v", live)
			}
			return nil
		})
	})
	Check(t, err)
	curve := final.Epochs["test_loss"]
	if !live.Is(trial.Running) || live.Worker != "w1" || live.Started.IsZero() ||
		!slices.Equal(live.Epochs["test_loss"], curve[:2]) || live.Values["test_loss"] != curve[1] {
		t.Errorf("got %+v, on the way to %v", live, curve)
	}
	repotest.Upload(t, w)
	if left := Must(w.Live(t.Context(), w.Run))(t); len(left) > 0 {
		t.Errorf("there is left %v", left)
	}
}

func TestAShortTrialSavesNoCurve(t *testing.T) {
	setLiveEvery(t, time.Hour)
	b := newBench(t, blobs(60, 4))
	b.run("method: pcsinit, epochs: 3")
	if at := b.runner.last.liveAt; !at.IsZero() {
		t.Errorf("it saved one at %v", at)
	}
}

func TestLongerCurvesAreSavedLessOften(t *testing.T) {
	for epochs, want := range map[int]time.Duration{1: 2 * time.Second, 10_000: 10 * time.Second, 1_000_000: repo.LiveInterval} {
		if got := liveInterval(epochs); got != want {
			t.Errorf("%d epochs gave %v", epochs, got)
		}
	}
}
