package scheduler_test

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/scheduler/simulation"
	"github.com/pcsweep/pcsweep/internal/study/command"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/trial"
)

type fataler interface {
	Helper()
	Fatal(...any)
}

func program(t fataler, format string, args ...any) *sweep.Spec {
	t.Helper()
	text := "study: command\ncommand: [train, '{args}']\nmetric: loss\n" + fmt.Sprintf(format, args...)
	spec, err := sweep.Parse("s.yaml", []byte(text), sweep.Vocabulary{Studies: []sweep.Study{command.Study.Study}})
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

const space = "\nparams: {x: {min: 0.0, max: 1.0}, y: [a, b], epochs: 27}"

func randomOf(text string) *rand.Rand {
	h := fnv.New64()
	_, _ = h.Write([]byte(text))
	return rand.New(rand.NewPCG(h.Sum64(), 0))
}

// learner stands for a program whose loss falls with the epochs, towards a floor that is least at x = 0.3. It diverges above 0.95.
func learner(spec *sweep.Spec) func(scheduler.Item, scheduler.Rivals) (*trial.Outcome, float64) {
	return func(item scheduler.Item, rivals scheduler.Rivals) (*trial.Outcome, float64) {
		x := item.Params.Float("x")
		r := randomOf(fmt.Sprint(x, item.Params["y"], item.Seed))
		pace := math.Exp(r.NormFloat64()) / 27
		outcome := &trial.Outcome{Trial: item.ID, Status: trial.OK, Resumable: spec.Stopping().Staged(), Further: map[string]float64{"size": 1 - x}}
		if x > 0.95 {
			return &trial.Outcome{Trial: item.ID, Status: trial.Diverged}, pace
		}
		floor := (x-0.3)*(x-0.3) + 0.002*r.NormFloat64()
		curves := &trial.Result{Epochs: map[string][]float64{}}
		for epoch := 1; epoch <= item.Params.Int("epochs") && outcome.Status == trial.OK; epoch++ {
			curves.Epochs["loss"] = append(curves.Epochs["loss"], floor+0.1/float64(epoch))
			outcome.Epochs = epoch
			if !spec.Stopping().Live() {
				continue
			}
			judged := len(outcome.Reports)
			outcome.Reports = scheduler.Reports(spec, curves)
			if item.Watched && len(outcome.Reports) > judged && rivals.Stops(spec, item.ID, outcome.Reports) {
				outcome.Status = trial.Stopped
			}
		}
		if outcome.Status == trial.OK {
			outcome.Score = &curves.Epochs["loss"][outcome.Epochs-1]
		}
		return outcome, pace * float64(outcome.Epochs)
	}
}

func pool(spec *sweep.Spec, slots int) simulation.Pool {
	return simulation.Pool{
		Slots: func(float64) int { return slots },
		Train: learner(spec),
		Delay: func(decide func()) float64 { decide(); return 0.05 },
	}
}

func start(spec *sweep.Spec, slots int, journal ...trial.Event) *simulation.Run {
	return simulation.Start(scheduler.New(spec, data), pool(spec, slots), journal)
}

// drawFile returns a sweep file with a place for its budget.
func drawFile(t *rapid.T, mode string) string {
	features := []string{
		"race: true", "stopping: {algorithm: halving, min_epochs: 3}", "stopping: {algorithm: pbt, min_epochs: 9}",
		"target: 0.005", "start: [{x: 0.5}, {y: b}]", "confirm: 2", "confirm: 1, stopping: {algorithm: pbt, min_epochs: 9}",
	}
	if mode == "async" {
		features = append(features, "stopping: {algorithm: asha}", "stopping: {algorithm: median}", "race: true, stopping: {algorithm: asha}", "time: 3s")
	}
	return fmt.Sprintf("seeds: %d\nsearch: {algorithm: %s, mode: %s, seed: %d, configurations: %%d, %s}%s%s",
		rapid.IntRange(1, 4).Draw(t, "seeds"), rapid.SampledFrom([]string{"random", "sobol", "tpe"}).Draw(t, "algorithm"), mode,
		rapid.IntRange(0, 99).Draw(t, "seed"), rapid.SampledFrom(features).Draw(t, "feature"), space,
		rapid.SampledFrom([]string{"", "\nconstraints: size <= 0.6"}).Draw(t, "constraint"))
}

func drawMode(t *rapid.T) string {
	return rapid.SampledFrom([]string{"async", "rounds"}).Draw(t, "mode")
}

func rowsOf(s *scheduler.State) (rows []string) {
	for some := range s.Rows() {
		for _, row := range some {
			rows = append(rows, fmt.Sprint(row.ID, row.Params, row.Status()))
		}
	}
	return rows
}

func throughJSON(t *rapid.T, journal []trial.Event) (events []trial.Event) {
	Check(t, json.Unmarshal(Must(json.Marshal(journal))(t), &events))
	return events
}

func TestAnySearchEndsWholeThroughKills(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := program(t, drawFile(t, drawMode(t)), rapid.IntRange(2, 20).Draw(t, "budget"))
		r := start(spec, rapid.IntRange(1, 9).Draw(t, "slots"))
		for range rapid.IntRange(0, 3).Draw(t, "kills") {
			for range rapid.IntRange(0, 40).Draw(t, "steps") {
				r.Step()
			}
			r = start(spec, rapid.IntRange(1, 9).Draw(t, "slots"), throughJSON(t, r.Journal)...)
		}
		r.Finish()
		rows := rowsOf(r.State)
		_, fresh := r.Confirmation()
		counts := r.Counts()
		if !r.Over() || counts.Finished() != counts.Total || len(rows)+len(fresh) != counts.Total || len(rows) > spec.Trials() {
			t.Fatalf("over: %v, with %d rows and %+v", r.Over(), len(rows), counts)
		}
		ids := map[string]bool{}
		for some := range r.Rows() {
			ids[spec.ConfigIDOf("", some[0].Trial)] = true
		}
		if len(ids) != len(r.Trace().Candidates) {
			t.Fatalf("%d configurations among %d candidates", len(ids), len(r.Trace().Candidates))
		}
		doubled := scheduler.New(spec, data)
		for _, e := range r.Journal {
			doubled.Apply(e)
			doubled.Apply(e)
		}
		if !slices.Equal(rowsOf(doubled), rows) {
			t.Fatal("doubled events changed the run")
		}
	})
}

func TestRoundsIgnoreTiming(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := program(t, drawFile(t, "rounds"), rapid.IntRange(2, 20).Draw(t, "budget"))
		if one, many := start(spec, 1).Finish(), start(spec, 7).Finish(); !slices.Equal(rowsOf(one.State), rowsOf(many.State)) {
			t.Fatal("the number of slots changed the search")
		}
	})
}

// resubmit starts a new run beside an earlier one, whose results it finds stored.
func resubmit(spec *sweep.Spec, earlier *simulation.Run) *simulation.Run {
	events, _ := scheduler.New(spec, data).Inherited(earlier.State)
	for _, e := range earlier.Journal {
		if e.Finished != nil && !e.Finished.Status.BelongsToRun() {
			events = append(events, e)
		}
	}
	return start(spec, 3, events...).Finish()
}

func TestTheSameFileComputesNothingAndALargerBudgetGoesOn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mode := drawMode(t)
		file := drawFile(t, mode)
		budget := rapid.IntRange(2, 20).Draw(t, "budget")
		spec := program(t, file, budget)
		first := start(spec, rapid.IntRange(1, 9).Draw(t, "slots")).Finish()
		if !slices.ContainsFunc(first.Trace().Candidates, func(c sweep.Candidate) bool { return c.Losses[0] < sweep.Lost }) {
			return // nothing worked, so there is no choice to keep
		}
		if again := resubmit(spec, first); again.Trained > 0 || !slices.Equal(rowsOf(again.State), rowsOf(first.State)) {
			t.Fatalf("the same file trained %d trials", again.Trained)
		}
		if smaller := resubmit(program(t, file, 2), first); !smaller.Over() || len(smaller.Trace().Candidates) > 2 {
			t.Fatalf("a smaller budget has %d candidates", len(smaller.Trace().Candidates))
		}
		larger := resubmit(program(t, file, budget+5), first)
		proposals := func(r *simulation.Run) (configs []map[string]string) {
			for _, e := range r.Journal {
				if e.Proposed != nil {
					configs = append(configs, e.Proposed.Configs...)
				}
			}
			return configs
		}
		if before, after := proposals(first), proposals(larger); !larger.Over() || spec.Search.Async && !reflect.DeepEqual(after[:len(before)], before) {
			t.Fatalf("a larger budget tried\n%v after\n%v", after, before)
		}
	})
}

func TestAsyncKeepsSlotsBusyWhereRoundsDoNot(t *testing.T) {
	const file = "search: {algorithm: tpe, mode: %s, configurations: %d}" + space
	for _, slots := range []int{16, 256} {
		if busy := start(program(t, file, "async", 4*slots), slots).Finish().BusyShare; busy < 0.9 {
			t.Errorf("%d slots were busy %.2f of the time", slots, busy)
		}
	}
	if busy := start(program(t, file, "rounds", 100), 16).Finish().BusyShare; busy > 0.3 {
		t.Errorf("in rounds they were busy %.2f of the time", busy)
	}
}

func TestAsyncFollowsWorkersThatComeAndGo(t *testing.T) {
	spec := program(t, "search: {algorithm: tpe, mode: async, configurations: 400}"+space)
	p := pool(spec, 0)
	p.Slots = func(now float64) int { return []int{2, 24, 6}[int(now/8)%3] }
	if busy := simulation.Start(scheduler.New(spec, data), p, nil).Finish().BusyShare; busy < 0.9 {
		t.Errorf("slots were busy %.2f of the time", busy)
	}
}

func leastLoss(r *simulation.Run) (loss float64) {
	loss = math.Inf(1)
	for rows := range r.Rows() {
		var mean float64
		for _, row := range rows {
			if row.Status() != trial.OK || len(rows) < len(r.Spec.Seeds) {
				mean = math.Inf(1)
				break
			}
			mean += *row.Outcome.Score / float64(len(rows))
		}
		loss = min(loss, mean)
	}
	return loss
}

func TestStoppingAndRacingFindTheWinnerForLess(t *testing.T) {
	const file = "seeds: 10\nsearch: {algorithm: sobol, configurations: 60, mode: async, seed: %d%s}" + space
	spent := func(r *simulation.Run) (epochs int) {
		for _, c := range r.Trace().Candidates {
			epochs += c.Spent + c.Trials*27*btoi(r.Spec.Stopping() == nil)
		}
		return epochs
	}
	for seed := range 5 {
		full := start(program(t, file, seed, ""), 8).Finish()
		least := leastLoss(full)
		for _, feature := range []string{"race: true", "stopping: {algorithm: asha}", "stopping: {algorithm: median}", "stopping: {algorithm: halving, min_epochs: 3}"} {
			r := start(program(t, file, seed, ", "+feature), 8).Finish()
			// The seeds' noise is 0.002.
			if loss := leastLoss(r); loss > least+0.002 || float64(spent(r)) > 0.7*float64(spent(full)) {
				t.Errorf("%s found %.4f for %.4f, in %d epochs for %d", feature, loss, least, spent(r), spent(full))
			}
		}
	}
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

func TestTimeAndTargetEndTheProposals(t *testing.T) {
	timed := start(program(t, "search: {algorithm: random, time: 20s}"+space), 4).Finish()
	if n := len(timed.Trace().Candidates); timed.Trace().EndedBy != "time" || timed.Now < 20 || n > 100 {
		t.Errorf("it ended after %.0f s, with %d candidates", timed.Now, n)
	}
	longer := resubmit(program(t, "search: {algorithm: random, time: 60s}"+space), timed)
	if longer.Trained == 0 || longer.Elapsed() < 60 || longer.Now > 55 {
		t.Errorf("more time trained %d trials in %.0f s", longer.Trained, longer.Now)
	}
	aimed := start(program(t, "search: {algorithm: random, target: 0.005}"+space), 4).Finish()
	if loss := leastLoss(aimed); loss > 0.005 || aimed.Trace().EndedBy != "target" || aimed.Trained > 100 {
		t.Errorf("it ended at %v, after %d trials", loss, aimed.Trained)
	}
}

func TestStartComesFirstAndOnce(t *testing.T) {
	for _, algorithm := range []string{"grid", "random", "tpe", "gp"} {
		spec := program(t, "search: {algorithm: %s, configurations: 6, start: [{x: 0.4, y: b}, {x: 0.4, y: b}, {x: 0.2}]}\nparams: {x: [0.1, 0.2, 0.4], y: [a, b], epochs: 1}", algorithm)
		tried := start(spec, 2).Finish().Trace().Candidates
		if len(tried) != 6 || tried[0].Params["x"] != "0.4" || tried[0].Params["y"] != "b" || tried[1].Params["x"] != "0.2" {
			t.Errorf("%s tried %v", algorithm, tried)
		}
	}
}

func TestPBTCopiesTheBestAndNamesEachHistory(t *testing.T) {
	for _, mode := range []string{"async", "rounds"} {
		spec := program(t, "search: {algorithm: sobol, configurations: 8, mode: %s, stopping: {algorithm: pbt, min_epochs: 1}}"+space, mode)
		r := start(spec, 3).Finish()
		var distance float64
		changed := 0
		for rows := range r.Rows() {
			last := rows[0].Stored
			schedule := spec.Schedule(last)
			if len(last.Earlier) != 26 || schedule[0].First != 1 || schedule[len(schedule)-1].Last != 27 || spec.WithSeed(last, last.Seed).ID != last.ID {
				t.Fatalf("%s: %v has the schedule %v", mode, last, schedule)
			}
			if last.ID == spec.TrialsOf(data, last.Params)[0].ID || r.Outcome(spec.Parent(last).ID) == nil {
				t.Errorf("%s: a continued trial has the plain id, or no parent", mode)
			}
			changed += len(schedule) - 1
			distance += math.Abs(last.Params.Float("x")-0.3) / 8
		}
		// Points that are spread evenly lie 0.29 from the optimum.
		if changed == 0 || distance > 0.15 {
			t.Errorf("%s: after %d changes, the population is %.2f from the optimum", mode, changed, distance)
		}
	}
}

func TestASparseScoreCountsForEachRungThatItPasses(t *testing.T) {
	nan := math.NaN()
	curves := &trial.Result{EpochNumbers: []float64{1, 2, 4, 10, 11, 30}, Epochs: map[string][]float64{"loss": {nan, nan, 5, nan, 7, math.Inf(1)}}}
	const file = "search: {algorithm: random, configurations: 2, stopping: {algorithm: asha, min_epochs: 1}}\nreduce: %s\nparams: {x: [1, 2]}"
	for reduce, want := range map[string][]float64{"last": {5, 5, 7}, "best": {5, 5, 5}} {
		if got := scheduler.Reports(program(t, file, reduce), curves); !slices.Equal(got, want) {
			t.Errorf("with %s, got %v", reduce, got)
		}
	}
}

func TestAGridSearchKeepsTheGridsOrder(t *testing.T) {
	spec := program(t, "search: {race: true}\nseeds: 3\nparams: {x: [0.5, 0.1, 1], y: [b, null, [1, 2]], z: {values: [2, 1], when: {y: b}}, epochs: 1}")
	var tried []sweep.Config
	for _, c := range start(spec, 3).Finish().Trace().Candidates {
		tried = append(tried, c.Params)
	}
	if want := slices.Collect(spec.Configs()); !reflect.DeepEqual(tried, want) {
		t.Errorf("got %v, want %v", tried, want)
	}
}

func TestAsyncPBTReplacesAPoorMemberThatRunsFast(t *testing.T) {
	spec := program(t, "search: {algorithm: sobol, configurations: 4, start: {x: 0.94}, stopping: {algorithm: pbt, min_epochs: 3}}"+space)
	p := pool(spec, 4)
	p.Train = func(item scheduler.Item, _ scheduler.Rivals) (*trial.Outcome, float64) {
		outcome, _ := learner(spec)(item, nil)
		return outcome, 1 - item.Params.Float("x")
	}
	for rows := range simulation.Start(scheduler.New(spec, data), p, nil).Finish().Rows() {
		if first := rows[0].Stored.Earlier[0]; first["x"] == "0.94" {
			t.Errorf("%v has survived", first)
		}
	}
}

func TestAnIncludedConfigurationIsNotProposedAgain(t *testing.T) {
	const file = "search: {algorithm: sobol, configurations: 4, start: {x: 0.3, y: a}}" + space
	drawn := start(program(t, file), 1).Finish().Trace().Candidates[2].Params
	spec := program(t, file+"\ninclude: [{x: 0.3, y: a}, {x: %s, y: %s}]", drawn["x"], drawn["y"])
	if rows := rowsOf(start(spec, 1).Finish().State); len(slices.Compact(slices.Sorted(slices.Values(rows)))) != 6 {
		t.Errorf("got %v", rows)
	}
}

func TestATrialStoppedOnlyByOnesThatFailedLaterIsRevived(t *testing.T) {
	spec := program(t, "seeds: 1\nparams: {x: [1, 2, 3, 9], epochs: 6}\nsearch: {stopping: {algorithm: asha, factor: 3}}")
	// A larger x is better, and each curve has had a better moment. 9 stops 3 before it diverges, and 2 stops 1.
	p := pool(spec, 4)
	ended := map[float64]bool{}
	p.Train = func(item scheduler.Item, _ scheduler.Rivals) (*trial.Outcome, float64) {
		x := item.Params.Float("x")
		loss := -x
		outcome := &trial.Outcome{Trial: item.ID, Status: trial.OK, Reports: []float64{loss - 0.1, loss}}
		switch {
		case x == 9:
			outcome.Status = trial.Diverged
		case x != 2 && item.Watched:
			outcome.Status = trial.Stopped
		default:
			outcome.Score = &loss
			ended[x] = true
		}
		return outcome, 1
	}
	simulation.Start(scheduler.New(spec, data), p, nil).Finish()
	if want := map[float64]bool{2: true, 3: true}; !reflect.DeepEqual(ended, want) {
		t.Errorf("these ran to their ends: %v", ended)
	}
}
