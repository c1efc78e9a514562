package scheduler

import (
	"fmt"
	"maps"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/command"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

func TestBatchesHoldEachUnfinishedTrialOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := fmt.Sprintf("study: command\ncommand: [x, '{a}']\nmetric: loss\nseeds: %d\nparams: {a: {from: 1, to: 99, count: %d}}",
			rapid.IntRange(1, 12).Draw(t, "seeds"), rapid.IntRange(2, 12).Draw(t, "configurations"))
		spec, err := sweep.Parse("s.yaml", []byte(file), sweep.Vocabulary{Studies: []sweep.Study{command.Study.Study}})
		if err != nil {
			t.Fatal(err)
		}
		s := New(spec, sweep.Data{Hash: "h"})
		want := map[string]int{}
		for _, tr := range s.Trials() {
			if rapid.Bool().Draw(t, "finished") {
				s.Apply(trial.Event{Finished: &trial.Outcome{Trial: tr.ID, Status: trial.OK}})
			} else {
				want[tr.ID] = 1
			}
		}

		size := rapid.IntRange(1, 200).Draw(t, "size")
		plan := s.planInBatches(command.Study, "d", study.Shape{}, size)
		got := map[string]int{}
		batches := 0
		for batch := range plan.Batches() {
			before := len(got)
			for _, pack := range batch.Train {
				for _, item := range pack.Items {
					got[item.ID]++
				}
			}
			if len(got)-before >= 2*size {
				t.Fatalf("a batch has %d trials", len(got)-before)
			}
			batches++
		}
		if !maps.Equal(got, want) || (plan.Round > 0) != (len(want) > 0) || s.Total() <= size && batches > 1 {
			t.Fatalf("round %d has %d trials in %d batches, want %d", plan.Round, len(got), batches, len(want))
		}
	})
}
