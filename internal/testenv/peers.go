package testenv

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
)

// AskScikitLearn gives a script a question as JSON on its standard input, and
// decodes what it prints. It skips the test if no interpreter has scikit-learn.
func AskScikitLearn(t testing.TB, script string, question, answer any) {
	t.Helper()
	ask(t, PythonFrom(t, "PCSWEEP_LIBRARIES_PYTHON", "sklearn"), script, question, answer)
}

// AskPyTorch does the same for a script that needs PyTorch.
func AskPyTorch(t testing.TB, script string, question, answer any) {
	t.Helper()
	ask(t, PythonFrom(t, "PCSWEEP_TORCH_PYTHON", "torch"), script, question, answer)
}

func ask(t testing.TB, python, script string, question, answer any) {
	t.Helper()
	command := exec.CommandContext(t.Context(), python, script)
	command.Stdin = bytes.NewReader(Must(json.Marshal(question))(t))
	command.Stderr = os.Stderr
	Check(t, json.Unmarshal(Must(command.Output())(t), answer))
}
