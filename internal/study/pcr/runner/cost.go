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
		return tableCost(c, s)
	}
	n := c.Int(declared.TrainRows)
	m := declared.Features(c, n)
	if c[declared.Method] == declared.KernelPCR {
		cost := pcr.KernelCost(n, declared.TestRows, m, c.Int(declared.Landmarks))
		return study.Cost{GroupSeconds: cost.Seconds, Seconds: trialOverhead, Bytes: cost.Bytes + 8*float64(n+declared.TestRows)*float64(m)}
	}
	k := pcr.Direct
	if c[declared.Components] != "" {
		k = c.Int(declared.Components)
	}
	cost := pcr.DrawCost(m, c.Int(declared.LatentDim), sizesOf(c), k)
	return study.Cost{GroupSeconds: cost.Seconds, Seconds: fitShare*cost.Seconds + trialOverhead, Bytes: cost.Bytes}
}

func tableCost(c sweep.Config, s study.Shape) study.Cost {
	n := s.Train
	if c[declared.TrainRows] != "" {
		n = min(n, c.Int(declared.TrainRows))
	}
	columns := s.Features
	if c[declared.Gamma] != "" {
		columns = min(columns, declared.Features(c, n))
	}
	cost := pcr.TableCost(n, s.HeldOut, columns)
	var other pcr.Cost // which comes before the plain decomposition that gives the spectrum
	var fitSeconds float64
	if c[declared.Method] == declared.KernelPCR {
		other = pcr.KernelCost(n, s.HeldOut, columns, c.Int(declared.Landmarks))
	} else if ratio := c.Float(declared.Pretrain); ratio > 0 {
		other = pcr.TableCost(min(int(ratio*float64(n)), s.Train), n+s.HeldOut, columns)
		fitSeconds = fitShare * other.Seconds
	}
	return study.Cost{
		GroupSeconds: cost.Seconds + other.Seconds, Seconds: fitSeconds + trialOverhead,
		SharedBytes: 8 * float64(s.Train+s.HeldOut) * float64(s.Features), Bytes: cost.Bytes + other.Bytes + 8*float64(s.Features), Inputs: "whole table",
	}
}
