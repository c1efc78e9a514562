package mlp

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Traits are what sets a method apart. Its parameters, training, cost and notes
// in the report all follow from them.
type Traits struct {
	Name string
	// Random draws the first layer, which then owes PCA only its width. Otherwise it starts
	// as the components, and is either Fixed for good or trained once the freeze is over.
	Random, Fixed bool
	// Activated puts an activation after the components.
	Activated bool
	// OnSubset takes the components from some of the training rows.
	OnSubset bool
	// Whitened gives the network rows whitened by the PCA of all training rows.
	// It goes only with Random.
	Whitened bool
	// Start, if set, is fitted to the training rows, and takes the place of the components.
	Start Start
	// Linear is the output layer alone, with no PCA.
	Linear bool
}

// Start is a kind of first layer.
type Start string

// The starts besides the principal components.
const (
	KernelPCA   Start = "kernel PCA"
	SparsePCA   Start = "sparse PCA"
	Autoencoder Start = "autoencoder"
)

// baseline is the method that the others are compared with by default.
const baseline = "pca-nn"

// plainMethod trains exactly as the baseline does, until its freeze ends.
const plainMethod = "pcsinit"

// methods is in the order of the default sweep and of the report's colours.
var methods = []Traits{
	{Name: plainMethod},
	{Name: "pcsinit-act", Activated: true},
	{Name: "pcsinit-sub", OnSubset: true},
	{Name: baseline, Fixed: true},
	{Name: "raw-mlp", Random: true},
	{Name: "zca-mlp", Random: true, Whitened: true},
	{Name: "kpcsinit", Start: KernelPCA},
	{Name: "spcsinit", Start: SparsePCA},
	{Name: "aeinit", Start: Autoencoder},
	{Name: "linear", Linear: true},
}

// TraitsOf returns a method's traits, and none for an unknown name.
func TraitsOf(method string) Traits {
	if i := slices.IndexFunc(methods, func(m Traits) bool { return m.Name == method }); i >= 0 {
		return methods[i]
	}
	return Traits{}
}

// UsesPCA reports whether the method needs more of PCA than r, or fits another start, and so is charged for it.
func (m Traits) UsesPCA() bool { return m.Freezes() || m.Fixed || m.Whitened }

// Freezes reports whether the first layer is frozen for some epochs, and then trained.
func (m Traits) Freezes() bool { return !m.Random && !m.Fixed && !m.Linear }

var (
	allMethods = those(func(Traits) bool { return true }).Values
	// publishedMethods are swept when the file names none.
	publishedMethods = those(func(m Traits) bool { return m.Start == "" && !m.Linear }).Values

	networks  = those(func(m Traits) bool { return !m.Linear })
	freezing  = those(Traits.Freezes)
	onSubset  = those(func(m Traits) bool { return m.OnSubset })
	activated = those(func(m Traits) bool { return m.Activated })
)

func startingAs(start Start) *sweep.Condition {
	return those(func(m Traits) bool { return m.Start == start })
}

// those limits a parameter to the methods that have some traits.
func those(have func(Traits) bool) *sweep.Condition {
	c := &sweep.Condition{Param: Method}
	for _, m := range methods {
		if have(m) {
			c.Values = append(c.Values, m.Name)
		}
	}
	return c
}
