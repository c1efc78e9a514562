package pcr

import (
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// The methods.
const (
	PCR       = "pcr"
	Direct    = "direct"
	Zero      = "zero"
	Ridge     = "ridge"
	KernelPCR = "kpcr"
)

// The generators, which are also kinds of data.
const (
	Isotropic = "isotropic"
	Latent    = "latent"
)

// The names of the parameters.
const (
	Method      = sweep.MethodParam
	TrainRows   = "train_rows"
	Gamma       = "gamma"
	Variance    = "variance"
	Components  = "components"
	LatentDim   = "latent_dim"
	Alpha       = "alpha"
	SNR         = "snr"
	LabelNoise  = "label_noise"
	Pretrain    = "pretrain"
	Orthogonal  = "orthogonal"
	Shift       = "shift"
	Penalty     = "penalty"
	KernelGamma = "kernel_gamma"
	Landmarks   = "landmarks"
)

var (
	defaultMethods = []string{PCR, Direct, Zero}
	methods        = []string{PCR, Direct, Zero, Ridge, KernelPCR}
	drawn          = []string{Isotropic, Latent}

	onlyPCR        = &sweep.Condition{Param: Method, Values: is(PCR)}
	onlyRidge      = &sweep.Condition{Param: Method, Values: is(Ridge)}
	onlyKernel     = &sweep.Condition{Param: Method, Values: is(KernelPCR)}
	withComponents = &sweep.Condition{Param: Method, Values: []string{PCR, KernelPCR}}
)

func whenDrawn(value string) map[string]string {
	return map[string]string{Isotropic: value, Latent: value}
}

func is(value string) []string { return []string{value} }

var params = []sweep.Param{
	{
		Name: Method, Type: table.Text, Default: defaultMethods, Choices: methods,
		Help: "Regression on components, on all columns, on none, with a ridge penalty, or on a kernel's components",
	},
	{
		Name: TrainRows, Type: table.Int, Min: 2, Max: 1e6, KindDefaults: whenDrawn("400"), Problem: true,
		// Only generated data has label noise. On a file, 400 rows are a choice like any other.
		Implied: &sweep.Implied{Value: "400", With: LabelNoise},
		Help:    "n, the labelled rows; real data has all its training rows unless this is given",
	},
	{
		Name: Gamma, Type: table.Float, Max: 1e6, OpenMin: true, KindDefaults: whenDrawn("2"), Problem: true,
		Help:  "Features per training row; real data has all its columns unless this is given",
		Label: "γ (features per training row)",
	},
	{
		Name: Variance, Type: table.Float, Default: is("0.95"), Max: 1, OpenMin: true, When: withComponents,
		Help:  "Share of the variance that sets the number of components",
		Label: "variance threshold (share)",
	},
	{Name: Components, Type: table.Int, Min: 1, Max: 1e6, Replaces: Variance, When: withComponents, Help: "A fixed number of components, in place of variance"},
	{Name: LatentDim, Type: table.Int, Default: is("20"), Min: 1, Max: 1e4, Kinds: is(Latent), Problem: true, Help: "d, the latent dimensions"},
	{Name: Alpha, Type: table.Float, Default: is("0"), Max: 100, Kinds: is(Latent), Problem: true, Help: "Decay rate of the latent variances"},
	{
		Name: SNR, Type: table.Float, Default: is("1"), Min: 1e-12, Max: 1e12, Kinds: is(Latent), Problem: true,
		Help: "The features' signal variance over their noise variance",
	},
	{
		Name: LabelNoise, Type: table.Float, Max: 1e12, Kinds: drawn, KindDefaults: map[string]string{Isotropic: "1", Latent: "0"}, Problem: true,
		Help:  "Standard deviation of the noise in the label",
		Label: "label noise (standard deviation)",
	},
	{
		Name: Pretrain, Type: table.Float, Max: 1e4, When: onlyPCR, KindDefaults: whenDrawn("0"), Implied: &sweep.Implied{Value: "0"},
		Help:  "Unlabelled rows that the components come from, per training row; 0, which is also the default on files, takes them from the training rows",
		Label: "pre-training rows per training row",
	},
	{
		Name: Orthogonal, Type: table.Bool, Default: is("false"), Kinds: is(Latent), Problem: true,
		Help: "Whether the features' noise is projected off the latent directions",
	},
	{
		Name: Shift, Type: table.Float, Default: is("0"), Max: 1, Kinds: []string{Latent, sweep.Tabular}, Problem: true,
		Help:  "How far the pre-training rows are turned away from the others, as a share of a right angle",
		Label: "shift of the pre-training rows (share of 90°)",
	},
	{
		Name: Penalty, Type: table.Float, Default: is("0.1"), Min: 1e-12, Max: 1e12, When: onlyRidge,
		Help:  "The weight of the squared coefficients, beside the mean squared error",
		Label: "ridge penalty",
	},
	{
		Name: KernelGamma, Type: table.Float, Default: is("1"), Min: 1e-6, Max: 1e6, When: onlyKernel,
		Help: "The Gaussian kernel's γ, in multiples of 1 / features",
	},
	{
		Name: Landmarks, Type: table.Int, Default: is("500"), Min: 2, Max: 1e4, When: onlyKernel,
		Help: "The training rows through which the kernel is approximated; with all of them it is exact",
	},
}
