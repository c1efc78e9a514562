package mlp

// objective is what training minimises. It adds up the batches that it is shown, until take.
type objective interface {
	// train is shown the outputs for some training rows, and gives the gradient of their mean loss.
	train(outputs *batch, rows []int, gradient *batch)
	// score is shown the outputs for n rows of a set, from the first on.
	score(outputs *batch, set Samples, first, n int)
	take() Score
}

func newObjective(n Network, o Options, train Samples) objective {
	if train.Targets != nil {
		return &squaredError{targets: train.Targets}
	}
	classes := n[len(n)-1].Out
	c := &crossEntropy{tally: newTally(classes), labels: train.Labels, batch: make([]int32, o.BatchSize)}
	if o.Balanced {
		c.weights = balancedWeights(train.Labels, classes)
	}
	return c
}

type crossEntropy struct {
	tally
	labels  []int32   // of the training rows
	batch   []int32   // of the batch
	weights []float32 // by class, or nil
}

func (c *crossEntropy) train(logits *batch, rows []int, gradient *batch) {
	labels := c.batch[:len(rows)]
	for i, row := range rows {
		labels[i] = c.labels[row]
	}
	c.add(logits, labels, gradient)
	if c.weights == nil {
		return
	}
	for i, label := range labels {
		row := gradient.row(i)
		for j := range row {
			row[j] *= c.weights[label]
		}
	}
}

func (c *crossEntropy) score(logits *batch, set Samples, first, n int) {
	c.add(logits, set.Labels[first:][:n], nil)
}

// balancedWeights gives the classes that have rows equal parts of the total weight, which is the number of rows.
func balancedWeights(labels []int32, classes int) []float32 {
	counts := make([]int, classes)
	present := 0
	for _, label := range labels {
		if counts[label] == 0 {
			present++
		}
		counts[label]++
	}
	weights := make([]float32, classes)
	for class, count := range counts {
		weights[class] = float32(len(labels)) / float32(present*max(count, 1))
	}
	return weights
}

// squaredError averages over rows and outputs.
type squaredError struct {
	targets []float32 // of the training rows
	sum     float64
	count   int
}

func (s *squaredError) train(outputs *batch, rows []int, gradient *batch) {
	scale := 2 / float32(len(rows)*outputs.cols)
	for i, row := range rows {
		estimates := outputs.row(i)
		targets := s.targets[row*outputs.cols:][:outputs.cols]
		s.add(estimates, targets)
		slopes := gradient.row(i)
		for j, target := range targets {
			slopes[j] = scale * (estimates[j] - target)
		}
	}
}

func (s *squaredError) score(outputs *batch, set Samples, first, n int) {
	for i := range n {
		s.add(outputs.row(i), set.Targets[(first+i)*outputs.cols:])
	}
}

func (s *squaredError) add(estimates, targets []float32) {
	var sum float64
	for j, estimate := range estimates {
		miss := float64(estimate) - float64(targets[j])
		sum += float64(miss * miss)
	}
	s.sum += sum
	s.count += len(estimates)
}

func (s *squaredError) take() Score {
	score := Score{Loss: s.sum / float64(s.count)}
	s.sum = 0
	s.count = 0
	return score
}
