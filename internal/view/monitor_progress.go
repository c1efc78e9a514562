package view

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/table"
)

// progress is what a Monitor keeps in order to make an unfinished run's tables again.
type progress struct {
	// ended is when the run stopped short of its end, if it has.
	ended     time.Time
	followers []*repo.Follower // by data set
	// stale is set from any news until the frames have it, so that a failed refresh loses nothing.
	stale bool

	reported Reported
	layout   Layout
	drafts   []*draft // by data set
}

func (m *Monitor) follow(ctx context.Context) error {
	if shown, err := m.followInterim(ctx); shown || err != nil {
		return err
	}
	ended, err := m.Source.Repo.Ended(ctx, m.Source.Run)
	if err != nil {
		return err
	}
	var endedAt time.Time
	if ended != nil {
		endedAt = ended.Finished
	}
	// Once a run has ended, its journal alone says which trials it has.
	if m.progress == nil || !endedAt.Equal(m.progress.ended) {
		m.reset()
		m.progress = &progress{
			ended: endedAt, followers: make([]*repo.Follower, len(m.datasets)), stale: true,
			layout: layoutWith(m.Source, Reported{}), drafts: make([]*draft, len(m.datasets)),
		}
	}
	for i := range m.datasets {
		if err := m.followDataset(ctx, i); err != nil {
			return err
		}
	}
	if !m.progress.stale && m.Behind == 0 {
		return nil
	}
	m.progress.stale = true
	if err := m.revise(ctx); err != nil {
		return err
	}
	m.makeFrames()
	m.progress.stale = false
	return nil
}

func (m *Monitor) followDataset(ctx context.Context, i int) error {
	p := m.progress
	if p.followers[i] != nil {
		if !p.ended.IsZero() {
			return nil
		}
		changed, err := p.followers[i].Update(ctx)
		if changed {
			p.stale = true
			m.datasets[i].update()
		}
		return err
	}
	info, err := m.Source.Info(ctx, i)
	if info == nil {
		return err
	}
	follower, err := m.Source.Repo.Follow(ctx, m.Source.Run, info)
	if err != nil {
		return err
	}
	p.stale = true
	p.followers[i] = follower
	m.datasets[i] = &monitored{part: follower.Part, configs: slices.Collect(follower.Rows())}
	m.Source.remember(follower.Part)
	return nil
}

// revise brings the drafts up to date, as far as one refresh's share of reading allows.
func (m *Monitor) revise(ctx context.Context) error {
	p := m.progress
	var spent allowance
	if m.Version == "" && m.isLarge() { // its first answer does not wait for any result
		spent = allowance{resultsAllowed, configsAllowed}
	}
	for i := 0; i < len(m.datasets); i++ {
		d := m.datasets[i]
		if d == nil {
			continue
		}
		if p.drafts[i] == nil {
			p.drafts[i] = newDraft(m.Source, d.scope(p.layout), m.isDuplicate(i))
		}
		news := false
		err := p.drafts[i].revise(ctx, d, &spent, func(trials []Trial) {
			if m.Source.Tables.Discover != nil && p.reported.add(trials) {
				news = true
			}
		})
		if news { // every row needs the new columns
			p.layout = layoutWith(m.Source, p.reported)
			clear(p.drafts)
			spent = allowance{}
			i = -1
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isLarge reports whether one refresh cannot read all the results.
func (m *Monitor) isLarge() bool {
	var cost int64
	for _, d := range m.datasets {
		if d == nil {
			continue
		}
		for _, rows := range d.configs {
			for _, row := range rows {
				cost += costOf(row.Outcome)
			}
		}
	}
	return cost > resultsAllowed
}

// isDuplicate reports whether an earlier data set has the same trials, and so has counted them as computed.
func (m *Monitor) isDuplicate(dataset int) bool {
	data := m.datasets[dataset].part.Data
	return slices.ContainsFunc(m.datasets[:dataset], func(other *monitored) bool {
		return other != nil && other.part.Data.Hash == data.Hash && other.part.Data.Own() == data.Own()
	})
}

func (m *Monitor) makeFrames() {
	spec := m.Source.Run.Spec
	m.frames = map[string]*Frame{}
	for _, t := range m.Source.Tables.Tables {
		if !t.Long && t.Name != Trials.Name {
			m.frames[t.Name] = emptyFrame(m.Source, t, m.progress.layout)
		}
	}
	m.Collected = protocol.Collected{Trials: protocol.Counts{Total: spec.Trials()}}
	m.Behind = 0
	var contests []Contest
	for i, d := range m.datasets {
		if d == nil {
			continue
		}
		draft := m.progress.drafts[i]
		summaries := draft.addRows(m.frames)
		addLeaders(&m.Collected, draft.scope, summaries)
		contests = append(contests, contestsOf(draft.scope, summaries)...)
		m.Collected.Trials.Add(d.counts(draft.duplicate))
		m.Collected.Trials.Total -= spec.TrialsOn(d.part.Data.Variant)
		m.Behind += draft.behind()
	}
	for _, t := range m.Source.Tables.Tables {
		if t.Overall != nil {
			f := m.frames[t.Name]
			t.Overall(spec, contests, func(row table.Row) { f.Rows = append(f.Rows, kept(row)) })
		}
	}
	m.Version = strconv.FormatInt(time.Now().UnixNano(), 36)
}

func emptyFrame(source *Source, t Table, layout Layout) *Frame {
	return &Frame{Columns: t.Columns(&Scope{Spec: source.Run.Spec, Layout: layout})}
}

func (m *Monitor) trialsFrame() *Frame {
	f := emptyFrame(m.Source, Trials, m.progress.layout)
	for i, draft := range m.progress.drafts {
		if draft != nil {
			draft.addTrialRows(f, m.datasets[i])
		}
	}
	return f
}
