package explain

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// DefaultRepeats is the default number of shuffles of each feature.
const DefaultRepeats = 5

// Permutation is the drop in accuracy when one feature is shuffled among the rows.
// For rows with targets it is the rise in mean squared error. It is negative where the shuffle helps.
type Permutation struct {
	// Repeats is the number of shuffles to average, which all features share.
	// 0 means DefaultRepeats.
	Repeats int
	Seed    uint64
}

// Explain gives the drop on all rows as Overall, and that on each class's own rows
// as Global, which is 0 for a class without any. There are no local values.
func (e Permutation) Explain(ctx context.Context, n mlp.Network, rows mlp.Samples) (*Attribution, error) {
	if e.Repeats < 0 {
		return nil, fmt.Errorf("%d repeats are too few; give 1 or more, or 0 for %d", e.Repeats, DefaultRepeats)
	}
	if err := checkLabelled(n, rows); err != nil {
		return nil, err
	}
	p := n[0].In
	count := len(rows.X) / p
	repeats := cmp.Or(e.Repeats, DefaultRepeats)
	if rows.Targets != nil { // which are all of one class
		rows.Labels = make([]int32, count)
	}
	a := newAttribution(0, classesOf(n), p)
	s := newShuffler(n)
	rng := rand.New(rand.NewPCG(e.Seed, 2))
	changes := make([]float32, chunkRows)
	for range repeats {
		order := rng.Perm(count)
		for first := 0; first < count; first += chunkRows {
			size := min(chunkRows, count-first)
			labels := rows.Labels[first:][:size]
			s.load(rows.X[first*p:][:size*p])
			if rows.Targets != nil {
				s.targets = rows.Targets[first:]
			}
			before, err := s.right(labels, 0, make([]float32, size), make([]float64, size))
			after := make([]float64, size)
			for j := 0; j < p && err == nil; j++ {
				for i := range size {
					changes[i] = rows.X[order[first+i]*p+j] - rows.X[(first+i)*p+j]
				}
				_, err = s.right(labels, j, changes[:size], after)
				for i, label := range labels {
					a.Global[label][j] += before[i] - after[i]
				}
				err = cmp.Or(err, ctx.Err())
			}
			if err != nil {
				return nil, err
			}
		}
	}
	sizes := make([]int, len(a.Global))
	for _, label := range rows.Labels {
		sizes[label]++
	}
	for class, lost := range a.Global {
		for j := range lost {
			a.Overall[j] += lost[j]
			lost[j] /= float64(repeats * max(sizes[class], 1))
		}
	}
	for j := range a.Overall {
		a.Overall[j] /= float64(repeats * count)
	}
	return a, nil
}

// shuffler classifies a chunk of rows with one feature changed, which adds one term at the cut.
type shuffler struct {
	split
	front, back *mlp.Scorer
	plain       block // the unchanged rows at the cut
	column      []float32
	targets     []float32 // of the chunk, in a regression
}

func newShuffler(n mlp.Network) *shuffler {
	s := &shuffler{split: newSplit(n)}
	s.head.Bias, s.column = s.bias, make([]float32, padded(s.head.Out))
	s.front = mlp.NewScorer(chunkRows, s.head.In, s.head)
	s.back = mlp.NewScorer(chunkRows, s.head.Out, s.tail...)
	return s
}

func (s *shuffler) load(x []float32) {
	blockOf(s.front.Input()).fill(x, s.head.In)
	s.plain = blockOf(s.front.Run(len(x) / s.head.In))
}

// right sets dst to 1 for the rows that get their label after the changes to a feature, and to 0 for the others.
// In a regression it sets dst to minus the squared error.
func (s *shuffler) right(labels []int32, feature int, changes []float32, dst []float64) ([]float64, error) {
	for k := range s.head.Out {
		s.column[k] = s.head.Weights[k*s.head.In+feature]
	}
	h := blockOf(s.back.Input())
	copy(h.data, s.plain.data)
	s.activate(h, changes, s.column)
	logits := blockOf(s.back.Run(len(labels)))
	for i, label := range labels {
		row := logits.row(i, classesOf(s.tail))
		best := 0
		for class, z := range row {
			if !finite(float64(z)) {
				return nil, errOverflow
			} else if z > row[best] {
				best = class
			}
		}
		dst[i] = 0
		if best == int(label) {
			dst[i] = 1
		}
		if s.targets != nil {
			miss := float64(row[0]) - float64(s.targets[i])
			dst[i] = -miss * miss
		}
	}
	return dst, nil
}
