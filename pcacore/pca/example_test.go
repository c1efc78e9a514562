package pca_test

import (
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/pca"
)

func ExampleFit() {
	// The rows lie along (3, 4), but for small steps across it.
	d, err := pca.Fit(pca.RowsOf(mat.NewDense(4, 2, []float64{3, 4, -3, -4, 0.8, -0.6, -0.8, 0.6})))
	if err != nil {
		log.Fatal(err)
	}
	r := d.Count(0.95)
	fmt.Printf("%d of %d components hold %.1f%%: %.1f\n", r, d.Rank(), 100*d.Share(r), d.Components(r).RawRowView(0))
	// Output: 1 of 2 components hold 96.2%: [0.6 0.8]
}

func ExampleScaler() {
	scaler := pca.FitScaler(pca.RowsOf(mat.NewDense(2, 3, []float64{1, 10, 7, 3, 30, 7})))
	// A missing cell takes the mean, and a column that was constant becomes 0.
	fmt.Println(pca.RowsOf(mat.NewDense(1, 3, []float64{4, math.NaN(), 9})).Map(scaler.Apply).Float32())
	// Output: [2 0 0]
}
