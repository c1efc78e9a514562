package pcr_test

import (
	"fmt"
	"log"

	"github.com/pcsweep/pcsweep/pcacore/pcr"
)

// Least squares has a peak of risk where features and rows are about as many.
// Regression on 50 components has none.
func Example() {
	sizes := pcr.Sizes{Train: 400, Test: 1000}
	for _, features := range []int{200, 380, 2000} {
		model, err := pcr.Isotropic{Features: features, Signal: 1, Noise: 1}.Model()
		if err != nil {
			log.Fatal(err)
		}
		draw, err := model.Draw(sizes, 1)
		if err != nil {
			log.Fatal(err)
		}
		for _, k := range []int{50, pcr.Direct} {
			fit, err := draw.Fit(k)
			if err != nil {
				log.Fatal(err)
			}
			limit, _ := model.Limit(sizes, k)
			fmt.Printf("%d of %d: risk %.1f, limit %.1f\n", fit.Components, features, fit.Risk.Total(), limit.Total())
		}
	}
	// Output:
	// 50 of 200: risk 1.8, limit 1.8
	// 200 of 200: risk 2.0, limit 2.0
	// 50 of 380: risk 1.9, limit 1.9
	// 380 of 380: risk 20.3, limit 20.0
	// 50 of 2000: risk 2.0, limit 2.0
	// 400 of 2000: risk 2.0, limit 2.0
}
