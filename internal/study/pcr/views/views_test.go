package views_test

import (
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/testenv/lab"
)

const smallPCR = "study: pcr\nseeds: 3\n"

func TestPCRComparesOnlyWithinAProblem(t *testing.T) {
	l := lab.New(t, smallPCR+"datasets: [isotropic]\nparams: {train_rows: 40, gamma: [0.5, 1, 2], components: [2, 30]}")
	l.Says("No trial has finished")
	l.TrainAll().Says("isotropic: Of the 3 settings of gamma, the first in rank is ", "Each setting of gamma is a problem of its own", "The risk of direct is highest at gamma 1,", "differs from its limit",
		"components 30 is more than the rank", "direct goes above the plot", "Ranks count only the configurations with the same gamma")
	if page := l.Page(); strings.Count(page, "ranks first") != 3 || strings.Contains(page, "Inf") {
		t.Error("the report does not name one winner for each gamma, or shows an infinity")
	}
	lab.New(t, smallPCR+"datasets: [isotropic]\nparams: {train_rows: 40, gamma: 1, components: 2}").TrainAll().Says("ranks first, with a mean risk of")
}

// partsBy names the figures of bias² and variance against some parameters.
func partsBy(params ...string) (names string) {
	for _, param := range params {
		names += " bias2-by-" + param + " variance-term-by-" + param
	}
	return names
}

func TestPCRFigures(t *testing.T) {
	const parts = " bias2-by-gamma risk-by-gamma variance-term-by-gamma"
	for params, want := range map[string]string{
		"gamma: 1, method: direct":          "",
		"gamma: 1, components: [1, 9]":      " risk-by-components parameter-shares parallel-coordinates heat-map" + partsBy("method", "components"),
		"gamma: [1, 3], variance: [0.5, 1]": parts + " risk-by-components risk-by-components-below-peak" + partsBy("method", "variance"),
		"gamma: [1, 3], pretrain: [0, 2]":   parts + " pretraining-heat-map pretraining-slices risk-by-pretrain" + partsBy("method", "pretrain"),
		"snr: [1, 9], method: [direct, zero], orthogonal: [true, false]": " bias2-by-snr-1 risk-by-snr-1 variance-term-by-snr-1" +
			" bias2-by-snr-2 risk-by-snr-2 variance-term-by-snr-2" + partsBy("method"),
	} {
		l := lab.New(t, smallPCR+"datasets: [latent]\nparams: {train_rows: 20, latent_dim: 3, "+params+"}").TrainAll()
		l.Says("latent: ")
		l.HasFigures("latent", "spectrum"+want)
	}
}
