package repo_test

import (
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
	"github.com/pcsweep/pcsweep/internal/trial"
)

var info = &dataset.Info{Name: "d", Data: sweep.Data{Hash: "h"}}

// journalled is a run of three trials.
type journalled struct {
	t    *testing.T
	repo *repo.Repo
	run  *repo.Run
}

func submit(t *testing.T, l *repo.Repo, number int) journalled {
	run := repotest.Run(number, &sweep.Spec{Datasets: []sweep.Dataset{{Name: "d"}}, Seeds: []int64{0, 1, 2}})
	Check(t, l.Submit(t.Context(), run, []*dataset.Info{info}))
	return journalled{t, l, run}
}

func (j journalled) id(seed int) string { return j.run.Spec.TrialsOf(info.Data, nil)[seed].ID }

// compute stores a trial with a mark that tells its copies apart, and names its segment.
func (j journalled) compute(seed int, mark string) []string {
	w := repotest.Workspace(j.t, j.repo, j.run, info.Data.Hash)
	Check(j.t, w.Save(j.t.Context(), j.id(seed), &trial.Result{Status: trial.OK, Note: mark}, nil))
	return repotest.Upload(j.t, w)
}

func (j journalled) record(turn repo.Turn, segments []string) {
	part := Must(j.repo.PartBefore(j.t.Context(), j.run, info, turn))(j.t)
	Check(j.t, part.AddSegments(j.t.Context(), segments))
	Must(part.Commit(j.t.Context(), turn))(j.t)
}

// mark returns that of the copy which the run shows, or "".
func (j journalled) mark(seed int) string {
	part := Must(j.repo.Part(j.t.Context(), j.run, info))(j.t)
	if result := Must(part.Results(j.t.Context(), j.id(seed)))(j.t)[0]; result != nil {
		return result.Note
	}
	return ""
}

func TestALateWriterCannotChangeHistory(t *testing.T) {
	j := submit(t, repotest.New(t), 1)
	late, accepted := j.compute(0, "late"), j.compute(0, "accepted")
	j.record(repo.Turn{Chunk: 0, Attempt: 2}, accepted)
	j.record(repo.Turn{Chunk: 0, Attempt: 1}, late)
	j.record(repo.Turn{Chunk: 1, Attempt: 1}, late)
	counts := Must(j.repo.Count(t.Context(), j.run))(t)
	if j.mark(0) != "accepted" || counts != (protocol.Counts{Total: 3, Computed: 1}) {
		t.Errorf("the run has the %s copy, and counts %+v", j.mark(0), counts)
	}
}

func TestAStoredTrialShowsBeforeItIsRecorded(t *testing.T) {
	j := submit(t, repotest.New(t), 1)
	j.compute(1, "unrecorded")
	if j.mark(0) != "" || j.mark(1) != "unrecorded" {
		t.Errorf("got %q and %q", j.mark(0), j.mark(1))
	}
}

func TestAClosedRunGainsNothingFromLaterOnes(t *testing.T) {
	l := repotest.New(t)
	first, second := submit(t, l, 1), submit(t, l, 2)
	first.compute(0, "first")
	closed := Must(l.Close(t.Context(), first.run, func(*repo.Part) {}))(t)
	first.record(repo.Turn{Chunk: 0, Attempt: 3}, nil) // its workflow has not heard yet
	second.compute(0, "second")
	second.compute(1, "second")
	if counts := Must(l.Count(t.Context(), first.run))(t); counts != closed || closed.Computed != 1 || first.mark(0) != "first" || first.mark(1) != "" {
		t.Errorf("it closed with %+v, and now has %+v, %q and %q", closed, counts, first.mark(0), first.mark(1))
	}
}

func TestARecountHasTheTrialsThatTheJournalLacks(t *testing.T) {
	j := submit(t, repotest.New(t), 1)
	j.record(repo.Turn{Chunk: 0, Attempt: 1}, j.compute(0, "recorded"))
	j.compute(1, "unrecorded")
	check := func(when string, computed, partsRead int) {
		t.Helper()
		read := 0
		counts := Must(j.repo.Recount(t.Context(), j.run, func(*repo.Part) { read++ }))(t)
		if counts != (protocol.Counts{Total: 3, Computed: computed}) || read != partsRead {
			t.Errorf("%s it counts %+v, from %d whole journals", when, counts, read)
		}
	}
	check("after a kill", 2, 1)

	Must(j.repo.Close(t.Context(), j.run, func(*repo.Part) {}))(t)
	late := j.compute(2, "late")
	check("once closed", 2, 0)

	j.record(repo.Turn{Chunk: 2, Attempt: 1}, late)
	check("after a workflow that had not heard of the end,", 3, 1)
}

func TestAReopenedRunGoesOnAfterItsClosingChunk(t *testing.T) {
	j := submit(t, repotest.New(t), 1)
	j.compute(0, "before")
	counts := Must(j.repo.Close(t.Context(), j.run, func(*repo.Part) {}))(t)
	Check(t, j.repo.End(t.Context(), j.run, protocol.Outcome{Status: protocol.Cancelled, Trials: counts}))

	next := Must(j.repo.Reopen(t.Context(), j.run))(t)[0]
	late, accepted := j.compute(1, "late"), j.compute(1, "accepted")
	j.record(repo.Turn{Chunk: next - 1, Attempt: 1}, late) // the workflow from before the reset
	j.record(repo.Turn{Chunk: next, Attempt: 1}, accepted)
	j.compute(2, "unrecorded")
	ended := Must(j.repo.Ended(t.Context(), j.run))(t)
	if ended != nil || j.mark(0) != "before" || j.mark(1) != "accepted" || j.mark(2) != "unrecorded" {
		t.Errorf("got %+v, %q, %q and %q", ended, j.mark(0), j.mark(1), j.mark(2))
	}
}

func TestOnlyTheRunAfterACrashTidiesAReusedTrialsCheckpoint(t *testing.T) {
	l := repotest.New(t)
	killed := submit(t, l, 1)
	killed.compute(0, "")
	lineage := killed.run.Spec.Lineage(killed.run.Spec.TrialsOf(info.Data, nil)[0], "epochs")
	key := artifacts.CheckpointKey(lineage, 1, killed.id(0))
	Check(t, l.Store.Put(t.Context(), key, strings.NewReader("state"), 5))
	for i, afterCrash := range []bool{false, true} {
		next := submit(t, l, 2+i)
		next.run.AfterCrash = afterCrash
		Check(t, l.Tidy(t.Context(), next.run, "epochs"))
		if left := Must(l.Store.List(t.Context(), artifacts.CheckpointsFolder(lineage)))(t); (len(left) == 0) != afterCrash {
			t.Errorf("after a crash: %v; left %v", afterCrash, left)
		}
	}
}
