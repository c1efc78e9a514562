package mlp

import (
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/team"
)

// BenchmarkEpoch times unfrozen epochs with their scoring, at the catalogue's shapes. -cpu sets the cores, and the rate is that of one.
func BenchmarkEpoch(b *testing.B) {
	for _, c := range []struct {
		name                       string
		train, test, p, r, classes int
	}{
		{"heart", 186, 81, 44, 23, 2}, {"htad", 970, 416, 52, 38, 7}, {"parkinson", 529, 227, 753, 151, 2},
		{"micromass", 252, 108, 1087, 146, 10}, {"mnist", 12000, 2000, 784, 331, 10}, {"cifar10", 2000, 400, 3072, 220, 10},
	} {
		b.Run(c.name, func(b *testing.B) {
			procs := runtime.GOMAXPROCS(0)
			rng := rand.New(rand.NewPCG(1, 1))
			n, s := problem(rng, c.train, Linear, c.p, c.r, c.r, c.r, c.r, c.r, c.r, c.classes)
			test := Samples{X: s.X[:c.test*c.p], Labels: s.Labels[:c.test]}
			trainer := testenv.Must(NewTrainer(n, Options{BatchSize: 64, LearningRate: 0.001}, s, test))(b)
			cores := team.New(func() int { return procs })
			defer cores.Close()
			trainer.UseTeam(cores)
			order := rng.Perm(c.train)
			var spent time.Duration
			for b.Loop() {
				e := testenv.Must(trainer.Epoch(b.Context(), order))(b)
				spent += e.TrainTime + e.ScoreTime
			}
			first, later := c.p*c.r, c.r*(5*c.r+c.classes)
			flops := 2*c.train*(2*first+3*later) + 2*c.test*(first+later)
			b.ReportMetric(float64(flops*b.N)/float64(spent), "GFLOP/s")
		})
	}
}
