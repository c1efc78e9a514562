package pcr

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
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
	seed  uint64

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
	d := &Draw{model: m, sizes: sizes, seed: seed, train: m.band(sizes.Train, rng), test: m.sample(sizes.Test, stream(seed, testStream))}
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
func (d *Draw) Fit(k int) (Fit, error) { return d.FitShifted(k, 0) }

// FitShifted is Fit with pre-training rows that differ from the others. Each of
// their latent directions is turned, by the shift's share of a right angle,
// towards a direction of pure noise. At 0 nothing is turned, and at 1 the two
// latent spaces are orthogonal.
func (d *Draw) FitShifted(k int, shift float64) (Fit, error) {
	if k < 0 {
		return Fit{}, fmt.Errorf("cannot regress on %d components; ask for 0 or more", k)
	}
	if k == Zero {
		return d.fit(k, svd{}), nil
	}
	if k == Direct || d.pretrain == nil {
		basis, err := d.train.leading(k)
		return d.fit(k, basis), err
	}
	basis, err := d.pretrained(k, shift)
	if err != nil || len(basis.squares) == 0 {
		return d.fit(k, svd{}), err
	}
	scores, err := decompose(product(basis.right, d.labelled.transposed(basis.right.Cols)).T())
	if err != nil {
		return Fit{}, err
	}
	design := svd{scores.squares, scores.left, product(scores.right, basis.right)}
	fit := d.describe(k, basis)
	fit.Risk, fit.TestMSE = d.score(design, d.labelled.times(d.model.beta), d.labelled.noise)
	return fit, nil
}

// pretrained returns at most k components of the pre-training rows.
func (d *Draw) pretrained(k int, shift float64) (svd, error) {
	by, err := newRotation(shift)
	if err != nil {
		return svd{}, err
	}
	m := d.model
	basis, err := d.pretrain.leading(k)
	if err != nil || shift == 0 || m.latent == 0 { // isotropic rows look the same however they are turned
		return basis, err
	}
	if m.features < 2*m.latent {
		return svd{}, fmt.Errorf("%d features leave no room to turn %d latent dimensions; a shift needs twice as many features", m.features, m.latent)
	}
	basis.right = d.turn(basis.right, by)
	return basis, nil
}

// fit regresses on the training rows' own components, of which k were asked for.
func (d *Draw) fit(k int, basis svd) Fit {
	fit := d.describe(k, basis)
	fit.Risk, fit.TestMSE = d.score(basis, d.trainSignal(), d.noise)
	return fit
}

// describe fills in what depends on the components alone.
func (d *Draw) describe(k int, basis svd) Fit {
	used := len(basis.squares)
	return Fit{Components: used, Capped: used < k && k != Direct, Overlaps: d.model.overlaps(basis.right), ExcessLoss: d.model.excessLoss(basis.right)}
}

// trainSignal returns Xβ.
func (d *Draw) trainSignal() []float64 {
	signal := make([]float64, len(d.noise))
	for i := range signal {
		signal[i] = d.train.times(i, d.model.beta)
	}
	return signal
}

// score judges the estimate design⁺(signal + noise).
func (d *Draw) score(design svd, signal, noise []float64) (risk Risk, testMSE float64) {
	m := d.model
	miss := make([]float64, max(design.right.Cols, len(m.beta))) // the estimate less β
	copy(miss, design.solve(signal))
	floats.Sub(miss[:len(m.beta)], m.beta)
	risk = Risk{Bias2: m.energy(miss), Noise: m.noise}
	for i, square := range design.squares {
		risk.Variance += m.noise * m.energy(design.right.Row(i)) / square
	}
	floats.Add(miss[:design.right.Cols], design.solve(noise))
	return risk, meanSquaredError(d.test.times(miss), d.test.noise)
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
	shiftStream
)

func stream(seed uint64, part byte) *rand.Rand {
	key := [32]byte{8: part}
	binary.LittleEndian.PutUint64(key[:], seed)
	return rand.New(rand.NewChaCha8(key))
}
