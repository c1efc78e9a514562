package report_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

func TestEffectsInAGrid(t *testing.T) {
	const params = "params: {depth: [3, 1, 2], opt: [adam, sgd, lion], momentum: {values: [0, 0.9], when: {opt: sgd}}}"
	r := program(t, "seeds: 2\n"+params).SaveAll(func(tr sweep.Trial) *trial.Result {
		p := tr.Params
		byDepth := map[string]float64{"1": 0.1, "2": 0.3, "3": 0.2}
		byOpt := map[string]float64{"adam": 0.5, "sgd": 0.1, "lion": 0.3}
		result := scored(byDepth[p["depth"]] + byOpt[p["opt"]] + p.Float("momentum")/10)
		result.Values["train_seconds"] = 35 * p.Float("depth")
		return result
	}).Report()
	want := []string{
		"As depth goes from 1 to 3, accuracy rises from 0.6 to 0.7 (best at 2, with 0.8) and running time rises from 35 s to 1 min 45 s.",
		"As momentum goes from 0 to 0.9 for depth 2, opt sgd, accuracy rises from 0.4 to 0.49 and running time is 1 min 10 s at both.",
		"As opt goes from sgd to adam (the worst and the best of 3), accuracy rises from 0.49 to 0.8 and running time is 1 min 10 s at both.",
	}
	got := r.Effects(r.Sections()[0])
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestEffectsOwnUpToNoiseAndLostSeeds(t *testing.T) {
	l := contested(t)
	configs := l.Report().Sections()[0].Configs
	for want, other := range map[string]int{"(within the seeds' noise)": 1, "(without the seeds that diverged or failed)": 4} {
		r := l.Select(configs[0].ID, configs[other].ID)
		if got := r.Effects(r.Sections()[0]); !strings.Contains(got[0], want) {
			t.Errorf("got %q", got)
		}
	}
}

func TestEffectsInASearch(t *testing.T) {
	r := searched(t, "").Report()
	want := regexp.MustCompile(`^As lr goes from its lowest third \(0.0001\d* to 0.00[12]\d*\) to its highest \(0.0\d+ to 0.\d+\), median accuracy rises from 0.5 to 0.55`)
	if got := r.Effects(r.Sections()[0]); len(got) != 3 || !want.MatchString(got[1]) {
		t.Errorf("got %q", got)
	}
}
