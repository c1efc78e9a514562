// Package pcr declares the study of regression on principal components.
package pcr

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// numerics is raised whenever a trial's result would change.
const numerics = 1

// TestRows is the number of fresh rows that score a trial on generated data.
const TestRows = 2000

// Study is the declaration, but for the estimate, which the runner adds from the numerics' own.
var Study = &study.Study{
	Study: sweep.Study{
		Name: "pcr", Numerics: numerics, Params: params, Baseline: Direct,
		Metrics: []sweep.Metric{{Name: "risk", Goal: sweep.Min, Kinds: drawn}, {Name: "test_mse", Goal: sweep.Min}},
		Drawn:   drawn, Regression: true, NoModels: true, CPUOnly: true, Check: check,
	},
	Columns:     trialColumns,
	Summarised:  []string{"r", "bias2", "variance_term", "noise_floor", "risk_theory", "bias2_theory", "variance_theory", "excess_loss"},
	Preparation: func(t sweep.Trial) (group, need string) { return Draw(t), "" },
	Prepared:    func(t sweep.Trial, _ *trial.Result) []string { return []string{Sample(t)} },
	Unprepared:  true,
}

// Features is m for some training rows, at the configuration's gamma.
func Features(c sweep.Config, rows int) int {
	return max(1, int(math.Round(c.Float(Gamma)*float64(rows))))
}

// Generated reports whether a configuration is one of generated data, which alone has label noise.
func Generated(c sweep.Config) bool { return c[LabelNoise] != "" }

// PretrainRows counts the unlabelled rows of generated data, of which any pre-training has at least one.
func PretrainRows(c sweep.Config) int {
	if c.Float(Pretrain) == 0 {
		return 0
	}
	return max(1, int(math.Round(c.Float(Pretrain)*c.Float(TrainRows))))
}

// Sample identifies a trial's training rows, and so their spectrum.
func Sample(t sweep.Trial) string {
	parts := []string{"pcr sample", strconv.Itoa(numerics), t.Data, t.Split.String(), strconv.FormatInt(t.Seed, 10)}
	for _, p := range params {
		if p.Problem && p.Name != Shift { // which changes only pre-training rows
			parts = append(parts, t.Params[p.Name])
		}
	}
	return sweep.Digest(parts...)
}

// Draw identifies all that a trial decomposes.
func Draw(t sweep.Trial) string {
	c := t.Params
	parts := []string{Sample(t), c[KernelGamma], c[Landmarks]}
	if c.Float(Pretrain) > 0 {
		parts = append(parts, c[Pretrain])
		if !Generated(c) { // generated components are turned after the decomposition
			parts = append(parts, c[Shift])
		}
	}
	return strings.Join(parts, " ")
}

func check(kind string, c sweep.Config) error {
	const mostFeatures = math.MaxInt32
	// A kernel's rows are held in full, at 8 bytes a cell.
	const mostKernelCells = 1 << 29
	n := c.Int(TrainRows)
	m := Features(c, n)
	d := c.Int(LatentDim)
	switch {
	case kind == sweep.Tabular:
	case c.Float(TrainRows)*max(c.Float(Gamma), c.Float(Pretrain)) > mostFeatures:
		return fmt.Errorf("with train_rows %d, gamma and pretrain must be at most %d; lower one of them", n, mostFeatures/n)
	case m < d:
		return fmt.Errorf("gamma %s with train_rows %d gives %d features, fewer than latent_dim %d; raise gamma to %.4g or more, or lower latent_dim",
			c[Gamma], n, m, d, float64(d)/float64(n))
	case m < 2*d && c.Float(Shift) > 0 && c.Float(Pretrain) > 0:
		return fmt.Errorf("gamma %s with train_rows %d gives %d features, and a shift needs twice latent_dim %d; raise gamma to %.4g or more, or lower latent_dim",
			c[Gamma], n, m, d, float64(2*d)/float64(n))
	case c[Method] == KernelPCR && (n+TestRows)*m > mostKernelCells:
		return fmt.Errorf("gamma %s with train_rows %d gives %d features, and kpcr can hold %d of each generated row; lower one of them",
			c[Gamma], n, m, mostKernelCells/(n+TestRows))
	}
	return nil
}
