package cuda

// This file repeats source/layout.cuh field for field, and that explains them.

// Limits of the kernels.
const (
	Threads   = 256
	MaxSets   = 3
	MaxTrials = 65535 // the height of a grid
)

// A product's largest tiles, from source/product.cuh.
const (
	TileSide  = 64
	TileTerms = 32
)

// Tile is the part of a product that a block computes at once.
type Tile struct{ Rows, Columns int }

// Tiles go from large to small. A product takes the smallest for which each tile has a block.
var Tiles = []Tile{{TileSide, TileSide}, {32, 32}, {16, 16}, {8, 16}}

// Layer places one layer in a trial's arrays.
type Layer struct {
	Weights, Outputs int64
	In, Out, Lead    int32
	Slope            float32
}

// Set is some rows with their labels.
type Set struct {
	X, Projected, Labels Pointer
	Rows                 int64
}

type tally struct {
	_, _ float64
	_, _ int32
}

// Record is what an epoch gave.
type Record struct {
	Loss, Accuracy [MaxSets]float64
	Frozen         int64
}

// Progress is what changes from epoch to epoch, beside the weights and moments.
type Progress struct {
	BestLoss               float64
	Stale, Epochs          int32
	FirstSteps, LaterSteps int32
	Frozen, Finished       int32
}

// Trial describes one trial of a pack.
type Trial struct {
	Layers                 Pointer
	Weights, First, Second Pointer
	Outputs, Gradients     Pointer
	Order                  Pointer
	Sets                   [MaxSets]Set
	_                      [MaxSets]tally
	LearningRate           float64

	Depth, SetCount, BatchRows, ScoreRows int32
	LastEpoch, Freeze, Plateau, ResetAdam int32
}

// Correction holds Adam's corrections for one step.
type Correction struct{ First, RootScale float64 }

// Launch is the argument of both kernels.
type Launch struct {
	Trials, Progress, Records, Corrections Pointer
	CorrectionCount                        int64
	From, To, EpochUnits                   int64
	Depth, Phase                           int32
}

// AllPhases is the Phase that gives each trial one block, which runs whole units.
const AllPhases = -1
