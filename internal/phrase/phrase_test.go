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
	for wrong, name := range map[string]string{
		"patience": "variance", "min": "max", "depth": "width", "sgd": "sub", "test": "best_k", "x": "y",
		"gpu": "cpu", "stop": "step", "lr": "r", "sync": "async", "sweep1": "sweep2", "test.csv": "best.csv",
	} {
		if got := Hint(wrong, []string{name}); got != "(choose from "+name+")" {
			t.Errorf("%s gave %s", wrong, got)
		}
	}
	for wrong, name := range map[string]string{
		"varience": "variance", "lerning-rate": "learning_rate", "epoch": "epochs", "Seeds": "seeds", "batch": "batch_size",
		"gpu": "cuda", "lr": "learning_rate", "val": "validation", "wine.yaml": "wine",
	} {
		if got := Hint(wrong, []string{"other", name}); got != `(did you mean "`+name+`"?)` {
			t.Errorf("%s gave %s", wrong, got)
		}
	}
}

func TestAHintOffersAllTheNearestNames(t *testing.T) {
	valid := []string{"test_auc", "test_accuracy", "train_accuracy", "test_loss", "test_f1"}
	for wrong, want := range map[string]string{
		"accuracy": `(did you mean "test_accuracy" or "train_accuracy"?)`,
		"test_acc": `(did you mean "test_accuracy"?)`,
		"test":     "(choose from test_auc, test_accuracy, train_accuracy, test_loss, test_f1)",
	} {
		if got := Hint(wrong, valid); got != want {
			t.Errorf("%s gave %s", wrong, got)
		}
	}
}
