package report_test

import (
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
)

// contested has a leader at x 1, two ties, a clear loser, and a better mean that mostly crashes.
func contested(t *testing.T) *lab.Lab {
	scores := map[string][]float64{
		"1": {0.80, 0.82, 0.84},
		"2": {0.82, 0.79, 0.82},
		"3": {0.83, 0.80, 0.77},
		"4": {0.50, 0.51, 0.52},
		"5": {0.99},
	}
	return program(t, "seeds: 3\nparams: {x: [1, 2, 3, 4, 5]}").SaveAll(func(tr sweep.Trial) *trial.Result {
		if own := scores[tr.Params["x"]]; int(tr.Seed) < len(own) {
			return scored(own[tr.Seed])
		}
		return failed("exit status 1")
	})
}

func partOf(t *testing.T, l *lab.Lab) *repo.Part {
	info := Must(l.Source().Info(t.Context(), 0))(t)
	return Must(l.Repo.Part(t.Context(), l.Run, info))(t)
}

func TestTheFindingAgreesWithStatus(t *testing.T) {
	l := contested(t)
	lead := view.LeaderSoFar(partOf(t, l))
	if lead.Configuration != "x 1" || lead.Ties != 2 || lead.Behind == "" {
		t.Fatalf("status has %+v", lead)
	}
	r := l.Report()
	want := "x 1 ranks first, with a mean accuracy of 0.82: it leads x 2 by 0.01, but the 3 seeds cannot tell them apart. " +
		"Its 95% interval is 0.77 to 0.87, and the corrected interval of its lead is -0.0557 to 0.0757. It is also tied with x 3. " + lead.Behind
	if got := r.Finding(r.Sections()[0]); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	l.Says("2 trials failed. A mean leaves out the seeds that diverged or failed, so a configuration with any ranks behind")
}

func TestTheFindingOfASelection(t *testing.T) {
	l := contested(t)
	configs := l.Report().Sections()[0].Configs
	for want, ids := range map[string][]string{
		"No selected configuration has a score.": nil,
		"x 3 ranks first of those selected, with a mean accuracy of 0.8: it leads x 4 by 0.29, and the 3 seeds can tell": {configs[2].ID, configs[3].ID},
	} {
		r := l.Select(ids...)
		if got := r.Finding(r.Sections()[0]); !strings.HasPrefix(got, want) {
			t.Errorf("got %s", got)
		}
	}
}

func TestOneSeedClaimsNoLead(t *testing.T) {
	l := program(t, "seeds: 1\nparams: {x: [1, 2]}")
	l.SaveAll(func(tr sweep.Trial) *trial.Result { return scored(tr.Params.Float("x") / 4) })
	l.Says("x 2 ranks first, with a mean accuracy of 0.5: it leads x 1 by 0.25, but one seed cannot tell them apart.")
}

func TestThePlaceholderDataSetIsNeverPrinted(t *testing.T) {
	l := program(t, "seeds: 2\nparams: {x: [1, 2]}").SaveAll(func(tr sweep.Trial) *trial.Result {
		if tr.Params["x"] == "2" {
			return failed("exit status 1")
		}
		result := scored(0.5)
		result.Note = "the program wrote no model"
		return result
	})
	l.Says("the program wrote no model", "exit status 1")
	if text := l.Text(); strings.Contains(text, sweep.NoData) {
		t.Error(text)
	}
}

func TestALongNameStaysOutOfTheFirstSentence(t *testing.T) {
	long := strings.Repeat("x", 70)
	l := program(t, "seeds: 2\nparams: {model: [a, "+long+"]}").SaveAll(func(tr sweep.Trial) *trial.Result {
		if tr.Params["model"] == "a" {
			return scored(0.5 + float64(tr.Seed)/4)
		}
		return scored(0.5)
	})
	l.Says("it leads the next best by 0.125, but the 2 seeds cannot tell them apart.", "It is tied with model "+long+".")
}
