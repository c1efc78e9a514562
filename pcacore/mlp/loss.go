package mlp

import (
	"math"

	"github.com/pcsweep/pcsweep/pcacore/internal/kernel"
)

// Score is the mean cross-entropy and the accuracy over some rows. For rows with
// targets it is the mean squared error, and the accuracy is 0.
type Score struct{ Loss, Accuracy float64 }

// Softmax returns the probabilities of rows of logits, and each row's likeliest
// class, with ties to the lowest.
func Softmax(logits []float32, classes int) (probabilities []float32, predicted []int32) {
	probabilities = make([]float32, len(logits))
	predicted = make([]int32, len(logits)/classes)
	z := make([]float32, classes*kernel.Narrow)
	found := new(kernel.Softmaxed)
	for first := 0; first < len(predicted); first += kernel.Narrow {
		n := min(kernel.Narrow, len(predicted)-first)
		for at, logit := range logits[first*classes:][:n*classes] {
			z[at%classes*kernel.Narrow+at/classes] = logit
		}
		kernel.Best.Softmax(z, 1, found)
		for at := range n * classes {
			probabilities[first*classes+at] = z[at%classes*kernel.Narrow+at/classes]
		}
		copy(predicted[first:], found.Class[:n])
	}
	return probabilities, predicted
}

// tally adds up a score. A row's loss is log Σ exp(z − top) + top − z[label],
// and the sums are multiplied so that one logarithm serves all rows.
type tally struct {
	gaps, product         float64
	exponent, right, rows int

	z     []float32 // a few rows of logits, transposed
	found kernel.Softmaxed
}

func newTally(classes int) tally {
	return tally{product: 1, z: make([]float32, padded(classes)*kernel.Narrow)}
}

// add counts a batch. Unless gradient is nil, it gets that of the batch's mean loss.
func (t *tally) add(logits *batch, labels []int32, gradient *batch) {
	const lanes = kernel.Narrow
	width := padded(logits.cols)
	weight := float32(1)
	if gradient != nil {
		weight /= float32(len(labels))
	}
	for first := 0; first < len(labels); first += lanes {
		rows := logits.data[first*logits.stride+lead:]
		some := labels[first:min(first+lanes, len(labels))]
		kernel.Best.Transpose(t.z, lanes, rows, logits.stride, lanes, width)
		kernel.Best.Softmax(t.z[:logits.cols*lanes], weight, &t.found)
		gaps := t.gaps
		product := t.product
		right := t.right
		for i, label := range some {
			gaps += float64(t.found.Top[i]) - float64(rows[i*logits.stride+int(label)])
			product *= float64(t.found.Sum[i])
			t.z[int(label)*lanes+i] -= weight
			if t.found.Class[i] == label {
				right++
			}
		}
		if product > 0x1p512 {
			product *= 0x1p-512
			t.exponent += 512
		}
		t.gaps = gaps
		t.product = product
		t.right = right
		if gradient != nil {
			kernel.Best.Transpose(gradient.data[first*gradient.stride+lead:], gradient.stride, t.z, lanes, width, lanes)
		}
	}
	t.rows += len(labels)
}

// take returns the score of the rows added since the last call.
func (t *tally) take() Score {
	loss := t.gaps + float64(float64(t.exponent)*math.Ln2) + log(t.product)
	s := Score{loss / float64(t.rows), float64(t.right) / float64(t.rows)}
	*t = tally{product: 1, z: t.z}
	return s
}

// log is for x ≥ 1. Unlike math.Log it has no step that a compiler may fuse, so
// losses have the same bits on every processor.
func log(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	s := (2*fraction - 1) / (2*fraction + 1) // log 2·fraction = 2 atanh s, and s < 1/3
	var series float64
	for odd := 35.0; odd > 0; odd -= 2 {
		series = float64(series*s*s) + 1/odd
	}
	return float64(float64(exponent-1)*math.Ln2) + float64(2*s*series)
}
