package mlp

import (
	"maps"
	"strconv"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Basis identifies a trial's standardised rows, and their labels.
func Basis(t sweep.Trial) string {
	seed := strconv.FormatInt(t.Split.SeedFor(t.Seed), 10)
	parts := []string{"mlp basis", strconv.Itoa(Numerics), t.Data, t.Split.Shares(), seed, t.Params[Noise]}
	return sweep.Digest(append(parts, changed(t.Params, TrainRows, LabelNoise, Imbalance)...)...)
}

// ownDraw tells apart the random choices of trials that have one basis and different seeds.
func ownDraw(t sweep.Trial) string {
	if t.Split.SeedFor(t.Seed) == t.Seed {
		return ""
	}
	return " drawn by " + strconv.FormatInt(t.Seed, 10)
}

// AllRows stands for all the training rows, where a subset's size is asked for.
const AllRows = 0

// Decomposition identifies the PCA of a trial's training rows, or of a subset of them.
func Decomposition(t sweep.Trial, subsetRows int) string {
	rows := strconv.Itoa(subsetRows)
	if subsetRows != AllRows {
		rows += ownDraw(t)
	}
	return sweep.Digest("decomposition", Basis(t), rows)
}

// FittedStart identifies the first layer of a trial whose method has a Start.
func FittedStart(t sweep.Trial, r int) string {
	return sweep.Digest("start", Basis(t), strconv.Itoa(r), startSettings(t))
}

func startSettings(t sweep.Trial) string {
	settings := changed(t.Params, KernelFeatures, KernelGamma, Sparsity, AEEpochs, AELearningRate)
	return sweep.Digest(append(settings, t.Params[Method], ownDraw(t))...)
}

func prepared(t sweep.Trial, result *trial.Result) (ids []string) {
	method := TraitsOf(t.Params[Method])
	if t.Params[RankFrom] != "subset" && !method.Linear {
		ids = append(ids, Decomposition(t, AllRows))
	}
	if rows, has := result.Number("subset_rows"); has {
		ids = append(ids, Decomposition(t, int(rows)))
	}
	if r, has := result.Number("r"); has && method.Start != "" {
		ids = append(ids, FittedStart(t, int(r)))
	}
	return ids
}

// A subset may have to grow with r, and a start has r units, so their needs also cover what sets r.
func preparation(t sweep.Trial) (group, need string) {
	c := t.Params
	switch method := TraitsOf(c[Method]); {
	case method.OnSubset:
		need = c[Subset] + " " + c[RankFrom] + " " + c[Variance] + " " + c[Components] + ownDraw(t)
	case method.Start != "":
		need = c[Variance] + " " + c[Components] + " " + startSettings(t)
	case method.Linear:
		need = "nothing"
	}
	return Basis(t), need
}

// Unshifted returns the configuration whose training a shifted one scores.
func Unshifted(c sweep.Config) sweep.Config {
	unshifted := maps.Clone(c)
	unshifted[Shift] = defaults[Shift]
	return unshifted
}

func trainsAlike(a, b sweep.Trial) bool {
	_, shifts := a.Params[Shift]
	return shifts && a.Seed == b.Seed && a.Earlier == nil && b.Earlier == nil && maps.Equal(Unshifted(a.Params), Unshifted(b.Params))
}
