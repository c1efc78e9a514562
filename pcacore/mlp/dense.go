package mlp

// dense is a Layer laid out for the kernels.
type dense struct {
	in, out    int
	biasRows   int // 1 if the first row of weights is the bias
	activation Activation
	weights    panels  // inputs × outputs
	inputs     []strip // of the transposed weights

	// The rest is made on first use, since a frozen layer needs none of it.
	first, second []float32 // Adam's moments, laid out like weights
	steps         int
}

func newDense(l Layer) *dense {
	d := &dense{in: l.In, out: l.Out, activation: l.Activation, inputs: cut(padded(l.In))}
	if l.Bias != nil {
		d.biasRows = 1
	}
	d.weights = newPanels(d.biasRows+padded(l.In), l.Out)
	d.load(l)
	return d
}

func (d *dense) load(l Layer) { d.pair(l, func(packed, plain *float32) { *packed = *plain }) }

// holding returns a view of the layer whose weights are other values of their layout.
func (d *dense) holding(values []float32) *dense {
	view := *d
	view.weights.data = values
	return &view
}

func (d *dense) allocateMoments() {
	if d.first == nil {
		d.first = make([]float32, len(d.weights.data))
		d.second = make([]float32, len(d.weights.data))
	}
}

func (d *dense) layer() Layer {
	l := Layer{In: d.in, Out: d.out, Weights: make([]float32, d.in*d.out), Activation: d.activation}
	if d.biasRows > 0 {
		l.Bias = make([]float32, d.out)
	}
	d.pair(l, func(packed, plain *float32) { *plain = *packed })
	return l
}

// pair visits each weight and bias of d with its counterpart in l.
func (d *dense) pair(l Layer, visit func(packed, plain *float32)) {
	for _, s := range d.weights.strips {
		for j := s.left; j < min(s.left+s.width, d.out); j++ {
			column := d.weights.data[d.weights.index(s, 0)+j-s.left:]
			if d.biasRows > 0 {
				visit(&column[0], &l.Bias[j])
			}
			for i := range d.in {
				visit(&column[(d.biasRows+i)*s.width], &l.Weights[j*d.in+i])
			}
		}
	}
}

func (d *dense) resetAdam() {
	clear(d.first)
	clear(d.second)
	d.steps = 0
}
