package pcr

import (
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// The methods.
const (
	PCR    = "pcr"
	Direct = "direct"
	Zero   = "zero"
)

// The generators, which are also kinds of data.
const (
	Isotropic = "isotropic"
	Latent    = "latent"
)

// The names of the parameters.
const (
	Method     = sweep.MethodParam
	TrainRows  = "train_rows"
	Gamma      = "gamma"
	Variance   = "variance"
	Components = "components"
	LatentDim  = "latent_dim"
	Alpha      = "alpha"
	SNR        = "snr"
	LabelNoise = "label_noise"
	Pretrain   = "pretrain"
	Orthogonal = "orthogonal"
)

var (
	methods = []string{PCR, Direct, Zero}
	onlyPCR = &sweep.Condition{Param: Method, Values: is(PCR)}
	drawn   = []string{Isotropic, Latent}
)

func is(value string) []string { return []string{value} }

var params = []sweep.Param{
	{Name: Method, Type: table.Text, Default: methods, Choices: methods, Help: "Regression on components, on all columns, or on none"},
	{Name: TrainRows, Type: table.Int, Default: is("400"), Min: 2, Max: 1e6, Kinds: drawn, Problem: true, Help: "n, the labelled rows"},
	{
		Name: Gamma, Type: table.Float, Max: 1e6, OpenMin: true, KindDefaults: map[string]string{Isotropic: "2", Latent: "2"}, Problem: true,
		Help:  "Features per training row; real data has all its columns unless this is given",
		Label: "γ (features per training row)",
	},
	{
		Name: Variance, Type: table.Float, Default: is("0.95"), Max: 1, OpenMin: true, When: onlyPCR,
		Help:  "Share of the variance that sets the number of components",
		Label: "variance threshold (share)",
	},
	{Name: Components, Type: table.Int, Min: 1, Max: 1e6, Replaces: Variance, When: onlyPCR, Help: "A fixed number of components, in place of variance"},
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
		Name: Pretrain, Type: table.Float, Default: is("0"), Max: 1e4, When: onlyPCR, Kinds: drawn,
		Help:  "Unlabelled rows that the components come from, per training row; 0 takes them from the training rows",
		Label: "pre-training rows per training row",
	},
	{
		Name: Orthogonal, Type: table.Bool, Default: is("false"), Kinds: is(Latent), Problem: true,
		Help: "Whether the features' noise is projected off the latent directions",
	},
}
