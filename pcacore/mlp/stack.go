package mlp

// scoreRows is how many rows are scored at once: a multiple of the kernels' tile.
const scoreRows = 96

// stack is a Network laid out for the kernels, with room for one batch.
type stack struct {
	layers []*dense
	values []batch // values[i] enters layer i; the last holds the logits
}

func newStack(n Network, rows int) *stack {
	s := &stack{values: []batch{newBatch(rows, n[0].In)}}
	for _, l := range n {
		s.layers = append(s.layers, newDense(l))
		s.values = append(s.values, newBatch(rows, l.Out))
	}
	return s
}

// pass takes n rows from the input of layer from to the input of layer to.
func (s *stack) pass(from, to, n int) {
	for i := from; i < to; i++ {
		s.layers[i].forward(&s.values[i+1], &s.values[i], n)
	}
}

// passAll feeds every row of x to layer from, and visits what reaches layer to.
func (s *stack) passAll(from int, x []float32, to int, visit func(row int, out []float32)) {
	in := &s.values[from]
	total := len(x) / in.cols
	for first := 0; first < total; first += scoreRows {
		n := min(scoreRows, total-first)
		for i := range n {
			copy(in.row(i), x[(first+i)*in.cols:])
		}
		s.pass(from, to, n)
		for i := range n {
			visit(first+i, s.values[to].row(i))
		}
	}
}
