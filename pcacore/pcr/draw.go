package pcr

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// Sizes counts the rows of a draw.
type Sizes struct {
	Train, Test int
	// Pretrain counts separate unlabelled rows that the components come from.
	// With 0 they come from the training rows.
	Pretrain int
}

// Draw is one data set from a model. It decomposes on first need and keeps the
// result for later fits, so it is not safe for concurrent use. No result
// depends on the calls before it.
//
// Rows are drawn in a reduced form with exactly their distribution, so the cost
// stops growing once the features outnumber the rows.
type Draw struct {
	model *Model
	sizes Sizes

	train *band
	noise []float64 // of train's labels
	test  *sample
	// With pre-training, the labelled rows are drawn in the basis of its band.
	pretrain *band
	labelled *sample
}

// Draw draws the rows that the seed stands for.
func (m *Model) Draw(sizes Sizes, seed uint64) (*Draw, error) {
	if sizes.Train < 1 || sizes.Test < 1 || sizes.Pretrain < 0 {
		return nil, fmt.Errorf("a draw has %d training, %d test and %d pre-training rows; give it at least 1, 1 and 0",
			sizes.Train, sizes.Test, sizes.Pretrain)
	}
	rng := stream(seed, trainStream)
	d := &Draw{model: m, sizes: sizes, train: m.band(sizes.Train, rng), test: m.sample(sizes.Test, stream(seed, testStream))}
	d.noise = normals(nil, d.train.entries.Rows, m.noise, rng)
	if sizes.Pretrain > 0 {
		d.pretrain = m.band(sizes.Pretrain, stream(seed, pretrainStream))
		d.labelled = m.sample(sizes.Train, stream(seed, labelledStream))
	}
	return d, nil
}

// Fit is a regression on the leading components of a draw.
type Fit struct {
	// Components is the count used. Capped tells that more were asked for than
	// the rank, and is false for Direct.
	Components int
	Capped     bool
	// Risk is exact given the rows, as an expectation over the label noise.
	Risk Risk
	// TestMSE is the mean squared error on the test rows, after training on one
	// draw of the labels.
	TestMSE float64
	// Overlaps has an entry for each component whose eigenvalue of C is above 1:
	// its squared cosine with the eigenvector, or with the eigenspace if the
	// eigenvalue is repeated. Model.OverlapLimits gives their limits.
	Overlaps []float64
	// ExcessLoss is L(V) − L(Q), for L(V) = Tr C − Tr VᵀCV and C's top d
	// eigenvectors Q. More than d components can make it negative.
	ExcessLoss float64
}

// Fit regresses on k components. Direct and Zero do not use pre-training rows.
func (d *Draw) Fit(k int) (Fit, error) {
	if k < 0 {
		return Fit{}, fmt.Errorf("cannot regress on %d components; ask for 0 or more", k)
	}
	m, from := d.model, d.source()
	if k == Direct {
		from = d.train
	}
	var basis svd
	if k != Zero {
		var err error
		if basis, err = from.leading(k); err != nil {
			return Fit{}, err
		}
	}
	// The estimate is design⁺(signal + noise).
	design, signal, noise := basis, make([]float64, len(d.noise)), d.noise
	for i := range signal {
		signal[i] = d.train.times(i, m.beta)
	}
	if from == d.pretrain && len(basis.squares) > 0 {
		scores, err := decompose(product(basis.right, d.labelled.transposed(basis.right.Cols)).T())
		if err != nil {
			return Fit{}, err
		}
		design = svd{scores.squares, scores.left, product(scores.right, basis.right)}
		signal, noise = d.labelled.times(m.beta), d.labelled.noise
	}

	used := len(basis.squares)
	fit := Fit{Components: used, Capped: used < k && k != Direct, Overlaps: m.overlaps(basis.right), ExcessLoss: m.excessLoss(basis.right)}
	miss := make([]float64, max(design.right.Cols, len(m.beta))) // the estimate less β
	copy(miss, design.solve(signal))
	floats.Sub(miss[:len(m.beta)], m.beta)
	fit.Risk = Risk{Bias2: m.energy(miss), Noise: m.noise}
	for i, square := range design.squares {
		fit.Risk.Variance += m.noise * m.energy(design.right.Row(i)) / square
	}
	floats.Add(miss[:design.right.Cols], design.solve(noise))
	residuals := d.test.times(miss)
	floats.Sub(residuals, d.test.noise)
	fit.TestMSE = linalg.Dot(residuals, residuals) / float64(len(residuals))
	return fit, nil
}

// source returns the rows that the components come from.
func (d *Draw) source() *band {
	if d.pretrain != nil {
		return d.pretrain
	}
	return d.train
}

// Count returns the fewest components whose share of the variance reaches the
// threshold, in the rows that they come from. A threshold of 1 gives the rank.
func (d *Draw) Count(threshold float64) (int, error) { return d.source().count(threshold) }

// Spectrum returns the training rows' eigenvalues of XᵀX/n that are not zero, largest first.
func (d *Draw) Spectrum() ([]float64, error) {
	all, err := d.train.leading(Direct)
	return floats.ScaleTo(make([]float64, len(all.squares)), 1/float64(d.sizes.Train), all.squares), err
}

// Each part of a draw has its own random stream, so that none depends on the
// size of another, or on the order of the fits.
const (
	trainStream = iota
	pretrainStream
	labelledStream
	testStream
	columnStream
)

func stream(seed uint64, part byte) *rand.Rand {
	key := [32]byte{8: part}
	binary.LittleEndian.PutUint64(key[:], seed)
	return rand.New(rand.NewChaCha8(key))
}
