package runner

import (
	"github.com/pcsweep/pcsweep/internal/study"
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
}

func sizesOf(c sweep.Config) pcr.Sizes {
	return pcr.Sizes{Train: c.Int(declared.TrainRows), Test: declared.TestRows, Pretrain: declared.PretrainRows(c)}
}

func generate(t sweep.Trial) (_ *generated, err error) {
	c := t.Params
	g := &generated{sizes: sizesOf(c), features: declared.Features(c, c.Int(declared.TrainRows)), latent: c[declared.LatentDim] != ""}
	if noise := c.Float(declared.LabelNoise); g.latent {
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
	return g, study.Fail(err)
}

func (g *generated) count(share float64) (int, error) { return g.draw.Count(share) }

func (g *generated) spectrum() (values []float64, rows, features int, err error) {
	values, err = g.draw.Spectrum()
	return values, g.sizes.Train, g.features, err
}

func (g *generated) fit(k int) (*outcome, error) {
	fit, err := g.draw.Fit(k)
	if err != nil {
		return nil, err
	}
	result := map[string]any{
		"n": int64(g.sizes.Train), "m": int64(g.features), "r": int64(fit.Components), "test_rows": int64(g.sizes.Test), "test_mse": fit.TestMSE,
		"risk": fit.Risk.Total(), "bias2": fit.Risk.Bias2, "variance_term": fit.Risk.Variance, "noise_floor": fit.Risk.Noise,
	}
	if limit, ok := g.model.Limit(g.sizes, k); ok {
		result["risk_theory"], result["bias2_theory"], result["variance_theory"] = limit.Total(), limit.Bias2, limit.Variance
	}
	if len(fit.Overlaps) > 0 {
		rows := g.sizes.Pretrain
		if rows == 0 {
			rows = g.sizes.Train
		}
		result["overlaps"], result["overlaps_theory"] = fit.Overlaps, g.model.OverlapLimits(rows)[:len(fit.Overlaps)]
	}
	o := &outcome{values: result}
	if g.latent && g.sizes.Pretrain > 0 {
		g.projection(o, fit)
	}
	return o, nil
}

// projection records how much the pre-trained components lose, and the most
// that the chance of losing so much can be.
func (g *generated) projection(o *outcome, fit pcr.Fit) {
	floor := g.model.LossFloor(fit.Components)
	o.values["excess_loss"], o.values["loss_floor"] = fit.ExcessLoss, floor
	scale, ok := g.model.TailScale(fit.Components, g.sizes.Pretrain)
	if !ok {
		o.notes = append(o.notes, "the tail bound is vacuous, and left null, where the leading eigenvalues repeat: at alpha 0, or with more components than latent_dim")
		return
	}
	o.values["tail_scale"], o.values["tail_bound"] = scale, 1.0
	if above := fit.ExcessLoss - floor; above > scale {
		o.values["tail_bound"] = scale / above
	}
}
