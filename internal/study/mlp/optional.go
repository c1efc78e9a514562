package mlp

import (
	"maps"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// The names of the optional parameters.
const (
	KernelFeatures = "kernel_features"
	KernelGamma    = "kernel_gamma"
	Sparsity       = "sparsity"
	AEEpochs       = "ae_epochs"
	AELearningRate = "ae_learning_rate"

	Width          = "width"
	Optimizer      = "optimizer"
	Momentum       = "momentum"
	WeightDecay    = "weight_decay"
	Dropout        = "dropout"
	Schedule       = "schedule"
	ScheduleEpochs = "schedule_epochs"
	Patience       = "patience"
	ClassWeight    = "class_weight"
	Precision      = "precision"

	TrainRows  = "train_rows"
	LabelNoise = "label_noise"
	Imbalance  = "imbalance"
	Shift      = "shift"
)

// BFloat16 is a value of Precision.
const BFloat16 = "bf16"

// optionalParams are in a sweep only if its file names them.
var optionalParams = []sweep.Param{
	{
		Name: KernelFeatures, Type: table.Int, OnGPU: true, Default: is("512"), Min: 1, Max: 1e5, When: startingAs(KernelPCA),
		Help: "Random Fourier features that stand for the Gaussian kernel",
	},
	{
		Name: KernelGamma, Type: table.Float, OnGPU: true, Default: is("1"), Max: 1e6, OpenMin: true, When: startingAs(KernelPCA),
		Help: "The kernel's γ, in multiples of 1 / features",
	},
	{
		Name: Sparsity, Type: table.Float, OnGPU: true, Default: is("0.1"), Max: 1, OpenMax: true, When: startingAs(SparsePCA),
		Help: "Correlation with a component below which a feature gets no loading. 0 is PCA; towards 1, each component has one feature",
	},
	{Name: AEEpochs, Type: table.Int, OnGPU: true, Default: is("100"), Min: 1, Max: 1e6, When: startingAs(Autoencoder), Help: "Epochs of the autoencoder"},
	{
		Name: AELearningRate, Type: table.Float, OnGPU: true, Default: is("0.01"), Max: unbounded, OpenMin: true, When: startingAs(Autoencoder),
		Help: "The autoencoder's first step size",
	},

	{
		Name: Width, Type: table.Int, OnGPU: true, Min: 1, Max: 1e5, When: networks,
		Help:  "Width of the hidden layers, and of a random first layer, in place of r",
		Label: "width (units)",
	},
	{Name: Optimizer, Type: table.Text, Default: is("adam"), Choices: []string{"adam", "adamw", "sgd"}, Help: "The optimiser"},
	{
		Name: Momentum, Type: table.Float, OnGPU: true, Default: is("0.9"), Max: 1, OpenMax: true,
		When: &sweep.Condition{Param: Optimizer, Values: is("sgd")},
		Help: "SGD's momentum",
	},
	{Name: WeightDecay, Type: table.Float, Default: is("0"), Max: unbounded, Schedulable: true, Help: "Weight decay, which spares the biases"},
	{
		Name: Dropout, Type: table.Float, Default: is("0"), Max: 1, OpenMax: true, When: networks, Schedulable: true,
		Help: "Share of the values between layers that training zeroes",
	},
	{
		Name: Schedule, Type: table.Text, Default: is("constant"), Choices: []string{"constant", "cosine", "step"},
		Help: "How the learning rate falls",
	},
	{
		Name: ScheduleEpochs, Type: table.Int, OnGPU: true, Min: 1, Max: 1e6,
		When: &sweep.Condition{Param: Schedule, Values: []string{"cosine", "step"}},
		Help: "Length of the schedule, in place of epochs",
	},
	{
		Name: Patience, Type: table.Int, Default: is("0"), Max: 1e6,
		Help:  "Epochs without a better validation loss after which training stops; 0 is never. It needs validation rows",
		Label: "patience (epochs)",
	},
	{
		Name: ClassWeight, Type: table.Text, Default: is("none"), Choices: []string{"none", "balanced"}, Task: sweep.Classification,
		Help: "Whether each class weighs the same in the loss",
	},
	{
		Name: Precision, Type: table.Text, Default: is("float32"), Choices: []string{"float32", BFloat16},
		Help: "Precision of the operands in training; bf16 is emulated, and slower",
	},

	{
		Name: TrainRows, Type: table.Int, Min: 2, Max: 1e12, Problem: true,
		Help:  "Training rows that are used, in place of all",
		Label: "training rows",
	},
	{
		Name: LabelNoise, Type: table.Float, Default: is("0"), Max: 1, Problem: true, Task: sweep.Classification,
		Help:  "Chance that a training or validation row gets another class's label",
		Label: "label noise (share of rows)",
	},
	{
		Name: Imbalance, Type: table.Float, Default: is("1"), Min: 1, Max: 1e9, Problem: true, Task: sweep.Classification,
		Help:  "Ratio of the largest class to the smallest, in the training and validation rows",
		Label: "imbalance (largest class / smallest)",
	},
	// Shift comes last, so that the trials that score one training are neighbours in the grid.
	{
		Name: Shift, Type: table.Float, Default: is("0"), Max: 1e6, Problem: true,
		Help:  "How far each feature of the test rows is moved, in its standard deviations",
		Label: "shift (standard deviations)",
	},
}

func optional(params []sweep.Param) []sweep.Param {
	marked := make([]sweep.Param, len(params))
	for i, p := range params {
		p.Optional = true
		marked[i] = p
	}
	return marked
}

// WithDefaults returns a configuration with the default of each optional parameter that it lacks.
func WithDefaults(c sweep.Config) sweep.Config {
	full := make(sweep.Config, len(c)+len(optionalParams))
	for _, p := range optionalParams {
		if p.Default != nil {
			full[p.Name] = p.Default[0]
		}
	}
	maps.Copy(full, c)
	return full
}

// changed returns those of some optional parameters that a configuration sets to another value than their default, as NAME=VALUE.
func changed(c sweep.Config, names ...string) (settings []string) {
	for _, name := range names {
		value, has := c[name]
		if has && value != defaults[name] {
			settings = append(settings, name+"="+value)
		}
	}
	return settings
}

var defaults = WithDefaults(nil)
