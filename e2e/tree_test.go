//go:build !noserver

package e2e

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestTrialsThatStartAlikeShareTheirTraining(t *testing.T) {
	t.Parallel()
	const file = toy + "seeds: 2\nparams: {method: [pcsinit, pca-nn], freeze: [2, 5], epochs: [8, 12]}"
	type saving struct {
		SharedEpochs int `json:"shared_epochs"`
	}
	u := newUser(t)
	u.write("s.yaml", file)
	// Of each seed's 60 epochs, the tree has 12 frozen ones, 10 after a freeze of 2, and 7 after one of 5.
	const saved = 2 * (60 - 12 - 10 - 7)
	if said := u.ok("plan", "s.yaml", "--slots", "1").out.String(); !strings.Contains(said, fmt.Sprintf("saves %d of their 120 epochs", saved)) {
		t.Errorf("plan said %s", said)
	}
	if got := decode[saving](u.ok("run", "s.yaml", "--slots", "1", "--json")); got.SharedEpochs != saved {
		t.Errorf("the run saved %d epochs", got.SharedEpochs)
	}

	alone := newUser(t)
	alone.write("s.yaml", file)
	for _, epochs := range []string{"epochs=8", "epochs=12"} {
		for _, set := range []string{"freeze=2", "freeze=5"} {
			alone.runs(2, 0, "s.yaml", "--set", epochs, "--set", set, "--set", "method=pcsinit")
		}
		alone.runs(2, 0, "s.yaml", "--set", epochs, "--set", "method=pca-nn")
	}
	alone.runs(0, 12, "s.yaml")
	if !reflect.DeepEqual(u.bits(), alone.bits()) {
		t.Error("the results differ from those of trials on their own")
	}
}
