package view

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// The tables of an unfinished run are made from its results, and a large run has too many of those to read while
// someone waits. So whoever adds to such a run's journal also stores its interim tables, for each data set.

// interimTables have a row for each configuration, and need no more than its scores and means.
var interimTables = []Table{Summaries, Comparisons}

// HasInterim reports whether a run of the sweep keeps interim tables.
func HasInterim(spec *sweep.Spec) bool {
	const fewestTrials, mostConfigs = 10_000, 50_000
	return spec.Search == nil && spec.Trials() > fewestTrials && spec.Trials()/len(spec.Seeds) <= mostConfigs
}

// interim says what one data set's interim tables cover. It is stored in one bundle with them.
type interim struct {
	// Chunks counts those of the journal.
	Chunks   int               `json:"chunks"`
	Trials   protocol.Counts   `json:"trials"`
	Leaders  []protocol.Leader `json:"leaders"`
	Reported Reported          `json:"reported"`
	Written  time.Time         `json:"written"`
	// Partial is set if the means lack some trials, but for that of the sweep's metric.
	Partial bool `json:"partial,omitempty"`
}

const interimField = "about:json"

// Tallies are what a worker keeps between one SaveInterim and the next.
type Tallies struct{ cache *cache.Cache }

// NewTallies returns room for those of several large runs. It is not shared with trials' inputs, which would push them out.
func NewTallies() Tallies { return Tallies{cache.New(128 << 20)} }

// SaveInterim stores the interim tables of a part, whose journal has some chunks. It returns the part's LeaderSoFar.
// If it is in a hurry it reads no results, and so the means other than that of the sweep's metric may lack some trials.
func (tallies Tallies) SaveInterim(ctx context.Context, source *Source, part *repo.Part, chunks int, hurry bool) (*protocol.Leader, error) {
	key := source.Run.Keys().Interim(source.Run.NumberOf(part.Info))
	t, err := cache.Get(tallies.cache, key, func() (*tally, int, error) {
		const bytesPerConfig = 1000
		return newTally(part.Spec), part.Total() + bytesPerConfig*part.Total()/len(part.Spec.Seeds), nil
	})
	if err != nil {
		return nil, err
	}
	t.Lock()
	defer t.Unlock()
	t.waiting = nil // of an attempt that failed

	scope := journalScope(part)
	var summaries []*Summary
	var configs []int // of each summary
	for config, rows := range finishedConfigs(part) {
		summaries = append(summaries, summaryInJournal(scope, rows))
		configs = append(configs, config)
		if hurry {
			continue
		}
		if err := t.note(ctx, part, config, rows); err != nil {
			return nil, err
		}
	}
	if err := t.readWaiting(ctx, part); err != nil {
		return nil, err
	}
	scope.Layout = layoutWith(source, t.reported)
	for i, summary := range summaries {
		t.fill(summary, configs[i], scope)
	}
	summaries = withoutRepeats(scope.Spec, summaries)
	rank(scope.Spec, summaries)

	about := interim{Chunks: chunks, Trials: part.Counts(), Leaders: leadersOf(scope, summaries), Reported: t.reported}
	about.Written = time.Now()
	about.Partial = hurry && part.HasOutcomes()
	b, err := encodeInterim(about, scope, summaries)
	if err != nil {
		return nil, err
	}
	err = artifacts.WriteBundle(ctx, source.Repo.Store, key, b, artifacts.Replace)
	return soleLeader(scope.Spec, about.Leaders), err
}

func encodeInterim(about interim, scope *Scope, summaries []*Summary) (artifacts.Bundle, error) {
	text, err := json.Marshal(about)
	b := artifacts.Bundle{interimField: text}
	for _, t := range interimTables {
		var file bytes.Buffer
		w := artifacts.NewTableWriter(&file, t.Columns(scope))
		t.NewBuilder().Finish(scope, summaries, w.Append)
		err = errors.Join(err, w.Close())
		b[t.Name] = file.Bytes()
	}
	return b, err
}

func isInterim(name string) bool {
	return slices.ContainsFunc(interimTables, func(t Table) bool { return t.Name == name })
}
