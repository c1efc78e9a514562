package phrase

import "testing"

func TestAHintCountsLettersInAnyScript(t *testing.T) {
	for wrong, want := range map[string]string{
		"hihg":  `(did you mean "high"?)`,
		"ｈｉｇｈ":  "(choose from low, high)",
		"высок": "(choose from low, high)",
	} {
		if got := Hint(wrong, []string{"low", "high"}); got != want {
			t.Errorf("%s gave %s", wrong, got)
		}
	}
}
