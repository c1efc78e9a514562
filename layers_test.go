package main

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/testenv"
)

const module = "github.com/pcsweep/pcsweep/"

var (
	temporal = []string{"go.temporal.io", "github.com/temporalio"}
	storage  = []string{"artifacts", "internal/repo", "internal/dataset", "github.com/apache/arrow", "github.com/minio", "net", "os/exec"}
)

// forbidden lists what the packages under each folder must not import, even
// indirectly. A folder that ends in $ stands for that one package.
var forbidden = map[string][]string{
	"worker":             {"starter"},
	"workflows":          {"pcacore", "artifacts", "internal/study", "gonum.org"},
	"activities":         {"workflows"},
	"pcacore":            slices.Concat(temporal, storage),
	"internal/cluster":   {"artifacts", "internal/repo", "pcacore"},
	"artifacts":          temporal,
	"internal/sweep":     slices.Concat(temporal, storage),
	"internal/study":     temporal,
	"internal/study$":    slices.Concat(storage, []string{"pcacore"}),
	"internal/dataset":   temporal,
	"internal/view":      temporal,
	"internal/dashboard": temporal,
	"internal/repo":      temporal,
	"internal/executor":  temporal,
	"internal/scheduler": slices.Concat(temporal, storage),
}

func under(path, folder string) bool {
	path = strings.TrimPrefix(path, module)
	return path == strings.TrimSuffix(folder, "$") || strings.HasPrefix(path, folder+"/")
}

// golangci-lint sees only direct imports.
func TestLayers(t *testing.T) {
	list := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	forbidden, checked := maps.Clone(forbidden), 0
	for _, runner := range testenv.Must(filepath.Glob("internal/study/*/runner"))(t) { // beside each is a study's declaration
		study := filepath.ToSlash(filepath.Dir(runner))
		forbidden[study+"$"] = forbidden["internal/study$"]
		for _, general := range []string{"internal/view", "internal/sweep", "internal/scheduler"} {
			forbidden[general] = append(slices.Clone(forbidden[general]), study)
		}
	}
	for line := range strings.Lines(string(testenv.Must(list.Output())(t))) {
		paths := strings.Fields(line)
		for folder, banned := range forbidden {
			if !under(paths[0], folder) || strings.Contains(paths[0]+"/", "/gen/") { // a generator is never linked
				continue
			}
			checked++
			for _, dependency := range paths[1:] {
				if slices.ContainsFunc(banned, func(b string) bool { return under(dependency, b) }) {
					t.Errorf("%s depends on %s", paths[0], dependency)
				}
			}
		}
	}
	if checked < len(forbidden) {
		t.Errorf("only %d packages were checked", checked)
	}
}
