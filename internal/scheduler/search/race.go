package search

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// FirstSeeds is how many seeds every configuration of a race gets.
	FirstSeeds = 2
	// A configuration races on while its chance to overtake the leader is above this.
	leastChance = 0.1
	// A few differences say little of their own variance, so the field's counts for this many more.
	pooledDegrees = 4
)

// Contenders says which configurations may still have the least mean over all seeds. Each
// has its losses on the first seeds, which are the same for all, or nil if it is out.
//
// One with n losses is compared with the leader on those n seeds. If their differences have
// variance v, the mean over all N seeds lies around the mean so far with variance v (1/n − 1/N).
func Contenders(losses [][]float64, seeds int) []bool {
	contends := make([]bool, len(losses))
	levels := map[int]*level{}
	for i, own := range losses {
		n := len(own)
		if n < FirstSeeds || n >= seeds {
			continue
		}
		if levels[n] == nil {
			levels[n] = newLevel(losses, n)
		}
		contends[i] = levels[n].mayWin(own, seeds)
	}
	return contends
}

// level is the race as it stands on its first few seeds.
type level struct {
	leader []float64
	// pooled is the mean variance of the differences from the leader.
	pooled float64
	// quantile is Student's, for leastChance.
	quantile float64
}

func newLevel(losses [][]float64, n int) *level {
	var field [][]float64
	for _, own := range losses {
		if len(own) >= n {
			field = append(field, own[:n])
		}
	}
	slices.SortStableFunc(field, func(a, b []float64) int { return cmp.Compare(stat.Mean(a, nil), stat.Mean(b, nil)) })
	l := &level{leader: field[0]}

	// Poor configurations often vary far more than those that matter.
	const fewest = 4
	near := field[1:min(len(field), 1+max(fewest, len(field)/2))]
	for _, own := range near {
		l.pooled += stat.Variance(l.differences(own), nil) / float64(len(near))
	}
	degrees := n - 1 + min(pooledDegrees, max(len(near)-1, 0)*(n-1))
	l.quantile = distuv.StudentsT{Sigma: 1, Nu: float64(degrees)}.Quantile(1 - leastChance)
	return l
}

func (l *level) differences(own []float64) []float64 {
	differences := make([]float64, len(own))
	for i := range own {
		differences[i] = own[i] - l.leader[i]
	}
	return differences
}

func (l *level) mayWin(own []float64, seeds int) bool {
	n := float64(len(own))
	behind, variance := stat.MeanVariance(l.differences(own), nil)
	variance = (pooledDegrees*l.pooled + (n-1)*variance) / (pooledDegrees + n - 1)
	return behind <= 0 || behind <= l.quantile*math.Sqrt(variance*(1/n-1/float64(seeds)))
}
