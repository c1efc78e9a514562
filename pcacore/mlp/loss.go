package mlp

import (
	"math"
	"slices"
)

// Score is the mean cross-entropy and the accuracy over some rows.
type Score struct{ Loss, Accuracy float64 }

// Softmax writes the class probabilities of one row of logits. It returns the
// likeliest class, with ties to the lowest, and the log of the sum of exponentials.
func Softmax(probabilities, logits []float32) (predicted int, logSum float64) {
	top := float64(slices.Max(logits))
	var sum float64
	for c, z := range logits {
		e := 1.0
		// Under e⁻⁶⁰, a probability would only breed slow denormal gradients.
		if gap := float64(z) - top; gap < -60 {
			e = 0
		} else if gap != 0 {
			e = math.Exp(gap)
		}
		probabilities[c] = float32(e)
		sum += e
	}
	scale := 1 / sum
	for c := range logits {
		probabilities[c] = float32(float64(probabilities[c]) * scale)
		if probabilities[c] > probabilities[predicted] { // as rounded, so that a reader of them agrees
			predicted = c
		}
	}
	return predicted, top + math.Log(sum)
}

type tally struct {
	loss        float64
	right, rows int
}

func (t *tally) add(probabilities, logits []float32, label int32) {
	predicted, logSum := Softmax(probabilities, logits)
	t.loss += logSum - float64(logits[label])
	t.rows++
	if predicted == int(label) {
		t.right++
	}
}

func (t *tally) score() Score {
	return Score{t.loss / float64(t.rows), float64(t.right) / float64(t.rows)}
}
