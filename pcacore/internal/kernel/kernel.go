// Package kernel holds the inner loops of training and PCA, once per processor
// family.
//
// Every element of a product is summed in order of k in one accumulator, so
// its bits do not depend on how the caller tiles or batches the work.
package kernel

//go:generate go run ./gen -out avx2_amd64.s -stubs avx2_stubs_amd64.go -pkg kernel

// Panel widths in elements. A float32 panel is Wide or Narrow, and a float64
// panel is always Narrow.
const (
	Wide   = 16
	Narrow = 8
)

// Mode says how a product meets its destination.
type Mode int

// The modes of a product. The assembly generator relies on their order.
const (
	Store Mode = iota // C = AB
	Add               // C += AB
	ReLU              // C = max(AB, 0), keeping NaN
	Gated             // C = AB where Gate > 0, else 0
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
}

// Family is one implementation of every kernel. Its functions are safe for
// concurrent use, start no goroutines and do not allocate.
type Family struct {
	Name  string
	Mul32 func(Product[float32])
	Mul64 func(Product[float64])
	// Adam updates weights w and moments m and v from gradient g, whose
	// length is a multiple of Narrow.
	Adam func(w, m, v, g []float32, s *AdamStep)
	// Transpose copies one Narrow × Narrow block, transposed.
	Transpose func(dst []float32, dstRow int, src []float32, srcRow int)
}

// Families returns the families that this processor can run, fastest first.
func Families() []Family { return append(vectorFamilies(), portable) }

// Best is the family in use.
var Best = Families()[0]
