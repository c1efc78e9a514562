package python

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/internal/process"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// lab is an environment with some libraries of its own, and a project with the script train.py.
type lab struct {
	t      *testing.T
	python string
	site   string
	files  map[string]string
	notes  []string
}

// newLab installs the files whose names start with "site/", and ships the others.
func newLab(t *testing.T, files map[string]string) *lab {
	venv := t.TempDir()
	Check(t, exec.CommandContext(t.Context(), Python(t, "numpy"), "-m", "venv", "--without-pip", "--system-site-packages", venv).Run())
	l := &lab{t: t, python: filepath.Join(venv, "bin", "python"), files: map[string]string{}}
	l.site = Must(filepath.Glob(filepath.Join(venv, "lib", "*", "site-packages")))(t)[0]
	for name, content := range files {
		if installed, is := strings.CutPrefix(name, "site/"); is {
			Check(t, os.WriteFile(filepath.Join(l.site, installed), []byte(content), 0o600))
		} else {
			l.files[name] = content
		}
	}
	t.Cleanup(func() {
		parents.mu.Lock()
		defer parents.mu.Unlock()
		for family, p := range parents.byFamily {
			if strings.HasPrefix(family, l.site) && p.socket != nil {
				_ = p.socket.Close()
				<-p.alive.Done()
			}
		}
	})
	return l
}

type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func (l *lab) trial(args ...string) Trial {
	folder := Must(os.MkdirTemp(filepath.Dir(l.site), "trial"))(l.t)
	Check(l.t, os.Mkdir(filepath.Join(folder, "work"), 0o700))
	for name, content := range l.files {
		Check(l.t, os.WriteFile(filepath.Join(folder, "work", name), []byte(content), 0o600))
	}
	return Trial{
		Family: l.site, Args: append([]string{l.python}, args...), Folder: folder, Output: &output{},
		Env: func(folder string) []string {
			return []string{"PATH=" + os.Getenv("PATH"), "OMP_NUM_THREADS=1", "PYTHONUNBUFFERED=1", "HOME=" + folder, "PYTHONPATH=."}
		},
		Explain: func(note string) { l.notes = append(l.notes, note) },
	}
}

// outcome is all that a trial has printed, how it has ended, and what it has written to out.txt.
func outcome(t Trial, group *process.Group) string {
	<-group.Done
	written, _ := os.ReadFile(filepath.Join(t.Folder, "work", "out.txt"))
	return strings.ReplaceAll(fmt.Sprintf("%s%v%s", t.Output, group.Err, written), t.Folder, "FOLDER")
}

func (l *lab) cold(args ...string) string {
	t := l.trial(args...)
	cmd := exec.CommandContext(l.t.Context(), t.Args[0], t.Args[1:]...)
	cmd.Dir = filepath.Join(t.Folder, "work")
	cmd.Env = t.Env(t.Folder)
	return outcome(t, Must(process.Start(cmd, t.Output, t.Folder))(l.t))
}

// warm falls back as a worker does.
func (l *lab) warm(args ...string) string {
	t := l.trial(args...)
	group, err := Fork(l.t.Context(), t)
	if err == nil {
		if got := outcome(t, group); !errors.Is(group.Err, ErrRunCold) {
			return got
		}
		err = group.Err
	}
	if !errors.Is(err, ErrRunCold) {
		l.t.Fatal(err)
	}
	l.notes = append(l.notes, err.Error())
	return l.cold(args...)
}

func TestAWarmRunEqualsAColdOne(t *testing.T) {
	const readsMode = "import os; mode = os.environ.get('MODE')"
	const patches = "import math; math.pi = 3"
	for name, c := range map[string]struct{ script, library, other, why string }{
		"its own surroundings": {
			script: "import lib, os, sys, signal, tempfile\nprint(sys.argv, sys.path, __file__, __name__, os.getcwd(), lib.here, lib.setting, os.environ['SET'], " +
				"os.environ['HOME'], signal.getsignal(signal.SIGCHLD), os.getsid(0) == os.getpid(), sys.stdin.read())",
			library: "import os, pathlib; here = pathlib.Path.cwd(); setting = open('other.py').read(); os.environ['SET'] = os.getcwd()", other: "x = 1",
		},
		"state of the user's module and of a library": {
			script: "import lib, other; lib.n += 1; other.n += 1; print(lib.n, other.n)", library: "n = 0", other: "import sys; n = int(sys.argv[1])",
		},
		"work left for the exit": {
			script: "import atexit, gzip, threading, time\nf = open('out.txt', 'w'); f.write('unflushed')\natexit.register(print, 'exit')\n" +
				"class A:\n def __del__(self): print('del', time.__name__)\na = A()\nthreading.Timer(0.05, print, ['thread']).start()",
		},
		"a traceback":                      {script: "import lib\ndef f(): 1 / 0\nf()"},
		"an exit":                          {script: "import sys; sys.exit({'0': 0, '1': 'bad', '2': 7}[sys.argv[1]])"},
		"a signal":                         {script: "import os; os.kill(os.getpid(), 9)"},
		"processes":                        {script: "import multiprocessing as m\ndef f(x): return -x\nif __name__ == '__main__':\n for how in 'fork', 'spawn':\n  with m.get_context(how).Pool(1) as p: print(p.map(f, [1]))"},
		"seeded states":                    {script: "import lib, numpy; print(numpy.random.rand(), lib.g.random(), lib.r.random())", library: "import numpy, random; numpy.random.seed(1); g = numpy.random.default_rng(2); r = random.Random(3)"},
		"a variable set after the imports": {script: "import lib, os, sys; os.environ['MODE'] = sys.argv[1]; import lib; print(lib.mode)", library: readsMode},
		"a variable set before an import": {
			script: "import os, sys; os.environ['MODE'] = sys.argv[1]; import lib; print(lib.mode)", library: readsMode, why: "sets MODE before importing it",
		},
		"a variable that only later trials set": {
			script: "import os, sys\nif sys.argv[1] == '2': os.environ['MODE'] = 'on'\nimport lib; print(lib.mode)", library: readsMode, why: "sets MODE before it imports lib",
		},
		"an import in a branch": {script: "import math, sys\nif sys.argv[1] == '0': import lib\nprint(math.pi)", library: patches, why: "only under a condition"},
		"an import in a function": {
			script: "import math, sys\ndef f():\n import lib\nif sys.argv[1] == '0': f()\nprint(math.pi)", library: patches, why: "only some trials import lib",
		},
		"a warning filter before an import": {script: "import warnings; warnings.simplefilter('error'); import lib; warnings.warn('a')", library: "import warnings; warnings.filterwarnings('ignore', 'a')"},
		"a warning filter after an import":  {script: "import warnings, lib; warnings.simplefilter('error'); import lib; warnings.warn('a')", library: "import warnings; warnings.filterwarnings('ignore', 'a')"},
		"a default type before an import": {
			script: "import torch; torch.kind = 'torch.float64'; import lib; print(lib.kind)", library: "from torch import kind", why: "default type",
		},
		"a library that draws":           {script: "import random, sys; random.seed(sys.argv[1]); import lib; print(random.random())", library: "import random; random.random()", why: "random state"},
		"a library that parses":          {script: "import lib; print(lib.args)", library: "import sys; args = sys.argv[1:]", why: "command line"},
		"a library with a thread":        {script: "import lib; print(lib.t.is_alive())", library: "import threading, time; t = threading.Thread(target=time.sleep, args=[99], daemon=True); t.start()", why: "starts a thread"},
		"a library with a file":          {script: "import lib; print(lib.f.read(1))", library: "f = open(__file__, 'rb', 0)", why: "leaves a file open"},
		"a library that logs":            {script: "import logging; logging.basicConfig(level=20); import lib; logging.info('a')", library: "import logging; logging.basicConfig()", why: "sets up logging"},
		"a library with the user's code": {script: "import lib; print(lib.other.x)", library: "import other", other: "x = 1", why: "your own module other"},
		"JAX":                            {script: "import lib; print(1)", library: "import jax", why: "JAX does not survive"},
		"TensorFlow":                     {script: "import tensorflow; print(1)", why: "TensorFlow does not survive"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t, map[string]string{
				"train.py": c.script, "other.py": c.other, "site/lib.py": c.library, "site/jax.py": "",
				"site/torch.py": "kind = 'torch.float32'\ndef get_default_dtype(): return kind", "site/tensorflow.py": "",
			})
			for _, arg := range []string{"0", "1", "2"} {
				if got, want := l.warm("train.py", arg), l.cold("train.py", arg); got != want {
					t.Errorf("trial %s gave\n%s\nand cold\n%s", arg, got, want)
				}
			}
			if (l.notes == nil) != (c.why == "") || !strings.Contains(fmt.Sprint(l.notes), c.why) {
				t.Errorf("the notes are %q, want %q", l.notes, c.why)
			}
		})
	}
}

func TestLaterTrialsFindLibrariesLoadedAndStatesFresh(t *testing.T) {
	l := newLab(t, map[string]string{
		"train.py": "import lib, other, numpy, os, random\nprint(lib.lazy().pid != os.getpid(), other.pid == os.getpid(), " +
			"random.random(), numpy.random.rand(), lib.g.random(), lib.r.random())",
		"other.py":     "import os; pid = os.getpid()",
		"site/lib.py":  "import numpy, random; g = numpy.random.default_rng(); r = random.Random()\ndef lazy():\n import late\n return late",
		"site/late.py": "import os; pid = os.getpid()",
	})
	for _, command := range [][]string{{"train.py"}, {"-u", "-m", "train"}} {
		l.warm(command...)
		second, third := strings.Fields(l.warm(command...)), strings.Fields(l.warm(command...))
		if second[0] != "True" || second[1] != "True" {
			t.Fatalf("%v gave %v with the notes %q", command, second, l.notes)
		}
		for i := 2; i < 6; i++ {
			if second[i] == third[i] {
				t.Errorf("two trials drew %s from generator %d", second[i], i-1)
			}
		}
	}
}

func TestAFileNamedLikeALoadedModuleRunsCold(t *testing.T) {
	l := newLab(t, map[string]string{"train.py": "import select; print(select.mine)", "select.py": "mine = 1"})
	if got, want := l.warm("train.py"), l.cold("train.py"); got != want || l.notes == nil {
		t.Errorf("got %s with the notes %q, want %s", got, l.notes, want)
	}
}

func TestOnlyInitialisedCUDARunsCold(t *testing.T) {
	driver := filepath.Join(t.TempDir(), "libcuda.so.1")
	build := exec.CommandContext(t.Context(), Program(t, "g++"), "-shared", "-fPIC", "-xc", "-o", driver, "-")
	build.Stdin = strings.NewReader("static int status = 3; int cuInit(int flags) { return status = 0; } int cuDeviceGetCount(int *n) { return status; }")
	Check(t, build.Run())
	for use, cold := range map[string]bool{"": false, ".cuInit(0)": true} {
		l := newLab(t, map[string]string{"train.py": "import lib", "site/lib.py": fmt.Sprintf("import ctypes; ctypes.CDLL(%q)%s", driver, use)})
		l.warm("train.py")
		l.warm("train.py")
		if strings.Contains(fmt.Sprint(l.notes), "initialises CUDA") != cold {
			t.Errorf("with %q, the notes are %q", use, l.notes)
		}
	}
}

func TestAStoppedTrialHandlesItsSignalAndLeavesNoChild(t *testing.T) {
	l := newLab(t, map[string]string{"train.py": `import os, signal, sys, time
if os.fork() == 0:
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(0.2)
    print(os.getpid())
else:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(5))
time.sleep(99)`})
	var trials []Trial
	var groups []*process.Group
	for range 2 {
		trial := l.trial("train.py")
		trials = append(trials, trial)
		groups = append(groups, Must(Fork(t.Context(), trial))(t))
		Eventually(t, "the child's id", func() error {
			if !strings.HasSuffix(fmt.Sprint(trial.Output), "\n") {
				return errors.New("none")
			}
			return nil
		})
	}
	for i, group := range groups {
		stat := "/proc/" + strings.TrimSpace(fmt.Sprint(trials[i].Output)) + "/stat"
		isAlive := func() bool {
			content, err := os.ReadFile(stat)
			return err == nil && !strings.Contains(string(content), ") Z")
		}
		if !isAlive() {
			t.Errorf("the child of trial %d ended with another trial", i)
		}
		group.Stop(time.Minute)
		if fmt.Sprint(group.Err) != "exit status 5" {
			t.Errorf("got %v", group.Err)
		}
		Eventually(t, "the child to end", func() error {
			if isAlive() {
				return errors.New("it is alive")
			}
			return nil
		})
	}
}

func TestATrialWhoseParentDiesRunsCold(t *testing.T) {
	l := newLab(t, map[string]string{"train.py": `import os
if b"pcsweep-parent" in open(f"/proc/{os.getppid()}/cmdline", "rb").read():
    os.kill(os.getppid(), 9)
print("done")`})
	if got := l.warm("train.py"); got != "done\n<nil>" || !strings.Contains(fmt.Sprint(l.notes), "has ended") {
		t.Errorf("got %q with the notes %q", got, l.notes)
	}
}
