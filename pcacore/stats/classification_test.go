package stats

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

type answers struct {
	Labels        []int32
	Probabilities []float32
	Classes       int
}

func (a answers) scores() [3]float64 {
	return [3]float64{
		AUC(a.Labels, a.Probabilities, a.Classes),
		F1(a.Labels, a.Probabilities, a.Classes),
		CalibrationError(a.Labels, a.Probabilities, a.Classes),
	}
}

func TestClassifierScoresByHand(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		answers
		want [3]float64
	}{
		{answers{[]int32{0, 0, 1, 1}, []float32{0.875, 0.125, 0.25, 0.75, 0.25, 0.75, 0, 1}, 2}, [3]float64{0.875, 0.8, 0.15625}},
		{answers{[]int32{0, 1}, []float32{1, 0, 0, 0, 1, 0}, 3}, [3]float64{1, 1, 0}},
		{answers{[]int32{0, 0}, []float32{1, 0, 1, 0}, 2}, [3]float64{nan, 0, 0}},
		{answers{[]int32{0, 1}, []float32{1, 0, float32(nan), 0}, 2}, [3]float64{nan, nan, nan}},
		{answers{Classes: 2}, [3]float64{nan, nan, nan}},
	} {
		for i, got := range c.scores() {
			if math.IsNaN(got) != math.IsNaN(c.want[i]) || math.Abs(got-c.want[i]) > 1e-12 {
				t.Errorf("%v gave %v, want %v", c.answers, c.scores(), c.want)
			}
		}
	}
}

// randomAnswers makes probabilities of small whole weights, so that many tie.
func randomAnswers(rng *rand.Rand) answers {
	a := answers{Classes: 2 + rng.IntN(4)}
	for row := range 10 + rng.IntN(200) {
		label := rng.IntN(a.Classes)
		if row < a.Classes {
			label = row
		}
		weights := make([]float32, a.Classes)
		weights[label] = float32(rng.IntN(4))
		sum := weights[label]
		for class := range weights {
			more := float32(1 + rng.IntN(6))
			weights[class] += more
			sum += more
		}
		a.Labels = append(a.Labels, int32(label))
		for _, weight := range weights {
			a.Probabilities = append(a.Probabilities, weight/sum)
		}
	}
	return a
}

const scikitLearnScores = `
import json, sys
import numpy as np
from sklearn.metrics import f1_score, roc_auc_score
scores = []
for case in json.load(sys.stdin):
    y = np.array(case["Labels"])
    p = np.array(case["Probabilities"], dtype=np.float32).astype(float).reshape(len(y), -1)
    binary = case["Classes"] == 2
    auc = roc_auc_score(y, p[:, 1]) if binary else roc_auc_score(y, p, multi_class="ovr")
    f1 = f1_score(y, p.argmax(1), average="binary" if binary else "macro")
    bins = np.digitize(p.max(1), np.linspace(0, 1, 16), right=True)
    correct = p.argmax(1) == y
    ece = sum(np.mean(bins == b) * abs(correct[bins == b].mean() - p.max(1)[bins == b].mean()) for b in np.unique(bins))
    scores.append([auc, f1, ece])
json.dump(scores, sys.stdout)
`

func TestClassifierScoresMatchScikitLearn(t *testing.T) {
	python := PythonFrom(t, "PCSWEEP_LIBRARIES_PYTHON", "sklearn")
	rng := rand.New(rand.NewPCG(1, 2))
	cases := make([]answers, 40)
	for i := range cases {
		cases[i] = randomAnswers(rng)
	}
	script := exec.CommandContext(t.Context(), python, "-c", scikitLearnScores)
	script.Stdin = bytes.NewReader(Must(json.Marshal(cases))(t))
	script.Stderr = os.Stderr
	var want [][3]float64
	Check(t, json.Unmarshal(Must(script.Output())(t), &want))
	for i, c := range cases {
		for j, got := range c.scores() {
			if !(math.Abs(got-want[i][j]) < 1e-12) {
				t.Errorf("case %d: got %v, want %v", i, c.scores(), want[i])
			}
		}
	}
}
