package workflows

import (
	"fmt"
	"slices"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

const (
	// Results that are lost between training and collecting are computed
	// again, in at most this many rounds.
	mostRounds = 5
	// Data sets that train at once, and the packs that each has in flight.
	concurrentDatasets = 8
	defaultWindow      = 128
	widestWindow       = 1000
	// The children's reports of progress are limited to about this many in
	// all, which bounds the Sweep's history.
	progressReports = 400
)

func errVanishing() error {
	return temporal.NewApplicationError("results keep vanishing from the store; check its disk or bucket", protocol.Unusable)
}

// sweep is the state of a Sweep workflow.
type sweep struct {
	protocol.SweepInput
	*tracker
	// Data sets with equal hashes may share trials, and with equal grids they share all.
	hashes, grids []string
	// chunks has the number of the next chunk of each data set's journal.
	chunks []int
	// children holds the running child of each data set, or nil.
	children []workflow.ChildWorkflowFuture
	// reported gets a value when a child has reported.
	reported workflow.Channel
	// scouting lets children give up if their first trials all fail alike, and gaveUp has those that did.
	scouting bool
	gaveUp   []int
}

func runSweep(ctx workflow.Context, in protocol.SweepInput) (protocol.Outcome, error) {
	s := &sweep{
		SweepInput: in, tracker: newTracker(in),
		hashes: make([]string, len(in.Datasets)), grids: make([]string, len(in.Datasets)),
		chunks: make([]int, len(in.Datasets)), children: make([]workflow.ChildWorkflowFuture, len(in.Datasets)),
		reported: workflow.NewBufferedChannel(ctx, 1), scouting: in.MaxFailures == 0 && in.Request == 0,
	}
	if err := workflow.SetQueryHandler(ctx, protocol.ProgressQuery, func() (protocol.Snapshot, error) { return s.snapshot(), nil }); err != nil {
		return protocol.Outcome{}, err
	}
	onSignal(ctx, progressSignal, func(ctx workflow.Context, r report) {
		if s.children[r.Dataset] != nil {
			s.update(ctx, r.Dataset, r.Progress, r.Leader)
			if r.Resting && len(s.Datasets) == 1 {
				s.noteIdleSlots(workflow.Now(ctx))
			}
			s.reported.SendAsync(nil)
		}
	})
	if in.Searchable {
		_ = workflow.UpsertTypedSearchAttributes(ctx, attributes(in, in.Datasets...)...) // it fails only for none
	}
	s.listenForPauses(ctx)
	outcome, err := s.run(ctx)
	if isReset(err) {
		return outcome, err
	}
	return s.finish(ctx, outcome, err)
}

func (s *sweep) run(ctx workflow.Context) (protocol.Outcome, error) {
	s.enter(ctx, "reading data")
	if err := s.reopen(ctx); err != nil {
		return protocol.Outcome{}, err
	}
	if err := s.ingest(ctx); err != nil {
		return protocol.Outcome{}, err
	}
	var collected protocol.Collected
	for i := range s.Datasets {
		collected.Incomplete = append(collected.Incomplete, i)
	}
	for round := 1; len(collected.Incomplete) > 0; round++ {
		if round > mostRounds {
			return protocol.Outcome{}, errVanishing()
		}
		s.enter(ctx, "training")
		if err := s.train(ctx, collected.Incomplete); err != nil {
			return protocol.Outcome{}, err
		}
		s.noteIdleSlots(workflow.Now(ctx))
		if err := s.explain(ctx, collected.Incomplete); err != nil {
			return protocol.Outcome{}, err
		}
		s.enter(ctx, "analysing")
		collected = protocol.Collected{}
		if err := control(ctx, protocol.Collect, "result tables", untilDone, s.Run).Get(ctx, &collected); err != nil {
			return protocol.Outcome{}, err
		}
		s.notes = protocol.AddNotes(s.notes, collected.Notes...)
	}
	s.collected = &collected
	var reported protocol.Reported
	if err := control(ctx, protocol.Report, "HTML report", untilDone, s.Run).Get(ctx, &reported); err != nil {
		return protocol.Outcome{}, err
	}
	s.notes = protocol.AddNotes(s.notes, reported.Notes...)
	outcome := protocol.Outcome{Status: protocol.Completed, Trials: collected.Trials, Report: reported.Location}
	if collected.Trials.Failed > 0 {
		outcome.Status = protocol.Failed
	}
	return outcome, nil
}

// ingest reads every data set before any trains, so that bad data costs nothing.
func (s *sweep) ingest(ctx workflow.Context) error {
	futures := make([]workflow.Future, len(s.Datasets))
	for i := range s.Datasets {
		futures[i] = control(ctx, protocol.Ingest, s.shownName(i), untilDone, s.refer(i))
	}
	for i, future := range futures {
		var ingested protocol.Ingested
		if err := future.Get(ctx, &ingested); err != nil {
			return err
		}
		s.hashes[i] = ingested.Hash
		s.grids[i] = ingested.Hash + ingested.Own
		s.chunks[i] = max(s.chunks[i], ingested.Chunk)
		s.notes = protocol.AddNotes(s.notes, ingested.Progress.Notes...)
	}
	return nil
}

func (s *sweep) refer(dataset int) protocol.DatasetRef {
	return protocol.DatasetRef{Run: s.Run, Dataset: dataset, Request: s.Request, Chunk: s.chunks[dataset]}
}

// runChildren runs a child for each data set. One with the content of a running one
// waits for it, and then finds its trials stored.
func (s *sweep) runChildren(ctx workflow.Context, waiting []int) (err error) {
	limit := concurrentDatasets
	if s.Parallelism > 0 {
		limit = 1 // the one child's window is then the whole sweep's
	}
	selector := workflow.NewSelector(ctx)
	selector.AddReceive(s.reported, func(reported workflow.ReceiveChannel, _ bool) { reported.Receive(ctx, nil) })
	busy := map[string]bool{}
	for (len(waiting) > 0 || len(busy) > 0) && err == nil {
		next := slices.IndexFunc(waiting, func(i int) bool { return !busy[s.hashes[i]] })
		if next < 0 || len(busy) == limit {
			selector.Select(ctx)
			if err == nil {
				err = s.checkFailures()
			}
			continue
		}
		i := waiting[next]
		waiting = slices.Delete(waiting, next, next+1)
		busy[s.hashes[i]] = true
		s.children[i] = s.startChild(ctx, i)
		selector.AddFuture(s.children[i], func(child workflow.Future) {
			var result datasetResult
			err = child.Get(ctx, &result)
			if err == nil {
				s.chunks[i] = result.Chunk
				s.update(ctx, i, result.Progress, result.Leader)
			}
			if result.GaveUp {
				s.gaveUp = append(s.gaveUp, i)
			}
			s.children[i] = nil
			delete(busy, s.hashes[i])
		})
	}
	return err
}

func (s *sweep) startChild(ctx workflow.Context, i int) workflow.ChildWorkflowFuture {
	in := datasetState{
		DatasetRef: s.refer(i), Name: s.shownName(i), Pool: s.Pool,
		Window: defaultWindow, Reports: max(1, progressReports/len(s.Datasets)),
		Duplicate: slices.Index(s.grids, s.grids[i]) < i, Paused: s.paused,
		Elastic: s.Parallelism == 0, Priority: s.Priority, MaxFailures: s.MaxFailures, Scouting: s.scouting,
	}
	in.TrainOn = s.Pool
	if s.Parallelism > 0 {
		in.Window = min(s.Parallelism, widestWindow)
	}
	id := protocol.TrainingID(s.Run, s.Datasets[i])
	summary := labelled(in.Name, ": ", fmt.Sprintf("%d trials", s.Trials))
	if s.phase == protocol.Explaining {
		in.Explain = true
		id = protocol.ExplainingID(s.Run, s.Datasets[i])
		summary = labelled(in.Name, ": ", "explanations")
	}
	return workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:            id,
		Priority:              priorityOf(s.Run, s.Priority),
		StaticSummary:         protocol.Markdown(summary),
		TypedSearchAttributes: temporal.NewSearchAttributes(attributes(s.SweepInput, s.Datasets[i])...),
	}), protocol.DatasetWorkflow, in)
}

// finish records the outcome in the store, even after a cancellation or failure.
func (s *sweep) finish(ctx workflow.Context, outcome protocol.Outcome, err error) (protocol.Outcome, error) {
	attempts := int32(untilDone)
	switch {
	case temporal.IsCanceledError(err):
		outcome = protocol.Outcome{Status: protocol.Cancelled, Trials: s.snapshot().Trials}
	case err != nil:
		message, kind := cause(err)
		outcome = protocol.Outcome{Status: protocol.Failed, Trials: s.snapshot().Trials, Error: message}
		// The store may be what failed.
		attempts = 3
		err = temporal.NewNonRetryableApplicationError(message, kind, nil)
	}
	outcome.Notes = s.notes
	outcome.Leaders = s.leaders()
	outcome.SharedEpochs = sum(s.datasets).SharedEpochs
	outcome.Explained = sum(s.explained).Trials
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	record := func() error {
		ending := protocol.Ending{Run: s.Run, Outcome: outcome, Request: s.Request}
		var stored protocol.Outcome
		err := control(ctx, protocol.Finish, string(outcome.Status), attempts, ending).Get(ctx, &stored)
		if stored.Status != "" { // the first release returns nothing
			outcome = stored
		}
		return err
	}
	recordErr := record()
	if err == nil {
		err = recordErr
	}
	if note := s.notify(ctx, outcome); note != "" {
		outcome.Notes = append(outcome.Notes, note)
		_ = record() // the note is all that a failure would lose
	}
	s.outcome = &outcome
	s.enter(ctx, "finished")
	if err == nil && outcome.Status == protocol.Failed && s.Request == 0 { // explanations are not to blame for the run's trials
		err = s.trialsFailed(outcome)
	}
	return outcome, err
}
