package protocol

import (
	"encoding/json"
	"math"
	"regexp"
	"testing"

	"pgregory.net/rapid"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestIDsAreASCIIAndDistinct(t *testing.T) {
	name := rapid.StringMatching(`[a-c é实œ]{1,4}`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := name.Draw(t, "a"), name.Draw(t, "b")
		plain := regexp.MustCompile(`^[ -~]+$`)
		if id := ASCII(a); !plain.MatchString(id) || (id == a) != plain.MatchString(a) || (id == ASCII(b)) != (a == b) {
			t.Fatalf("%q gave %q, and %q gave %q", a, id, b, ASCII(b))
		}
	})
}

func TestAMeanOfAnyScoresCanBeSent(t *testing.T) {
	score := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.MaxFloat64, -math.MaxFloat64, 1.7e308}))
	rapid.Check(t, func(t *rapid.T) {
		var p Progress
		var want, scale float64
		scores := rapid.SliceOfN(score, 1, 20).Draw(t, "scores")
		for _, s := range scores {
			p.AddScore("m", Score{Mean: s, Trials: 1})
			want += s / 2 / float64(len(scores))
			scale = max(scale, math.Abs(s), 1e-290)
		}
		Must(json.Marshal(p))(t)
		if got := p.Scores["m"].Mean / 2; math.Abs(got-want) > 1e-12*scale {
			t.Fatalf("half the mean is %g, want %g", got, want)
		}
	})
}

func TestFailuresAreAlikeWhateverTheirValues(t *testing.T) {
	const cause = "exit status 1" + LogEnds + "epoch 3" + LineBreak + "ValueError: invalid literal: 'x1' at 0.5"
	for other, alike := range map[string]bool{
		"exit status 1" + LogEnds + "ValueError: invalid literal: 'x200' at 1e-05": true,
		"exit status 1" + LogEnds + "epoch 3" + LineBreak + "KeyError: 'x1'":       false,
		"exit status 1" + LogEnds + "ValueError: invalid literal: 'x' at 0x7f8a9e": true,
		"exit status 1" + LogEnds + "ValueError: invalid literal: 'x' at /tmp/qzw": true,
		"the program ran past its timeout of 1s":                                   false,
	} {
		f := Failures{Count: 1, Cause: cause}
		if f.Add(Failures{Count: 1, Cause: other}); f.AllAlike() != alike {
			t.Errorf("%q gave %+v", other, f)
		}
	}
}
