package view

import (
	"context"
	"hash/maphash"
	"math"
	"slices"
	"strconv"
	"time"
	"unique"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// progress is what a Monitor keeps in order to make an unfinished run's tables again.
type progress struct {
	// ended is when the run stopped short of its end, if it has.
	ended     time.Time
	followers []*repo.Follower // by data set
	// stale is set from any news until the frames have it, so that a failed refresh loses nothing.
	stale bool

	tables   []Table
	reported Reported
	layout   Layout
	built    []*built // by data set
}

// built is what the builders have made of one data set.
type built struct {
	builders []Builder // by table
	configs  []builtConfig
}

type builtConfig struct {
	// signature changes with the outcomes of the configuration's trials.
	signature uint64
	summary   *Summary      // nil until a trial has finished
	rows      [][]table.Row // by table
}

func (m *Monitor) follow(ctx context.Context) error {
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
		m.progress = newProgress(m.Source, endedAt)
	}
	p := m.progress
	if ended != nil && !p.stale {
		return nil
	}
	for i := range m.datasets {
		if err := m.followDataset(ctx, i); err != nil {
			return err
		}
	}
	if !p.stale {
		return nil
	}
	return m.rebuild(ctx)
}

func newProgress(source *Source, ended time.Time) *progress {
	datasets := len(source.Run.Spec.Datasets)
	return &progress{
		ended: ended, followers: make([]*repo.Follower, datasets), stale: true,
		tables: slices.DeleteFunc(slices.Clone(source.Tables.Tables), func(t Table) bool { return t.Long }),
		layout: layoutWith(source, Reported{}), built: make([]*built, datasets),
	}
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
			m.datasets[i] = newMonitored(p.followers[i].Part)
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
	m.datasets[i] = newMonitored(follower.Part)
	m.Source.remember(follower.Part)
	return nil
}

// rebuild reads the configurations that have changed, and makes the frames.
func (m *Monitor) rebuild(ctx context.Context) error {
	p := m.progress
	for i := 0; i < len(m.datasets); i++ {
		if m.datasets[i] == nil {
			continue
		}
		news, err := m.readChanged(ctx, i)
		if news { // every row needs the new columns
			p.layout = layoutWith(m.Source, p.reported)
			clear(p.built)
			i = -1
		}
		if err != nil {
			return err
		}
	}

	spec := m.Source.Run.Spec
	m.frames = map[string]*Frame{}
	m.Collected = protocol.Collected{Trials: protocol.Counts{Total: spec.Trials()}}
	for _, t := range p.tables {
		m.frames[t.Name] = &Frame{Columns: t.Columns(&Scope{Spec: spec, Layout: p.layout})}
	}
	for i, d := range m.datasets {
		if d != nil {
			m.finishDataset(i)
		}
	}
	p.stale = false
	m.Version = strconv.FormatInt(time.Now().UnixNano(), 36)
	return nil
}

// readChanged reports whether the trials have named a metric that the layout lacks.
func (m *Monitor) readChanged(ctx context.Context, dataset int) (news bool, err error) {
	p := m.progress
	d := m.datasets[dataset]
	if p.built[dataset] == nil {
		p.built[dataset] = &built{}
		for _, t := range p.tables {
			p.built[dataset].builders = append(p.built[dataset].builders, t.NewBuilder())
		}
	}
	b := p.built[dataset]
	b.configs = append(b.configs, make([]builtConfig, len(d.configs)-len(b.configs))...)

	var places []int
	var changed [][]scheduler.Row
	for i, rows := range d.configs {
		if signatureOf(rows) != b.configs[i].signature {
			places = append(places, i)
			changed = append(changed, rows)
		}
	}
	scope := d.scope(p.layout)
	twin := m.hasEarlierTwin(dataset)
	err = d.part.WalkSome(ctx, slices.Values(changed), func(entries []repo.Entry) error {
		place := places[0]
		places = places[1:]
		trials := finished(entries)
		for i, t := range trials {
			trials[i].Reused = !t.Result.Is(trial.Failed) && (twin || m.Source.Run.Reused(t.Result))
		}
		if m.Source.Tables.Discover != nil && p.reported.add(trials) {
			news = true
		}
		b.add(scope, &b.configs[place], trials)
		b.configs[place].signature = signatureOf(d.configs[place])
		return nil
	})
	return news, err
}

// hasEarlierTwin reports whether an earlier data set has the same trials, and so has counted them as computed.
func (m *Monitor) hasEarlierTwin(dataset int) bool {
	data := m.datasets[dataset].part.Data
	return slices.ContainsFunc(m.datasets[:dataset], func(other *monitored) bool {
		return other != nil && other.part.Data.Hash == data.Hash && other.part.Data.Own() == data.Own()
	})
}

var signatureSeed = maphash.MakeSeed()

// signatureOf is 0 until a trial has finished.
func signatureOf(rows []scheduler.Row) (signature uint64) {
	type ending struct {
		outcome   *trial.Outcome
		stoppedAt int
	}
	for _, row := range rows {
		if row.Outcome != nil {
			signature += maphash.Comparable(signatureSeed, ending{row.Outcome, row.StoppedAt})
		}
	}
	return signature
}

func (b *built) add(scope *Scope, into *builtConfig, trials []Trial) {
	if trials == nil {
		*into = builtConfig{}
		return
	}
	c := newConfig(scope, trials)
	if into.summary != nil { // builders know a configuration by this pointer
		*into.summary = *c.Summary
		c.Summary = into.summary
	}
	into.summary = c.Summary
	into.rows = make([][]table.Row, len(b.builders))
	for t, builder := range b.builders {
		builder.Add(scope, c, func(row table.Row) { into.rows[t] = append(into.rows[t], kept(row)) })
	}
}

// finishDataset adds a data set's rows to the frames, and its trials to the counts.
func (m *Monitor) finishDataset(dataset int) {
	d := m.datasets[dataset]
	b := m.progress.built[dataset]
	scope := d.scope(m.progress.layout)
	var summaries []*Summary
	for _, c := range b.configs {
		if c.summary != nil {
			c.summary.pareto = false
			summaries = append(summaries, c.summary)
		}
	}
	rank(scope.Spec, summaries)
	addLeader(&m.Collected, scope, summaries)

	for t, builder := range b.builders {
		f := m.frames[m.progress.tables[t].Name]
		for _, c := range b.configs {
			if c.summary != nil {
				f.Rows = append(f.Rows, c.rows[t]...)
			}
		}
		builder.Finish(scope, summaries, func(row table.Row) { f.Rows = append(f.Rows, asStored(slices.Clone(row))) })
	}

	counts := &m.Collected.Trials
	counts.Total += d.part.Total() - d.part.Spec.TrialsOn(d.part.Data.Variant)
	twin := m.hasEarlierTwin(dataset)
	_, fresh := d.part.Confirmation()
	for _, rows := range append(slices.Clip(d.configs), fresh) {
		for _, row := range rows {
			if row.Outcome != nil {
				scheduler.Count(counts, row.Outcome.Status, twin || row.Outcome.Reused)
			}
		}
	}
}

// asStored makes null of each number that is not finite, as storing a table does.
func asStored(row table.Row) table.Row {
	for i, cell := range row {
		if x, isFloat := cell.(float64); isFloat && (math.IsNaN(x) || math.IsInf(x, 0)) {
			row[i] = nil
		}
	}
	return row
}

// kept returns a copy of a row that shares no memory with the segment that its result was read from.
func kept(row table.Row) table.Row {
	row = asStored(slices.Clone(row))
	for i, cell := range row {
		switch cell := cell.(type) {
		case string:
			row[i] = unique.Make(cell).Value()
		case []float64:
			row[i] = slices.Clone(cell)
		}
	}
	return row
}
