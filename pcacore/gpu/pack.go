package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/dustin/go-humanize"

	"github.com/pcsweep/pcsweep/pcacore/internal/cuda"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// usableShare of the free memory leaves the driver room for its own needs.
const usableShare = 0.9

// Pack is trials that stay on a device and advance together. It is not safe for
// concurrent use, but for its methods that only read.
type Pack struct {
	device      *Device
	trials      []Trial
	schedule    schedule
	allocations []cuda.Pointer

	// These mirror the device.
	described []cuda.Trial
	progress  []cuda.Progress
	launch    cuda.Launch
	projected bool
	orders    orders
}

// Load puts as many of the first trials on the device as fit, and at least one.
// The others are for a later pack.
func (d *Device) Load(trials []Trial) (*Pack, error) {
	if len(trials) == 0 {
		return nil, errors.New("a pack needs a trial")
	}
	for i := range trials {
		if err := trials[i].Check(); err != nil {
			return nil, fmt.Errorf("trial %d: %w", i, err)
		}
	}
	var free, total int
	if err := d.do(func(s *cuda.Session) { free, total = s.Memory() }); err != nil {
		return nil, err
	}
	plan := func(n int) (*Pack, *memory) {
		p := &Pack{device: d, trials: slices.Clone(trials[:n]), schedule: newSchedule(trials[:n], d.cuda.Multiprocessors)}
		return p, p.layOut()
	}
	overflows := func(n int) bool {
		_, m := plan(n)
		return float64(m.bytes) > usableShare*float64(free)
	}
	n := min(len(trials), cuda.MaxTrials)
	if overflows(n) {
		n = max(1, sort.Search(n, func(i int) bool { return overflows(i + 1) }))
	}
	// Another process may take memory meanwhile, or what is free may be in pieces.
	for ; ; n /= 2 {
		p, m := plan(n)
		err := d.do(func(s *cuda.Session) { p.allocations = m.place(s, d.separate) })
		if err == nil {
			return p, nil
		}
		if closeErr := p.Close(); closeErr != nil || !isOutOfMemory(err) {
			return nil, cmp.Or(closeErr, err)
		} else if n == 1 {
			sizes := fmt.Sprintf("it needs %s of the %s that %s has", humanize.IBytes(uint64(m.bytes)), humanize.IBytes(uint64(total)), d.Name())
			if float64(m.bytes) > usableShare*float64(total) {
				return nil, fmt.Errorf("%w: %s", ErrTooLarge, sizes)
			}
			return nil, fmt.Errorf("other processes leave a trial no room on the GPU: %s", sizes)
		}
	}
}

// Len is the number of trials in the pack.
func (p *Pack) Len() int { return len(p.trials) }

// Finished reports whether a trial has done its epochs, or has had a loss that is not finite.
func (p *Pack) Finished(trial int) bool { return p.progress[trial].Finished != 0 }

// Network returns a trial's network as trained so far.
func (p *Pack) Network(trial int) (mlp.Network, error) {
	return p.download(trial, p.described[trial].Weights)
}

// State returns what a trial needs to go on, on any device or processor.
func (p *Pack) State(trial int) (mlp.State, error) {
	at := p.progress[trial]
	d := &p.described[trial]
	s := mlp.State{
		Steps:  slices.Repeat([]int{int(at.LaterSteps)}, int(d.Depth)),
		Epochs: int(at.Epochs), Frozen: at.Frozen != 0, BestLoss: at.BestLoss, Stale: int(at.Stale),
	}
	s.Steps[0] = int(at.FirstSteps)
	var errs [3]error
	s.Network, errs[0] = p.download(trial, d.Weights)
	s.First, errs[1] = p.download(trial, d.First)
	s.Second, errs[2] = p.download(trial, d.Second)
	return s, cmp.Or(errs[:]...)
}

func (p *Pack) download(trial int, from cuda.Pointer) (mlp.Network, error) {
	shape := p.trials[trial].Network
	flat := make([]float32, parameters(shape))
	if err := p.device.do(func(s *cuda.Session) { s.Download(cuda.Bytes(flat), from) }); err != nil {
		return nil, err
	}
	return unflatten(flat, shape), nil
}

// Close frees the pack's memory.
func (p *Pack) Close() error {
	allocations := p.allocations
	p.allocations = nil
	return p.device.do(func(s *cuda.Session) {
		for _, at := range allocations {
			s.Free(at)
		}
	})
}
