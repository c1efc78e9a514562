package mlp

// Scorer applies some layers to one batch after another, in place and without
// allocating. It is for inner loops, and not safe for concurrent use;
// Network.Logits is the simple way to score rows.
type Scorer struct{ stack *stack }

// NewScorer makes room for a batch of rows with in values each. The layers, of
// which there may be none, must fit the rows and each other.
func NewScorer(rows, in int, layers ...Layer) *Scorer {
	if len(layers) == 0 {
		return &Scorer{&stack{values: []batch{newBatch(rows, in)}}}
	}
	return &Scorer{newStack(layers, rows)}
}

// Input returns the batch to fill, whose row i begins at i × stride. A row is
// followed by zeros up to a multiple of 8. What lies between rows must stay as it is.
func (s *Scorer) Input() (rows []float32, stride int) {
	return s.stack.values[0].data[lead:], s.stack.values[0].stride
}

// Run scores the first n ≥ 1 rows of the input. The result is laid out as the
// input is, and holds until the next call.
func (s *Scorer) Run(n int) (rows []float32, stride int) {
	last := len(s.stack.layers)
	s.stack.pass(0, last, n)
	return s.stack.values[last].data[lead:], s.stack.values[last].stride
}
