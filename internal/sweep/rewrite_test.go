package sweep_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestARewrittenFileIsTheSameSweep(t *testing.T) {
	sources := []string{`
study: command
command: [sh, -c, 'echo "a: #b" \ {x}', {seed}, "{args}", --flag=1, é]
env: {A: 010, B: "yes", C: a b}
metrics: {stdout: 'loss[=: ]+(?P<loss>\S+)'}
metric: loss
inputs:
params:
  x: &same [1.0, 1e-3, -2]
  y: *same
  text: ["1", "null", no]
  maybe: [~, null, 3]
  layers: {values: [[64, 64], []]}
`, `{"datasets": ["heart"], "params": {"learning_rate": 1e-05}}`}
	for _, path := range Must(filepath.Glob(Path("examples", "*.yaml")))(t) {
		sources = append(sources, string(Must(os.ReadFile(path))(t)))
	}
	parse := func(source string) *sweep.Spec {
		return Must(sweep.Parse("sweep.yaml", []byte(source), registry.Vocabulary()))(t)
	}
	for _, source := range sources {
		spec := parse(source)
		changes := sweep.Rewriting{Datasets: map[string]string{}}
		for _, name := range spec.DatasetNames() {
			changes.Datasets[name] = ""
		}
		rewritten := Must(sweep.Rewrite(source, registry.Vocabulary(), changes))(t)
		if string(Must(json.Marshal(parse(rewritten)))(t)) != string(Must(json.Marshal(spec))(t)) {
			t.Errorf("%s\nbecame\n%s", source, rewritten)
		}
	}
}
