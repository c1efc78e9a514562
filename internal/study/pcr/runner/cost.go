package runner

import (
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/pcr"
)

// Study returns the declaration with its estimate.
func Study() *study.Study {
	s := *declared.Study
	s.Estimate = estimate
	return &s
}

const (
	trialOverhead = 2e-3 // seconds
	// A fit takes about this share of its draw's time.
	fitShare = 0.05
)

func estimate(c sweep.Config, s study.Shape) study.Cost {
	if s.Kind == sweep.Tabular {
		columns := s.Features
		if c[declared.Gamma] != "" {
			columns = min(columns, declared.Features(c, s.Train))
		}
		cost := pcr.TableCost(s.Train, s.HeldOut, columns)
		return study.Cost{
			GroupSeconds: cost.Seconds, Seconds: trialOverhead,
			SharedBytes: 8 * float64(s.Train+s.HeldOut) * float64(s.Features), Bytes: cost.Bytes + 8*float64(s.Features), Inputs: "whole table",
		}
	}
	k := pcr.Direct
	if c[declared.Components] != "" {
		k = c.Int(declared.Components)
	}
	cost := pcr.DrawCost(declared.Features(c, c.Int(declared.TrainRows)), c.Int(declared.LatentDim), sizesOf(c), k)
	return study.Cost{GroupSeconds: cost.Seconds, Seconds: fitShare*cost.Seconds + trialOverhead, Bytes: cost.Bytes}
}
