package pca_test

import (
	"reflect"
	"testing"

	"github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/pca"
	"github.com/pcsweep/pcsweep/pcacore/team"
)

func TestCoresThatComeAndGoChangeNoBit(t *testing.T) {
	for _, shape := range [][2]int{{600, 203}, {190, 1100}} {
		x := pca.RowsOf(gaussian(shape[0], shape[1], 1))
		asked := 0
		changing := team.New(func() int { asked++; return 1 + asked%5 })
		defer changing.Close()
		if !reflect.DeepEqual(testenv.Must(pca.Fit(x))(t), testenv.Must(pca.FitOn(changing, x))(t)) || asked == 0 {
			t.Errorf("at %v, a team that was asked %d times gave other bits", shape, asked)
		}
	}
}
