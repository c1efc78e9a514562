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

func TestAHintIsNeverAnotherWord(t *testing.T) {
	for wrong, name := range map[string]string{"patience": "variance", "min": "max", "depth": "width", "sgd": "sub", "test": "best_k", "x": "y"} {
		if got := Hint(wrong, []string{name}); got != "(choose from "+name+")" {
			t.Errorf("%s gave %s", wrong, got)
		}
	}
	for wrong, name := range map[string]string{"varience": "variance", "lerning-rate": "learning_rate", "epoch": "epochs", "Seeds": "seeds", "batch": "batch_size"} {
		if got := Hint(wrong, []string{"other", name}); got != `(did you mean "`+name+`"?)` {
			t.Errorf("%s gave %s", wrong, got)
		}
	}
}
