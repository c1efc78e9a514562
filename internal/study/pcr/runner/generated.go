package runner

import (
	"cmp"
	"context"
	"math"

	declared "github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/pcr"
)

// generated is a draw from a model whose covariance is known.
type generated struct {
	model    *pcr.Model
	draw     *pcr.Draw
	sizes    pcr.Sizes
	features int
	latent   bool
	// kernel is set if the trials regress on a kernel's components.
	kernel *pcr.KernelDraw
}

func sizesOf(c sweep.Config) pcr.Sizes {
	return pcr.Sizes{Train: c.Int(declared.TrainRows), Test: declared.TestRows, Pretrain: declared.PretrainRows(c)}
}

func generate(ctx context.Context, t sweep.Trial) (_ *generated, err error) {
	c := t.Params
	g := &generated{sizes: sizesOf(c), features: declared.Features(c, c.Int(declared.TrainRows)), latent: c[declared.LatentDim] != ""}
	noise := c.Float(declared.LabelNoise)
	if g.latent {
		g.model, err = pcr.Latent{
			Features: g.features, Dim: c.Int(declared.LatentDim), Alpha: c.Float(declared.Alpha), SNR: c.Float(declared.SNR),
			Noise: noise, Orthogonal: c.Bool(declared.Orthogonal),
		}.Model()
	} else {
		g.model, err = pcr.Isotropic{Features: g.features, Signal: 1, Noise: noise}.Model()
	}
	if err == nil {
		g.draw, err = g.model.Draw(g.sizes, drawSeed(t.Seed))
	}
	if err == nil && c[declared.Method] == declared.KernelPCR {
		g.kernel, err = g.draw.Kernel(ctx, kernelOf(c))
	}
	return g, failure(ctx, err)
}

func (g *generated) count(share float64) (int, error) {
	if g.kernel != nil {
		return g.kernel.Count(share), nil
	}
	return g.draw.Count(share)
}

func (g *generated) spectrum(context.Context) (spectrum, error) {
	values, err := g.draw.Spectrum()
	return spectrum{values: values, rows: g.sizes.Train, features: g.features}, err
}

func (g *generated) fit(c sweep.Config, k int) (*outcome, error) {
	switch c[declared.Method] {
	case declared.KernelPCR:
		return g.outcomeOf(g.kernel.Fit(k)), nil
	case declared.Ridge:
		return g.ridge(c.Float(declared.Penalty))
	}
	var shift float64
	if g.sizes.Pretrain > 0 {
		shift = c.Float(declared.Shift)
	}
	fit, err := g.draw.FitShifted(k, shift)
	if err != nil {
		return nil, err
	}
	o := g.outcomeOf(fit)
	if limit, ok := g.model.Limit(g.sizes, k); ok {
		o.setLimit(limit)
	}
	if len(fit.Overlaps) > 0 {
		o.values["overlaps"] = fit.Overlaps
		o.values["overlaps_theory"] = g.overlapLimits(shift)[:len(fit.Overlaps)]
	}
	if g.latent && g.sizes.Pretrain > 0 {
		o.values["excess_loss"] = fit.ExcessLoss
		o.values["loss_floor"] = g.model.LossFloor(fit.Components)
		if shift == 0 { // the bound takes all rows to come from one distribution
			g.tailBound(o, fit)
		}
	}
	return o, nil
}

func (g *generated) ridge(penalty float64) (*outcome, error) {
	fit, err := g.draw.Ridge(penalty)
	if err != nil {
		return nil, err
	}
	o := g.outcomeOf(fit)
	if limit, ok := g.model.RidgeLimit(g.sizes.Train, penalty); ok {
		o.setLimit(limit)
	}
	return o, nil
}

func (g *generated) outcomeOf(fit pcr.Fit) *outcome {
	return &outcome{values: map[string]any{
		"n": int64(g.sizes.Train), "m": int64(g.features), "r": int64(fit.Components), "test_rows": int64(g.sizes.Test), "test_mse": fit.TestMSE,
		"risk": fit.Risk.Total(), "bias2": fit.Risk.Bias2, "variance_term": fit.Risk.Variance, "noise_floor": fit.Risk.Noise,
	}}
}

func (o *outcome) setLimit(limit pcr.Risk) {
	o.values["risk_theory"] = limit.Total()
	o.values["bias2_theory"] = limit.Bias2
	o.values["variance_theory"] = limit.Variance
}

// overlapLimits are those of the rows that the components come from. A turn keeps a squared cosine's share of each.
func (g *generated) overlapLimits(shift float64) []float64 {
	limits := g.model.OverlapLimits(cmp.Or(g.sizes.Pretrain, g.sizes.Train))
	cos := math.Cos(shift * math.Pi / 2)
	for i := range limits {
		limits[i] *= cos * cos
	}
	return limits
}

// tailBound records the most that the chance of the pre-trained components losing so much can be.
func (g *generated) tailBound(o *outcome, fit pcr.Fit) {
	scale, ok := g.model.TailScale(fit.Components, g.sizes.Pretrain)
	if !ok {
		o.notes = append(o.notes, "the tail bound is vacuous, and left null, where the leading eigenvalues repeat: at alpha 0, or with more components than latent_dim")
		return
	}
	o.values["tail_scale"] = scale
	o.values["tail_bound"] = 1.0
	if above := fit.ExcessLoss - g.model.LossFloor(fit.Components); above > scale {
		o.values["tail_bound"] = scale / above
	}
}
