package protocol

import (
	"regexp"
	"slices"
	"strings"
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
		f := Failure("a", cause)
		if f.Add(Failure("b", other)); f.AllAlike() != alike {
			t.Errorf("%q gave %+v", other, f)
		}
	}
}

func TestFailuresAreGroupedByTheirCause(t *testing.T) {
	var f Failures
	for _, id := range []string{"d", "b", "a", "c"} {
		f.Add(Failure(id, "no file /tmp/"+id))
	}
	before := f
	f.Add(Failure("e", "no file /tmp/e"))
	for _, cause := range []string{"one", "two", "three", "four", "five", "six"} {
		f.Add(Failure("f", cause))
	}
	lines := f.Lines()
	if len(lines) != 6 || lines[0] != "Trials a, b, c and 2 more failed: no file /tmp/a" ||
		lines[1] != "Trial f failed: one" || lines[5] != "2 more failed of other causes." || before.Groups[0].Count != 4 {
		t.Errorf("got %q, and the earlier copy has %+v", lines, before)
	}
}

func TestALongNoteKeepsWholeWordsAndItsLastLine(t *testing.T) {
	words := func(most int) *rapid.Generator[[]string] {
		return rapid.SliceOfN(rapid.SampledFrom([]string{"<Traceback>", "<é实>", "<" + strings.Repeat("long", 20) + ">"}), 1, most)
	}
	whole := regexp.MustCompile(`^((<[^<> ]+>|…|\|)( |$))+$`)
	rapid.Check(t, func(t *rapid.T) {
		var log []string
		for _, line := range rapid.SliceOfN(words(4), 1, 12).Draw(t, "log") {
			log = append(log, strings.Join(line, " "))
		}
		note := strings.Join(words(60).Draw(t, "text"), " ") + LogEnds + strings.Join(log, LineBreak)
		short := AddNotes(nil, note)[0]
		text, kept := splitLog(short)
		if !whole.MatchString(text) || !slices.Equal(kept, log[len(log)-len(kept):]) || len(kept) == 0 {
			t.Fatalf("got %q", short)
		}
		if len([]rune(short)) > 2*longestNote+len(LogEnds) || AddNotes(nil, short)[0] != short {
			t.Fatalf("%q is still too long", short)
		}
	})
}

func TestALogCannotLeaveItsCodeBlock(t *testing.T) {
	log := strings.Join([]string{"```", "````\n# [a](b)", "<img src=x>"}, LineBreak)
	const want = "- a \\*b\\*; its log ends:\n\n`````\n```\n```` # [a](b)\n<img src=x>\n`````\n\n- next\n"
	if got := Bullets([]string{"a *b*" + LogEnds + log, "next"}); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestAnAddressCannotLeaveItsLink(t *testing.T) {
	in := SweepInput{Dashboard: "http://a/>) \n[b]", About: []string{"seeds: 1"}}
	if got := in.Details(); got != "[Open in the dashboard](<http://a/%3E)%20[b]>)\n\n- seeds: 1\n" {
		t.Errorf("got %q", got)
	}
}
