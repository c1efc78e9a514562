package mlp

import (
	"math"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// The names of the parameters.
const (
	Method       = sweep.MethodParam
	Variance     = "variance"
	Components   = "components"
	Freeze       = "freeze"
	FreezeRule   = "freeze_rule"
	Subset       = "subset"
	RankFrom     = "rank_from"
	Activation   = "activation"
	ResetAdam    = "reset_adam"
	Init         = "init"
	HiddenLayers = "hidden_layers"
	Epochs       = "epochs"
	BatchSize    = "batch_size"
	LearningRate = "learning_rate"
	Noise        = "noise"
)

const unbounded = math.MaxFloat64

func is(value string) []string { return []string{value} }

var params = []sweep.Param{
	{Name: Method, Type: table.Text, Default: publishedMethods, Choices: allMethods, Help: "How the first layer starts and is trained"},
	{
		Name: Variance, Type: table.Float, Default: is("0.95"), Max: 1, OpenMin: true, When: networks,
		Help:  "Share of the variance that sets r, the width of every layer",
		Label: "variance threshold (share)",
	},
	{
		Name: Components, Type: table.Int, Min: 1, Max: 1e6, Replaces: Variance, CappedAs: "r", When: networks,
		Help: "A fixed r, in place of variance. It is capped at the rank of the training rows, with a note",
	},
	{
		Name: Freeze, Delay: true, Type: table.Int, Default: is("30"), Max: 1e6, When: freezing,
		Help:  "Epochs for which the first layer is frozen",
		Label: "freeze length (epochs)",
	},
	{
		Name: FreezeRule, Type: table.Text, Default: is("fixed"), Choices: []string{"fixed", Plateau}, When: freezing,
		Help: "Whether a plateau of the training loss ends the freeze early",
	},
	{
		Name: Subset, Type: table.Float, Default: is("0.2"), Max: 1, OpenMin: true, When: onSubset,
		Help:  "Share of the training rows that PCA sees",
		Label: "subset (share of training rows)",
	},
	{
		Name: RankFrom, Type: table.Text, Default: is("full"), Choices: []string{"full", "subset"}, When: onSubset,
		Help: "Whether all training rows or only the subset set r",
	},
	{
		Name: Activation, Type: table.Text, Default: is("relu"), Choices: []string{"relu", "leaky-relu"}, When: activated,
		Help: "Activation after the first layer",
	},
	{Name: ResetAdam, Type: table.Bool, Default: is("false"), When: freezing, Help: "Whether Adam starts afresh when the freeze ends"},
	{
		Name: Init, Type: table.Text, Default: is("he"), Choices: []string{"he", "xavier", "orthogonal"}, When: networks,
		Help: "Initialiser of the random layers",
	},
	{Name: HiddenLayers, Type: table.Int, Default: is("5"), Max: 1000, When: networks, Help: "Layers between the first and the output"},
	{Name: Epochs, Type: table.Int, Default: is("200"), Min: 1, Max: 1e6, Help: "Epochs, frozen and unfrozen together"},
	{
		Name: BatchSize, Type: table.Int, Default: is("64"), Min: 1, Max: 1e9, Schedulable: true,
		Help:  "Rows per step",
		Label: "batch size (rows)",
	},
	{Name: LearningRate, Type: table.Float, Default: is("0.001"), Max: unbounded, OpenMin: true, Schedulable: true, Help: "The optimiser's step size"},
	{
		Name: Noise, Type: table.Float, Default: is("0"), Max: unbounded, Problem: true, Searchable: true,
		Help:  "Standard deviation of Gaussian noise added to all rows, in the data's units",
		Label: "noise (standard deviation, in the data's units)",
	},
}
