package mlp

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/pcsweep/pcsweep/pcacore/team"
)

// Epoch is what one pass over the training rows gave.
type Epoch struct {
	Frozen bool
	// Train averages the batches as they were trained, weighted by their rows.
	Train Score
	// HeldOut has a score for each held-out set, taken after the epoch.
	HeldOut              []Score
	TrainTime, ScoreTime time.Duration
}

// Finite reports whether every loss is finite.
func (e Epoch) Finite() bool {
	return isFinite(e.Train.Loss) && !slices.ContainsFunc(e.HeldOut, func(s Score) bool { return !isFinite(s.Loss) })
}

// Trainer trains one network, an epoch at a time.
type Trainer struct {
	stack   *stack
	options Options
	sets    []Samples // the training rows, then the held-out sets

	// While the first layer is frozen, start is 1, and inputs holds that
	// layer's output for each set, computed once.
	start  int
	inputs [][]float32

	gradients []batch // gradients[i] is taken before layer i's activation
	optimiser optimiser
	objective objective
	dropout   *dropout  // nil without any
	bfloat16  *bfloat16 // nil in float32
	epochs    int
	plateau   plateau
}

// NewTrainer prepares to train a copy of the network.
func NewTrainer(n Network, options Options, train Samples, heldOut ...Samples) (*Trainer, error) {
	sets := append([]Samples{train}, heldOut...)
	if err := n.Check(options, sets...); err != nil {
		return nil, err
	}
	options.BatchSize = min(options.BatchSize, train.rows(n))
	t := &Trainer{
		stack: newStack(n, max(options.BatchSize, scoreRows)), options: options, sets: sets,
		inputs: make([][]float32, len(sets)), optimiser: optimiser{options: options}, objective: newObjective(n, options, train),
	}
	for i, s := range sets {
		t.inputs[i] = s.X
	}
	if options.Dropout > 0 {
		t.dropout = newDropout(n, options)
	}
	if options.BFloat16 {
		t.bfloat16 = newBFloat16(t.stack.layers)
	}
	for _, l := range n {
		t.gradients = append(t.gradients, newBatch(options.BatchSize, l.Out))
	}
	return t, nil
}

// UseTeam shares the products of a wide network among a team's cores from now on.
// That changes no bit, and an epoch's times are summed over the cores.
func (t *Trainer) UseTeam(cores *team.Team) {
	// With fewer multiply-adds in the mean layer's product, a second core saves little, and adds a fifth to the times.
	const leastWork = 4_000_000
	work := 0
	for _, l := range t.stack.layers {
		work += t.options.BatchSize * l.in * l.out
	}
	if work < leastWork*len(t.stack.layers) {
		return
	}
	t.stack.workers.team = cores
}

// Epoch trains on the rows in the given order, then scores the held-out sets.
// After an error, which can only be the context's, the trainer is of no further use.
func (t *Trainer) Epoch(ctx context.Context, order []int) (Epoch, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	began := t.stack.workers.team.Now()
	t.epochs++
	frozen := t.epochs <= t.options.Freeze && (!t.options.Plateau || !t.plateau.reached())
	if frozen && t.epochs == 1 {
		t.start, t.inputs[0] = 1, t.project(t.sets[0])
	} else if !frozen && t.start == 1 {
		t.unfreeze()
	}

	t.optimiser.setRate(t.options.RateAt(t.epochs))
	t.dropout.beginEpoch(t.epochs)

	for rows := range slices.Chunk(order, t.options.BatchSize) {
		if err := ctx.Err(); err != nil {
			return Epoch{}, err
		}
		t.step(rows)
	}
	e := Epoch{Frozen: frozen, Train: t.objective.take(), TrainTime: t.stack.workers.team.Now() - began}
	if frozen {
		t.plateau.observe(e.Train.Loss)
	}

	for i := 1; i < len(t.sets); i++ {
		if frozen && t.epochs == 1 {
			t.inputs[i] = t.project(t.sets[i])
		}
		e.HeldOut = append(e.HeldOut, t.score(t.inputs[i], t.sets[i]))
	}
	e.ScoreTime = t.stack.workers.team.Now() - began - e.TrainTime
	return e, nil
}

func (t *Trainer) project(s Samples) []float32 { return t.stack.outputs(s.X, 1) }

func (t *Trainer) unfreeze() {
	t.start = 0
	for i, s := range t.sets {
		t.inputs[i] = s.X
	}
	if t.options.ResetAdam {
		for _, l := range t.stack.layers {
			l.resetAdam()
		}
	}
}

func (t *Trainer) step(rows []int) {
	layers := t.stack.layers
	values := t.stack.values
	n := len(rows)
	in := &values[t.start]
	last := len(layers) - 1
	operands := t.bfloat16.operands(layers, t.start)
	for i, row := range rows {
		copy(in.row(i), t.inputs[0][row*in.cols:])
	}
	for i := t.start; i <= last; i++ {
		t.dropout.forward(i, &values[i], n)
		t.bfloat16.round(&values[i], n)
		operands[i].forward(&values[i+1], &values[i], n, t.stack.workers.team)
	}
	t.objective.train(&values[last+1], rows, &t.gradients[last])
	for i := last; i >= t.start; i-- {
		t.bfloat16.round(&t.gradients[i], n)
		if i > t.start {
			operands[i].backward(&t.gradients[i-1], &t.gradients[i], &values[i], layers[i-1].activation, n, &t.stack.workers)
			t.dropout.backward(i, &t.gradients[i-1], n)
		}
		t.optimiser.update(layers[i], &values[i], &t.gradients[i], n, &t.stack.workers)
	}
}

func (t *Trainer) score(x []float32, set Samples) Score {
	t.stack.passAll(t.start, x, len(t.stack.layers), func(first, n int, outputs *batch) { t.objective.score(outputs, set, first, n) })
	return t.objective.take()
}

// Score scores some rows as a Trainer scores those that are held out.
func (n Network) Score(rows Samples) (Score, error) {
	t, err := NewTrainer(n, Options{BatchSize: 1}, rows)
	if err != nil {
		return Score{}, err
	}
	return t.score(rows.X, rows), nil
}

// Network returns a copy of the network as trained so far.
func (t *Trainer) Network() Network {
	n := make(Network, len(t.stack.layers))
	for i, l := range t.stack.layers {
		n[i] = l.layer()
	}
	return n
}
