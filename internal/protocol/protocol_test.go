package protocol

import (
	"regexp"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/pcsweep/pcsweep/internal/testenv"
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
