package mlp

// scoreRows is how many rows are scored at once: a multiple of the kernels' tile.
const scoreRows = 96

// stack is a Network laid out for the kernels, with room for one batch.
type stack struct {
	layers  []*dense
	values  []batch // values[i] enters layer i; the last holds the logits
	workers workers
}

func newStack(n Network, rows int) *stack {
	s := &stack{values: []batch{newBatch(rows, n[0].In)}}
	for _, l := range n {
		s.layers = append(s.layers, newDense(l))
		s.values = append(s.values, newBatch(rows, l.Out))
		s.workers.widest = max(s.workers.widest, l.Out)
	}
	return s
}

// pass takes n rows from the input of layer from to the input of layer to.
func (s *stack) pass(from, to, n int) {
	for i := from; i < to; i++ {
		s.layers[i].forward(&s.values[i+1], &s.values[i], n, s.workers.team)
	}
}

// passAll feeds every row of x to layer from, and visits each batch that reaches layer to.
func (s *stack) passAll(from int, x []float32, to int, visit func(first, n int, out *batch)) {
	in := &s.values[from]
	total := len(x) / in.cols
	for first := 0; first < total; first += scoreRows {
		n := min(scoreRows, total-first)
		for i := range n {
			copy(in.row(i), x[(first+i)*in.cols:])
		}
		s.pass(from, to, n)
		visit(first, n, &s.values[to])
	}
}

// outputs returns what reaches layer to from each row of x.
func (s *stack) outputs(x []float32, to int) []float32 {
	width := s.values[to].cols
	all := make([]float32, len(x)/s.values[0].cols*width)
	s.passAll(0, x, to, func(first, n int, out *batch) {
		for i := range n {
			copy(all[(first+i)*width:], out.row(i))
		}
	})
	return all
}
