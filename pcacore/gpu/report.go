package gpu

import (
	"time"

	"github.com/pcsweep/pcsweep/pcacore/internal/cuda"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// report turns a stretch's records into epochs, and shares out its time.
func (p *Pack) report(before []cuda.Progress, records []cuda.Record, took time.Duration) [][]mlp.Epoch {
	each := func(visit func(trial int, r *cuda.Record, train, score float64)) {
		for i := range p.trials {
			for e := range int(p.progress[i].Epochs - before[i].Epochs) {
				r := &records[e*p.Len()+i]
				train, score := p.trials[i].work(r.Frozen != 0, before[i].Epochs == 0 && e == 0)
				visit(i, r, train, score)
			}
		}
	}
	var total float64
	each(func(_ int, _ *cuda.Record, train, score float64) { total += train + score })

	epochs := make([][]mlp.Epoch, p.Len())
	each(func(i int, r *cuda.Record, train, score float64) {
		e := mlp.Epoch{
			Frozen: r.Frozen != 0, Train: mlp.Score{Loss: r.Loss[0], Accuracy: r.Accuracy[0]},
			TrainTime: time.Duration(float64(took) * train / total), ScoreTime: time.Duration(float64(took) * score / total),
		}
		for set := 1; set < len(p.trials[i].Sets); set++ {
			e.HeldOut = append(e.HeldOut, mlp.Score{Loss: r.Loss[set], Accuracy: r.Accuracy[set]})
		}
		epochs[i] = append(epochs[i], e)
	})
	return epochs
}

// work counts an epoch's multiplications. A frozen layer's are done once, in the first.
func (t *Trial) work(frozen, isFirst bool) (train, score float64) {
	first := float64(parameters(t.Network[:1]))
	second := float64(parameters(t.Network[1:2]))
	later := float64(parameters(t.Network[1:]))
	forward := first + later
	back := first + 2*later
	if frozen {
		forward = float64(flag(isFirst))*first + later
		back = 2*later - second
	}
	for set := 1; set < len(t.Sets); set++ {
		score += forward * float64(t.rows(set))
	}
	return (forward + back) * float64(t.rows(0)), score
}
