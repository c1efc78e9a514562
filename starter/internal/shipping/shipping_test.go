package shipping

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/study/command"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

type project string

func newProject(t *testing.T) project {
	p := project(filepath.Join(t.TempDir(), "project"))
	for _, name := range []string{"../outside.py", "a.cfg", "b.cfg", "lib/m.py", "lib/__pycache__/m.pyc", ".pcsweep/log", ".venv/pyvenv.cfg", ".venv/bin/python"} {
		p.write(t, name, name)
	}
	return p
}

func (p project) write(t *testing.T, name, content string) string {
	path := filepath.Join(string(p), name)
	Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (p project) find(t *testing.T, text string) (*sweep.Spec, error) {
	text = "study: command\nmetric: loss\n" + text
	spec := Must(sweep.Parse("s.yaml", []byte(text), sweep.Vocabulary{Studies: []sweep.Study{command.Study.Study}}))(t)
	return spec, Find(spec, p.write(t, "s.yaml", text))
}

func TestWhatIsShipped(t *testing.T) {
	p := newProject(t)
	Check(t, os.Symlink("..", filepath.Join(string(p), "lib", "loop")))
	for text, want := range map[string]string{
		"command: [p]\ninputs: [.]":                                         "[a.cfg b.cfg lib/m.py]",
		"command: [p]\ninputs: '*.cfg'":                                     "[a.cfg b.cfg]",
		"command: [p, lib, --config=./a.cfg]":                               "[a.cfg]",
		"command: [p]\ninputs: [absent]":                                    "no such file",
		"command: [p]\ninputs: [../outside.py]":                             "in or below",
		"command: [p, ../outside.py]":                                       "in or below",
		"command: [.venv/bin/python, lib/m.py]":                             "virtual environment",
		fmt.Sprintf("command: [%q, %q]", p+"/.venv/bin/python", p+"/a.cfg"): "[a.cfg]",
	} {
		spec, err := p.find(t, text)
		var paths []string
		for _, file := range append(spec.Command.Files, spec.Command.NamedBy(nil, 0)...) {
			paths = append(paths, file.Path)
		}
		if got := fmt.Sprint(paths, err); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

func TestAnEditChangesOnlyTheTrialsThatNameTheFile(t *testing.T) {
	p := newProject(t)
	ids := func() (ids []string) {
		spec := Must(p.find(t, "command: [p, '{config}.cfg']\nparams: {config: [a, b]}"))(t)
		for c := range spec.Configs() {
			trial := spec.TrialsOf(sweep.Data{}, c)[0]
			ids = append(ids, trial.ID, spec.Lineage(trial, sweep.LengthParam))
		}
		return ids
	}
	before := ids()
	p.write(t, "b.cfg", "edited")
	for i, id := range ids() {
		if (id == before[i]) != (i < 2) {
			t.Errorf("id %d was %s, and is %s", i, before[i], id)
		}
	}
}
