package dataset

import (
	"math"
	"strconv"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// Generators lists each generator's settings.
var Generators = map[string][]sweep.Param{
	"ssin": {
		{Name: "rows", Type: table.Int, Default: []string{"2000"}, Min: fewestRows, Max: format.MaxCells / 8, Help: "the number of rows"},
		{Name: "features", Type: table.Int, Default: []string{"20"}, Min: 1, Max: format.MaxColumns, Help: "the number of features"},
		{Name: "informative", Type: table.Int, Default: []string{"4"}, Min: 1, Max: format.MaxColumns, Help: "how many features decide the label"},
		{Name: "seed", Type: table.Int, Default: []string{"0"}, Max: math.MaxInt32, Help: "the seed that draws the table"},
	},
}

// ssin has features uniform on (0, 1000). The first k have weights ∝ 2⁻ⁱ that
// sum to 1, and the label is 1 where 0.5 sin(x·w / 200) + 0.5 ≥ 0.6.
func ssin(settings map[string]int) (*Table, *Info, error) {
	rows := settings["rows"]
	features := settings["features"]
	informative := settings["informative"]
	if informative > features {
		return nil, nil, errorf("`informative` is %d, which is more than the %d `features`", informative, features)
	}
	if rows*features > format.MaxCells {
		return nil, nil, errorf("%d rows of %d features are more than the limit of %d cells", rows, features, format.MaxCells)
	}
	t := &Table{Classes: 2, Rows: make([][]float64, rows), Labels: make([]int32, rows)}
	rng := sweep.Rand(int64(settings["seed"]), "ssin", 0)
	total := 1 - math.Ldexp(1, -informative)
	for i := range t.Rows {
		t.Rows[i] = make([]float64, features)
		var sum float64
		for j := range features {
			t.Rows[i][j] = 1000 * rng.Float64()
			if j < informative {
				sum += math.Ldexp(t.Rows[i][j], -j-1)
			}
		}
		if 0.5*math.Sin(sum/total/200)+0.5 >= 0.6 {
			t.Labels[i] = 1
		}
	}
	info := &Info{Format: "generated", Label: "label", ClassNames: []string{"0", "1"}}
	for j := range features {
		info.FeatureNames = append(info.FeatureNames, "x"+strconv.Itoa(j+1))
	}
	return t, info, nil
}
