package shipping

import (
	"fmt"
	"os"
	"os/exec"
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
	return spec, Find(t.Context(), spec, p.write(t, "s.yaml", text))
}

func TestWhatIsShipped(t *testing.T) {
	p := newProject(t)
	Check(t, os.Symlink("..", filepath.Join(string(p), "lib", "loop")))
	for text, want := range map[string]string{
		"command: [p]\ninputs: [.]":                                         "[a.cfg b.cfg lib/m.py]",
		"command: [p]\ninputs: '*.cfg'":                                     "[a.cfg b.cfg]",
		"command: [p, lib, --config=./a.cfg]":                               "[a.cfg]",
		"command: [p]\ninputs: ['**/*.cfg', '**/m.*']":                      "[a.cfg b.cfg lib/m.py]",
		"command: [p, a.cfg, b.cfg]\ninputs: ['*.cfg']\noutputs: [b.cfg]":   "[a.cfg a.cfg]",
		"command: [python3, trian.py]":                                      "there is no trian.py",
		"command: [p]\ninputs: [absent]":                                    "no such file",
		"command: [p]\ninputs: [../outside.py]":                             "in or below",
		"command: [p, ../outside.py]":                                       "in or below",
		"command: [.venv/bin/python, lib/m.py]":                             "virtual environment",
		fmt.Sprintf("command: [%q, %q]", p+"/.venv/bin/python", p+"/a.cfg"): "[a.cfg]",
	} {
		spec, err := p.find(t, text)
		var paths []string
		for _, file := range append(spec.Command.Files, spec.NamedBy(nil, 0)...) {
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

func TestImportedModulesAreShipped(t *testing.T) {
	p := newProject(t)
	for name, content := range map[string]string{
		"src/train.py": "import os, model as m\nimport hydra\n@hydra.main(config_path='../conf')\ndef f(): from nets.deep import x",
		"src/model.py": "import datasets", "src/unused.py": "", "src/nets/deep.py": "import shared", "src/nets/weights.bin": "",
		"shared.py": "", "datasets/a/1.png": "", "conf/a/b.yaml": "net: {_target_: built.Net}", "src/built.py": "", "sweeps/x": "",
	} {
		p.write(t, name, content)
	}
	sweeps := project(filepath.Join(string(p), "sweeps"))
	for text, want := range map[string]string{
		"root: ..\ncommand: [p, src/train.py, '{args}']":                 "[conf/a/b.yaml shared.py src/built.py src/model.py src/nets/deep.py] [datasets hydra os]",
		"root: ..\nfunction: model:f\nenv: {PYTHONPATH: src}\npython: p": "[src/model.py] [datasets]",
		"root: ..\ncommand: [p, src/train.py]":                           "[] [hydra os]",
		"root: absent\ncommand: [p]":                                     "is no folder",
	} {
		spec, err := sweeps.find(t, text)
		var paths []string
		for _, file := range spec.Command.Files {
			paths = append(paths, file.Path)
		}
		if got := fmt.Sprint(paths, spec.Command.Imports, err); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

func TestAnEditableInstallIsPartOfTheID(t *testing.T) {
	p := newProject(t)
	venv := filepath.Join(t.TempDir(), "venv")
	Check(t, exec.CommandContext(t.Context(), Python(t, "venv"), "-m", "venv", "--without-pip", venv).Run())
	site := project(Must(filepath.Glob(filepath.Join(venv, "lib", "*", "site-packages")))(t)[0])
	elsewhere := project(t.TempDir())
	site.write(t, "__editable__.mine.pth", string(elsewhere)) // which is what pip install -e leaves
	site.write(t, "installed.py", "")
	elsewhere.write(t, "mine/__init__.py", "import further")
	elsewhere.write(t, "further.py", "")
	p.write(t, "train.py", "import json, math, mine, installed")
	id := func() string {
		spec := Must(p.find(t, fmt.Sprintf("goal: min\ncommand: [%q, train.py]", filepath.Join(venv, "bin", "python"))))(t)
		if len(spec.Notes) != 2 || !strings.HasPrefix(spec.Notes[0], filepath.Join(string(elsewhere), "mine")) {
			t.Errorf("the notes are %q", spec.Notes)
		}
		return spec.TrialsOf(sweep.Data{}, sweep.Config{})[0].ID
	}
	before := id()
	site.write(t, "installed.py", "edited = True")
	if id() != before {
		t.Error("an installed library changes the id")
	}
	elsewhere.write(t, "further.py", "edited = True")
	if id() == before {
		t.Error("an edit leaves the id as it was")
	}
}

func TestWhatTheSourceSaysOfOptions(t *testing.T) {
	p := newProject(t)
	p.write(t, "t.py", `parser.add_argument("--on", action=BooleanOptionalAction)`)
	spec := Must(p.find(t, "goal: min\ncommand: [p, t.py, '{args}']\nparams: {on: false}"))(t)
	if got := fmt.Sprint(spec.Arguments(sweep.Config{"on": "false"}, 0, ""), spec.Notes); got != "[p t.py --no-on] []" {
		t.Errorf("got %s", got)
	}
	spec = Must(p.find(t, "goal: min\ncommand: [p, t.py]\nparams: {on: [true, false]}"))(t)
	if !strings.Contains(fmt.Sprint(spec.Notes), "no argument passes on") {
		t.Errorf("the notes are %q", spec.Notes)
	}
}
