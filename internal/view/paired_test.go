package view_test

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
)

func TestTheSplitChoosesThePairedTest(t *testing.T) {
	table := &dataset.Info{Rows: 100}
	ownTest := &dataset.Info{Rows: 100, TestRows: 50, Data: sweep.Data{OwnTest: true}}
	drawn := &dataset.Info{Data: sweep.Data{Variant: sweep.Variant{Kind: "isotropic"}}}
	validated := sweep.Split{Test: 0.5, Validation: 0.2}
	for _, c := range []struct {
		name   string
		split  sweep.Split
		info   *dataset.Info
		metric string
		want   float64
	}{
		{"random splits", sweep.Split{Test: 0.3}, table, "test_accuracy", 30.0 / 70},
		{"beside validation rows", validated, table, "test_accuracy", 50.0 / 40},
		{"on validation rows", validated, table, "validation_accuracy", 10.0 / 40},
		{"folds", sweep.Split{Test: 0.2, Folds: 5}, table, "test_accuracy", 20.0 / 80},
		{"own test part", validated, ownTest, "test_accuracy", 0},
		{"validation rows beside an own test part", validated, ownTest, "val_loss", 10.0 / 40},
		{"fixed split", sweep.Split{Test: 0.3, Validation: 0.2, Fixed: true}, table, "validation_accuracy", 0},
		{"drawn data", sweep.Split{Test: 0.3}, drawn, "test_mse", 0},
	} {
		if got := view.RowRatio(c.split, c.info, c.metric, view.HeldOut{}); got != c.want {
			t.Errorf("%s: the ratio is %v, want %v", c.name, got, c.want)
		}
	}
}

func TestAFixedTestPartIsNotCorrected(t *testing.T) {
	rows := func(name string, count int) string {
		lines := []string{"x,y,label"}
		for i := range count {
			lines = append(lines, strconv.Itoa(i*i%7)+","+strconv.Itoa(i%5)+","+strconv.Itoa(i%2))
		}
		path := filepath.Join(t.TempDir(), name)
		Check(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
		return strconv.Quote(path)
	}
	l := lab.New(t, "datasets: [{name: d, label: label, path: "+rows("train.csv", 20)+", test_path: "+rows("test.csv", 110)+"}]\n"+
		"seeds: 4\nparams: {method: [pcsinit, pca-nn]}")
	l.SaveAll(func(tr sweep.Trial) *trial.Result {
		result := scored(0.5)
		if tr.Params["method"] == "pcsinit" {
			result = scored(0.6 + 0.01*float64(tr.Seed))
		}
		result.Values["train_rows"] = int64(20)
		result.Values["test_rows"] = int64(110)
		return result
	})
	row := l.Table("comparisons")[0]
	for _, column := range []string{"ci_low", "ci_high", "p", "p_holm"} {
		if !(math.Abs(row.Number("corrected_"+column)-row.Number(column)) < 1e-12) {
			t.Errorf("%s is %v, and corrected %v", column, row.Number(column), row.Number("corrected_"+column))
		}
	}
	if leader := leaderOf(t, l); leader.Ties != 0 {
		t.Errorf("a clear lead is a tie: %+v", leader)
	}
}

func TestAProgramsParameterKeepsTheNameOfANewColumn(t *testing.T) {
	l := lab.New(t, "study: command\ncommand: [run, '{corrected_p}', '{seed}']\nmetric: test_accuracy\nseeds: 2\nparams: {corrected_p: [7, 8]}")
	rows := l.SaveAll(func(sweep.Trial) *trial.Result { return scored(0.5) }).Table("comparisons")
	if got := rows.Show("corrected_p", "pcsweep_corrected_p"); got != "8 1" {
		t.Errorf("got %s", got)
	}
}
