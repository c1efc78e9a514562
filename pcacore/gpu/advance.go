package gpu

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pcsweep/pcsweep/pcacore/internal/cuda"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

const (
	// spreadUnits are queued before the host waits and looks at its context.
	spreadUnits = 8
	// projectRows are projected in one launch.
	projectRows = 2048
)

// Advance takes every unfinished trial some epochs further, at least one, and
// returns each trial's new epochs. They split the time taken by their share of
// the operations. After an error the pack can only be closed.
func (p *Pack) Advance(ctx context.Context) ([][]mlp.Epoch, error) {
	began := time.Now()
	epochs := 0
	for i, at := range p.progress {
		if !p.Finished(i) {
			epochs = max(epochs, min(p.trials[i].Epochs-int(at.Epochs), p.schedule.stretch))
		}
	}
	if epochs == 0 {
		return make([][]mlp.Epoch, p.Len()), nil
	}
	orders, err := p.orders.next(epochs)
	if err != nil {
		return nil, err
	}
	before := slices.Clone(p.progress)
	records := make([]cuda.Record, epochs*p.Len())
	var stopped error
	err = p.device.do(func(s *cuda.Session) {
		goOn := func() bool {
			s.Wait()
			stopped = ctx.Err()
			return stopped == nil && !s.Failed()
		}
		s.Upload(p.orders.at, cuda.Bytes(orders))
		if p.project(s, goOn) && p.train(s, epochs, goOn) {
			s.Download(cuda.Bytes(p.progress), p.launch.Progress)
			s.Download(cuda.Bytes(records), p.launch.Records)
		}
	})
	if err = cmp.Or(err, stopped); err != nil {
		return nil, err
	}
	return p.report(before, records, time.Since(began)), nil
}

// project stores the outputs of the frozen first layers, once.
func (p *Pack) project(s *cuda.Session, goOn func() bool) bool {
	for set := 0; set < cuda.MaxSets && !p.projected; set++ {
		var rows, blocks int
		for i, d := range p.described {
			n := int(d.Sets[set].Rows)
			if d.Sets[set].Projected != 0 {
				rows = max(rows, n)
				blocks = max(blocks, tiles(min(n, projectRows), p.trials[i].Network[0].Out))
			}
		}
		for first := 0; first < rows; first += projectRows {
			arguments := p.launch
			arguments.From = int64(first)
			arguments.To = int64(first + projectRows)
			arguments.Phase = int32(set)
			s.Launch(cuda.Project, blocks, p.Len(), arguments)
			if !goOn() {
				return false
			}
		}
	}
	p.projected = true
	return true
}

// train reports whether it ran all the epochs.
func (p *Pack) train(s *cuda.Session, epochs int, goOn func() bool) bool {
	total := epochs * p.schedule.epochUnits
	size := p.schedule.units
	if p.schedule.spread {
		size = spreadUnits
	}
	launch := func(from, to, phase, blocks int) {
		arguments := p.launch
		arguments.From = int64(from)
		arguments.To = int64(to)
		arguments.Phase = int32(phase)
		s.Launch(cuda.Train, blocks, p.Len(), arguments)
	}
	for first := 0; first < total; first += size {
		if !goOn() {
			return false
		}
		end := min(first+size, total)
		if !p.schedule.spread {
			launch(first, end, cuda.AllPhases, 1)
			continue
		}
		for unit := first; unit < end; unit++ {
			p.schedule.phases(unit%p.schedule.epochUnits, func(phase, blocks int) { launch(unit, unit+1, phase, blocks) })
		}
	}
	s.Wait()
	return true
}
