package gpu

import (
	"sync"
	"unsafe"

	"github.com/pcsweep/pcsweep/pcacore/internal/cuda"
	"github.com/pcsweep/pcsweep/pcacore/internal/kernel"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

const (
	floatBytes = 4
	alignment  = 256
)

// buffer is a piece of a pack's memory.
type buffer struct {
	bytes int
	// users are the fields that get its address.
	users []*cuda.Pointer
	// fill, if not nil, gives it its first contents, once every buffer has an address.
	fill func(*cuda.Session, cuda.Pointer)
}

// memory lists a pack's buffers before any has an address.
type memory struct {
	buffers []*buffer
	bytes   int
	shared  map[any]*buffer
}

func aligned(bytes int) int { return portions(bytes, alignment) * alignment }

func (m *memory) reserve(user *cuda.Pointer, bytes int, fill func(*cuda.Session, cuda.Pointer)) *buffer {
	b := &buffer{bytes, []*cuda.Pointer{user}, fill}
	m.buffers, m.bytes = append(m.buffers, b), m.bytes+aligned(bytes)
	return b
}

// hold reserves one copy of values, however many ask for it.
func hold[T any](m *memory, user *cuda.Pointer, values []T) {
	type slice struct {
		first  *T
		length int
	}
	key := slice{&values[0], len(values)}
	bytes := cuda.Bytes(values)
	if b := m.shared[key]; b != nil {
		b.users = append(b.users, user)
	} else {
		m.shared[key] = m.reserve(user, len(bytes), func(s *cuda.Session, at cuda.Pointer) { s.Upload(at, bytes) })
	}
}

// addTrial reserves what one trial needs, and describes it in d.
func (m *memory) addTrial(d *cuda.Trial, t *Trial) {
	*d = cuda.Trial{
		LearningRate: t.Options.LearningRate, Depth: int32(len(t.Network)), SetCount: int32(len(t.Sets)),
		BatchRows: int32(t.batchRows()), ScoreRows: scoreRows, LastEpoch: int32(t.Epochs),
		Freeze: int32(min(t.Options.Freeze, t.Epochs)), Plateau: flag(t.Options.Plateau), ResetAdam: flag(t.Options.ResetAdam),
	}
	var layers []cuda.Layer
	var weights, outputs int
	for _, l := range t.Network {
		layers = append(layers, cuda.Layer{
			Weights: int64(weights), Outputs: int64(outputs),
			In: int32(l.In), Out: int32(l.Out), Lead: int32(lead(l)), Slope: float32(l.Activation.Slope()),
		})
		weights += (lead(l) + l.In) * l.Out
		outputs += max(t.batchRows(), t.scoreRows()) * l.Out
	}
	hold(m, &d.Layers, layers)
	m.reserve(&d.Outputs, floatBytes*outputs, nil)
	m.reserve(&d.Gradients, floatBytes*outputs, nil)

	values := [3]mlp.Network{t.Network}
	if s := t.State; s != nil {
		values = [3]mlp.Network{s.Network, s.First, s.Second}
	}
	for i, user := range []*cuda.Pointer{&d.Weights, &d.First, &d.Second} {
		m.reserve(user, floatBytes*weights, func(s *cuda.Session, at cuda.Pointer) {
			if values[i] == nil {
				s.Clear(at, floatBytes*weights)
			} else {
				s.Upload(at, cuda.Bytes(flatten(values[i])))
			}
		})
	}
	for i, set := range t.Sets {
		d.Sets[i].Rows = int64(t.rows(i))
		hold(m, &d.Sets[i].X, set.X)
		hold(m, &d.Sets[i].Labels, set.Labels)
		if t.mayFreeze() {
			m.reserve(&d.Sets[i].Projected, floatBytes*t.rows(i)*t.Network[0].Out, nil)
		}
	}
}

// corrections is Adam's for every step. A device's pow would round them otherwise.
var corrections = sync.OnceValue(func() []cuda.Correction {
	all := make([]cuda.Correction, kernel.AdamSettles)
	for i := range all {
		all[i].First, all[i].RootScale = kernel.AdamCorrections(i + 1)
	}
	return all
})

// layOut returns the memory of a pack, and describes its trials.
func (p *Pack) layOut() *memory {
	m := &memory{shared: map[any]*buffer{}}
	n := len(p.trials)
	p.described = make([]cuda.Trial, n)
	p.progress = make([]cuda.Progress, n)
	for i := range p.trials {
		p.progress[i] = p.trials[i].progress()
		m.addTrial(&p.described[i], &p.trials[i])
	}
	p.launch = cuda.Launch{CorrectionCount: kernel.AdamSettles, EpochUnits: int64(p.schedule.epochUnits), Depth: int32(p.schedule.depth)}
	hold(m, &p.launch.Corrections, corrections())
	p.orders = newOrders(p.trials, p.schedule.stretch)
	m.reserve(&p.orders.at, 4*p.orders.length, nil)
	m.reserve(&p.launch.Trials, len(cuda.Bytes(p.described)), func(s *cuda.Session, at cuda.Pointer) {
		for i, offset := range p.orders.offsets {
			p.described[i].Order = p.orders.at + cuda.Pointer(4*offset)
		}
		s.Upload(at, cuda.Bytes(p.described))
	})
	hold(m, &p.launch.Progress, p.progress)
	m.reserve(&p.launch.Records, p.schedule.stretch*n*int(unsafe.Sizeof(cuda.Record{})), nil)
	return m
}

// place allocates and fills the buffers, and returns the allocations, also after a failure.
func (m *memory) place(s *cuda.Session, separate bool) (allocations []cuda.Pointer) {
	allocate := func(bytes int) cuda.Pointer {
		at := s.Allocate(bytes)
		if at != 0 {
			allocations = append(allocations, at)
		}
		return at
	}
	var next cuda.Pointer
	if !separate {
		next = allocate(m.bytes)
	}
	for _, b := range m.buffers {
		if separate {
			next = allocate(b.bytes)
		}
		for _, user := range b.users {
			*user = next
		}
		next += cuda.Pointer(aligned(b.bytes))
	}
	for _, b := range m.buffers {
		if b.fill != nil && !s.Failed() {
			b.fill(s, *b.users[0])
		}
	}
	return allocations
}
