// Package kernel holds the inner loops of training and PCA, once per processor
// family.
//
// Every element of a product is summed in order of k in one accumulator, so
// its bits do not depend on how the caller tiles or batches the work. The
// vector families fuse each multiply and add, and give the same bits.
package kernel

//go:generate go run ./gen/amd64 -out vector_amd64.s -pkg kernel
//go:generate go run ./gen/neon neon_arm64.s

// Narrow is the width of the narrowest panel, and of every float64 panel. A
// float32 panel may be any multiple of it up to the family's Width, which is Wide or Widest.
const (
	Narrow = 8
	Wide   = 24
	Widest = 48
)

// Mode says how a product meets its destination. Add combines with the others.
type Mode int

// The modes of a product. The assembly generators repeat their values.
const (
	Store Mode = 0 // C = AB
	Add   Mode = 1 // the sums start from C
	ReLU  Mode = 2 // negative sums become 0, and NaN is kept
	Gated Mode = 4 // sums become 0 unless Gate > 0
)

// Product is one panel of a matrix product: M × Width results, each a sum of K
// terms. M and K are at least 1.
type Product[T float32 | float64] struct {
	M, K, Width int
	Mode        Mode

	A           []T // element (i, k) is A[i*ARow+k*AStep]
	ARow, AStep int
	B           []T // element (k, j) is B[k*BStep+j]
	BStep       int
	C, Gate     []T // element (i, j) is at i*CRow+j in both
	CRow        int

	// Ahead is memory that the caller will need next. It is fetched into the
	// cache meanwhile, and has no effect on the result.
	Ahead []T
}

// Family is one implementation of every kernel. Its functions are safe for
// concurrent use, start no goroutines and do not allocate.
type Family struct {
	Name string
	// Width is that of the float32 panel on which the family is fastest.
	Width int
	Mul32 func(Product[float32])
	Mul64 func(Product[float64])
	// Adam updates weights w and moments m and v from gradient g, whose
	// length is a multiple of Narrow.
	Adam func(w, m, v, g []float32, s *AdamStep)
	// Blend sets y to a·y + b·x, which is all that momentum and weight decay
	// take. The length of y is a multiple of Narrow.
	Blend func(y, x []float32, a, b float32)
	// Transpose copies src, of rows × cols, to dst. Both are multiples of Narrow.
	Transpose func(dst []float32, dstRow int, src []float32, srcRow, rows, cols int)
	// Softmax turns the logits of Narrow samples into probabilities times
	// scale, in place. Class c of sample i is z[c*Narrow+i].
	Softmax func(z []float32, scale float32, out *Softmaxed)
	// Peak runs rounds of independent fused multiply-adds on registers, and
	// returns the count of operations. It is the yardstick of benchmarks.
	Peak func(rounds int) int
}

// Families returns the families that this processor can run, fastest first.
func Families() []Family { return append(vectorFamilies(), portable) }

// Best is the family in use.
var Best = Families()[0]
