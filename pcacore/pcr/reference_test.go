//go:build !race

package pcr

import (
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func near(t Fataler, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatal(what, "is", got, "and not within", tolerance, "of", want)
	}
}

func meanAndError(x []float64) (mean, standardError float64) {
	mean, deviation := stat.MeanStdDev(x, nil)
	return mean, stat.StdErr(deviation, float64(len(x)))
}

func TestIsotropicLimitMatchesReference(t *testing.T) {
	var reference struct {
		Rows []struct {
			N, M, Components       int
			Bias2, Variance, Noise float64
		} `json:"isotropic_limit"`
	}
	Reference(t, "pcr.json", &reference)
	near(t, "the count of rows", float64(len(reference.Rows)), 18, 0)
	for _, want := range reference.Rows {
		got, _ := Must(Isotropic{want.M, 1, 1}.Model())(t).Limit(Sizes{Train: want.N}, want.Components)
		near(t, "bias²", got.Bias2, want.Bias2, 1e-6*want.Bias2)
		near(t, "variance", got.Variance, want.Variance, 1e-6*want.Variance)
		near(t, "noise", got.Noise, want.Noise, 0)
	}
}

func TestLatentRiskMatchesReference(t *testing.T) {
	Slow(t)
	var reference struct {
		Rows []struct {
			N, M, D, Components, Pretrain, Draws int
			Alpha, Risk                          float64
			Error                                float64 `json:"standard_error"`
		} `json:"latent_simulated"`
	}
	Reference(t, "pcr.json", &reference)
	near(t, "the count of rows", float64(len(reference.Rows)), 22, 0)
	var draws []*Draw
	for i, want := range reference.Rows {
		model := Must(Latent{Features: want.M, Dim: want.D, Alpha: want.Alpha, SNR: 1}.Model())(t)
		sizes := Sizes{Train: want.N, Test: 1, Pretrain: want.Pretrain * want.N}
		if before := reference.Rows[max(i-1, 0)]; i == 0 || before.M != want.M || before.Alpha != want.Alpha || before.Pretrain != want.Pretrain {
			draws = nil
			for seed := range want.Draws {
				draws = append(draws, Must(model.Draw(sizes, uint64(seed)))(t))
			}
		}
		var risks []float64
		for _, d := range draws {
			risks = append(risks, Must(d.Fit(want.Components))(t).Risk.Total())
		}
		mean, spread := meanAndError(risks)
		near(t, "the risk of row "+strconv.Itoa(i), mean, want.Risk, 4*math.Hypot(spread, want.Error))
		if want.Pretrain == 0 {
			limit, _ := model.Limit(sizes, want.Components)
			near(t, "the limit of row "+strconv.Itoa(i), limit.Total(), want.Risk, 0.04*want.Risk)
		}
	}
}

func tableOf(x *mat.Dense, y []float64) Table {
	return Table{y, func(row int, columns []int, dst []float64) {
		for j, column := range columns {
			dst[j] = x.At(row, column)
		}
	}}
}

func TestGasoline(t *testing.T) {
	file := Must(os.Open(filepath.Join(DataDir(t), "..", "other", "gasoline.csv")))(t)
	defer file.Close()
	reader := csv.NewReader(file)
	reader.FieldsPerRecord = -1 // rows start with a name that the header lacks
	records := Must(reader.ReadAll())(t)[1:]
	n, m := len(records), len(records[0])-2
	x, y := mat.NewDense(n, m, nil), make([]float64, n)
	for i, record := range records {
		y[i] = Must(strconv.ParseFloat(record[1], 64))(t)
		for j, cell := range record[2:] {
			x.Set(i, j, Must(strconv.ParseFloat(cell, 64))(t))
		}
	}
	const splits = 50
	var one, five float64
	rng := rand.New(rand.NewPCG(1, 2))
	for range splits {
		rows := rng.Perm(n)
		r := Must(FitTable(t.Context(), tableOf(x, y), Split{rows[:n*7/10], rows[n*7/10:], DrawColumns(m, m, 0)}))(t)
		one += r.Predict(1).TestMSE / splits
		five += r.Predict(5).TestMSE / splits
	}
	t.Log(one, five)
	near(t, "the error of one component", one, 2.25, 0.3)
	near(t, "the error of five components", five, 0.053, 0.012)
}
