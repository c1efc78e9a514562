package scheduler_test

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/trial"
)

var (
	data  = sweep.Data{Hash: "data"}
	shape = study.Shape{Train: 200, HeldOut: 80, Features: 13, Classes: 2}
)

func parse(t Fataler, text string) *sweep.Spec {
	vocabulary := sweep.Vocabulary{Studies: []sweep.Study{mlp.Study.Study}}
	return Must(sweep.Parse("s.yaml", []byte("datasets: [{name: heart, path: heart.csv, label: ill}]\n"+text), vocabulary))(t)
}

// drawSearch returns a sweep file with a place for its budget.
func drawSearch(t *rapid.T) string {
	algorithm := rapid.SampledFrom([]string{"grid", "random", "sobol", "tpe"}).Draw(t, "algorithm")
	rate := "[0.1, 0.001, 0.01]"
	if algorithm != "grid" && rapid.Bool().Draw(t, "continuous") {
		rate = "{min: 1e-4, max: 1, log: true}"
	}
	return fmt.Sprintf("seeds: %d\nsearch: {algorithm: %s, configurations: %%d, seed: %d%s}\n"+
		"params: {method: [pcsinit, raw-mlp, zca-mlp], freeze: [9, 0], learning_rate: %s}",
		rapid.IntRange(1, 2).Draw(t, "seeds"), algorithm, rapid.IntRange(0, 99).Draw(t, "seed"),
		rapid.SampledFrom([]string{"", ", stopping: {}"}).Draw(t, "stopping"), rate)
}

func drawSpec(t *rapid.T) *sweep.Spec {
	return parse(t, fmt.Sprintf(drawSearch(t), rapid.IntRange(1, 25).Draw(t, "configurations")))
}

// train stands for a trial. Every one of zca-mlp diverges.
func train(t sweep.Trial) *trial.Outcome {
	if t.Params["method"] == "zca-mlp" {
		return &trial.Outcome{Trial: t.ID, Status: trial.Diverged}
	}
	miss := math.Abs(math.Log(t.Params.Float("learning_rate") / 0.01))
	return &trial.Outcome{Trial: t.ID, Status: trial.OK, Score: new(1 - miss/t.Params.Float("epochs"))}
}

// rounds is a search in rounds, without a store or workers.
type rounds struct {
	*scheduler.State
	t       *rapid.T
	journal []trial.Event
	train   func(sweep.Trial) *trial.Outcome
	trained int
	// unsteady finishes packs in any order, loses and doubles some, and often starts again from the journal.
	unsteady bool
}

func simulate(t *rapid.T, spec *sweep.Spec) *rounds {
	return &rounds{State: scheduler.New(spec, data), t: t, train: train}
}

func (s *rounds) add(events ...trial.Event) {
	for _, e := range events {
		s.Apply(e)
		s.journal = append(s.journal, e)
		if s.unsteady && rapid.IntRange(0, 9).Draw(s.t, "doubled") == 0 {
			s.Apply(e)
			s.journal = append(s.journal, e)
		}
	}
}

func (s *rounds) restart() {
	var events []trial.Event
	Check(s.t, json.Unmarshal(Must(json.Marshal(s.journal))(s.t), &events))
	s.State = scheduler.New(s.Spec, data)
	for _, e := range events {
		s.Apply(e)
	}
}

func (s *rounds) runToEnd() *rounds {
	for !s.Over() {
		if decision, made := s.Decide(); made {
			s.add(decision)
			continue
		}
		packs := s.Plan(mlp.Study, "heart", shape).Train
		if len(packs) == 0 {
			s.t.Fatal("it is not over, and has nothing to decide or to train")
		}
		if s.unsteady {
			packs = rapid.Permutation(packs).Draw(s.t, "order")
			packs = packs[:rapid.IntRange(1, len(packs)).Draw(s.t, "finished")]
		}
		for _, pack := range packs {
			for _, item := range pack.Items {
				if s.Outcome(item.ID) != nil {
					s.t.Fatalf("%v is planned again", item.Trial)
				}
				s.trained++
				s.add(trial.Event{Finished: s.train(item.Trial)})
			}
		}
		if s.unsteady {
			s.restart()
		}
	}
	return s
}

func (s *rounds) proposed() (configs []sweep.Config) {
	for _, c := range s.Trace().Candidates {
		configs = append(configs, c.Params)
	}
	return configs
}

func TestASearchFollowsFromItsResultsAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := drawSpec(t)
		calm, unsteady := simulate(t, spec).runToEnd(), simulate(t, spec)
		unsteady.unsteady = true
		unsteady.runToEnd()
		if !reflect.DeepEqual(calm.Trace(), unsteady.Trace()) || calm.trained != unsteady.trained || calm.Counts() != unsteady.Counts() {
			t.Fatal("the order of results changed the search")
		}
		distinct := map[string]bool{}
		for _, c := range calm.Trace().Candidates {
			distinct[spec.ConfigID("d", c.Params)] = true
			_, hasFreeze := c.Params["freeze"]
			wentOnAfterDiverging := c.Params["method"] == "zca-mlp" && len(c.Losses) > 1
			wentAllTheWay := len(c.Losses) == len(spec.Rungs())
			if hasFreeze != (c.Params["method"] == "pcsinit") || wentOnAfterDiverging || c.Stopped == wentAllTheWay {
				t.Fatalf("got %+v", c)
			}
		}
		counts := calm.Counts()
		if len(distinct) != len(calm.proposed()) || len(distinct)*len(spec.Seeds) != spec.Trials() || counts.Finished() != spec.Trials() {
			t.Fatalf("%d candidates, %d distinct, %+v of %d trials", len(calm.proposed()), len(distinct), counts, spec.Trials())
		}
	})
}

func TestAGridTrainsEachTrialOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := simulate(t, parse(t, fmt.Sprintf("seeds: %d\nparams: {learning_rate: [0.1, 0.01], freeze: [0, 5]}", rapid.IntRange(1, 9).Draw(t, "seeds"))))
		s.unsteady = true
		counts := s.runToEnd().Counts()
		if s.trained != s.Spec.Trials() || counts.Computed != s.trained || counts != s.Progress().Trials {
			t.Fatalf("trained %d of %d trials, and counted %+v", s.trained, s.Spec.Trials(), counts)
		}
	})
}

func TestAResubmissionRetriesAFailureAndKeepsItsChoices(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := drawSpec(t)
		first := simulate(t, spec)
		failing := rapid.IntRange(1, spec.Trials()).Draw(t, "failing")
		first.train = func(tr sweep.Trial) *trial.Outcome {
			if first.trained == failing {
				return &trial.Outcome{Trial: tr.ID, Status: trial.Failed}
			}
			return train(tr)
		}
		first.runToEnd()

		second := simulate(t, spec)
		decisions, whole := second.Inherited(first.State)
		if !whole { // no configuration had a score, so there was no choice to keep
			if slices.ContainsFunc(first.Trace().Candidates, func(c sweep.Candidate) bool { return c.Losses[0] < sweep.Lost }) {
				t.Fatalf("it took over only %d decisions", len(decisions))
			}
			return
		}
		second.add(decisions...)
		for _, e := range first.journal {
			if e.Finished != nil && e.Finished.Status != trial.Failed {
				second.add(e)
			}
		}
		if second.runToEnd(); second.trained != 1 || !reflect.DeepEqual(second.proposed(), first.proposed()) {
			t.Fatalf("it trained %d trials, and tried\n%v after\n%v", second.trained, second.proposed(), first.proposed())
		}
	})
}

func TestInheritingGivesWhatAFreshSearchWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := drawSearch(t)
		earlier := simulate(t, parse(t, fmt.Sprintf(file, rapid.IntRange(1, 25).Draw(t, "earlier budget")))).runToEnd()
		spec := parse(t, fmt.Sprintf(file, rapid.IntRange(1, 25).Draw(t, "budget")))
		heir := simulate(t, spec)
		decisions, _ := heir.Inherited(earlier.State)
		heir.add(decisions...)
		if !reflect.DeepEqual(heir.runToEnd().Trace(), simulate(t, spec).runToEnd().Trace()) {
			t.Fatal("the searches differ")
		}
	})
}

func TestAnotherSearchIsNotInherited(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const file = "seeds: 1\nsearch: {algorithm: tpe, configurations: 12%s}\nparams: {method: pca-nn, learning_rate: {min: 1e-4, max: %s}}\n%s"
		earlier := simulate(t, parse(t, fmt.Sprintf(file, "", "1", ""))).runToEnd()
		change := rapid.SampledFrom([][]any{
			{", seed: 5", "1", ""}, {", stopping: {}", "1", ""}, {"", "0.5", ""},
			{"", "1", "metric: validation_loss"}, {"", "1", "split: {validation: 0.3}"},
		}).Draw(t, "change")
		if decisions, _ := scheduler.New(parse(t, fmt.Sprintf(file, change...)), data).Inherited(earlier.State); decisions != nil {
			t.Fatalf("it took over %d decisions", len(decisions))
		}
	})
}

// A search of store format 1 has left a trace, and no journal.
func TestATraceLeadsBackToItsSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := drawSpec(t)
		want := simulate(t, spec).runToEnd().Trace()
		retraced := simulate(t, spec)
		retraced.add(retraced.Retraced(want)...)
		if got := retraced.runToEnd().Trace(); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestLongTrialsStartFirst(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		epochs := rapid.Permutation([]string{"1", "10", "100000", "1000000"}).Draw(t, "epochs")
		s := simulate(t, parse(t, "seeds: 1\nparams: {method: pca-nn, epochs: ["+strings.Join(epochs, ", ")+"]}"))
		packs := s.Plan(mlp.Study, "heart", shape).Train
		if packs[0].Items[0].Params["epochs"] != "1000000" || packs[1].Items[0].Params["epochs"] != "100000" {
			t.Fatalf("got %v", packs)
		}
	})
}

func TestHalvingCutsWithinEachProblem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mode := rapid.SampledFrom([]string{"rounds", "async"}).Draw(t, "mode")
		noises := rapid.Permutation([]string{"0", "1", "2"}).Draw(t, "noises")
		s := simulate(t, parse(t, "seeds: 1\nsearch: {stopping: {}, mode: "+mode+"}\n"+
			"params: {method: raw-mlp, learning_rate: [0.5, 0.01, 0.1], noise: ["+strings.Join(noises, ", ")+"]}"))
		s.train = func(t sweep.Trial) *trial.Outcome {
			outcome := train(t)
			*outcome.Score -= 10 * t.Params.Float("noise")
			return outcome
		}
		s.Offer(1, 1)
		finished := 0
		for rows := range s.runToEnd().Rows() {
			if rows[0].StoppedAt == 0 && rows[0].Params["learning_rate"] == "0.01" {
				finished++
			}
		}
		if finished != len(noises) {
			t.Fatalf("the best rate ran to its end at %d levels of noise", finished)
		}
	})
}

func TestTheShiftsOfOneTrainingShareAPack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		params := []string{"shift: [0, 0.5, 1]", "epochs: 100000", "method: [pca-nn, raw-mlp]", "dropout: [0, 0.1]", "train_rows: [50, 100]"}
		params = rapid.Permutation(params).Draw(t, "order")
		s := simulate(t, parse(t, "seeds: 2\nparams: {"+strings.Join(params, ", ")+"}"))
		packs := s.Plan(mlp.Study, "heart", shape).Train
		for _, p := range packs {
			if len(p.Items) != 3 || !mlp.Study.TrainAlike(p.Items[0].Trial, p.Items[2].Trial) {
				t.Fatalf("a pack has %v", p.Items)
			}
		}
		if len(packs) != 16 {
			t.Fatalf("got %d packs", len(packs))
		}
	})
}
