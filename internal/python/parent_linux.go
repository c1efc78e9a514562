package python

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/pcsweep/pcsweep/internal/process"
)

//go:embed warm/*.py warm/pcsweep_warm/*.py
var parentCode embed.FS

// parent is the process that a family's trials are forked from.
type parent struct {
	starting sync.Once
	socket   *net.UnixConn
	// alive ends with the process.
	alive context.Context //nolint:containedctx // it is the process's, and no call's

	mu    sync.Mutex
	cold  error
	notes []string

	// These are guarded by the pool.
	family string
	users  int
	idle   *time.Timer
}

// start runs the parent in a folder like the trial's, since a library may read a file there as it loads.
func (p *parent) start(t Trial, script int) (err error) {
	folder, err := os.MkdirTemp(filepath.Dir(t.Folder), "pcsweep-parent-")
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(folder)
		}
	}()
	if err := errors.Join(os.CopyFS(folder, parentCode), os.Mkdir(filepath.Join(folder, "home"), 0o700), linkWork(t.Folder, folder)); err != nil {
		return Cold("their folder cannot be linked to")
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return err
	}
	defer theirs.Close()
	args := slices.Concat(t.Args[1:script], []string{filepath.Join(folder, "warm"), folder, t.Args[script]})
	cmd := exec.CommandContext(context.Background(), t.Args[0], args...)
	cmd.Dir = filepath.Join(folder, "work")
	cmd.Env = t.Env(folder)
	cmd.ExtraFiles = []*os.File{theirs}
	group, err := process.Start(cmd, io.Discard, folder) // the first trial's log has what libraries print as they load
	if err != nil {
		return errors.Join(err, ours.Close())
	}
	alive, ended := context.WithCancel(context.Background())
	p.socket = ours
	p.alive = alive
	go func() {
		p.readNotes()
		group.Stop(time.Second)
		ended()
		_ = os.RemoveAll(folder)
	}()
	return nil
}

func linkWork(from, to string) error {
	return fs.WalkDir(os.DirFS(from), "work", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.Mkdir(filepath.Join(to, path), 0o700)
		}
		return os.Link(filepath.Join(from, path), filepath.Join(to, path))
	})
}

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(pair[0]), "socket")
	defer file.Close()
	theirs = os.NewFile(uintptr(pair[1]), "socket")
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return conn.(*net.UnixConn), theirs, nil
}

// readNotes returns once the process has ended, or its socket has been closed.
func (p *parent) readNotes() {
	messages := json.NewDecoder(p.socket)
	var message struct{ Note string }
	for messages.Decode(&message) == nil {
		p.mu.Lock()
		p.notes = append(p.notes, message.Note)
		p.mu.Unlock()
	}
}

func (p *parent) tellNotes(explain func(string)) {
	p.mu.Lock()
	notes := p.notes
	p.notes = nil
	p.mu.Unlock()
	for _, note := range notes {
		explain(note)
	}
}

// giveUp refuses all later trials. It returns the first reason for that, so that the user is told only one.
func (p *parent) giveUp(reason error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cold = cmp.Or(p.cold, reason)
	return p.cold
}

func (p *parent) refusal() error { return p.giveUp(nil) }

// pool has this process's parents, by family.
type pool struct {
	mu       sync.Mutex
	byFamily map[string]*parent
}

var parents = pool{byFamily: map[string]*parent{}}

// idleFor is how long a parent waits for another trial, such as the next round of a search.
const idleFor = 30 * time.Second

func (all *pool) acquire(family string) *parent {
	all.mu.Lock()
	defer all.mu.Unlock()
	p := all.byFamily[family]
	if p == nil {
		p = &parent{family: family}
		p.idle = time.AfterFunc(idleFor, func() { all.closeIfIdle(p) })
		all.byFamily[family] = p
	}
	p.users++
	return p
}

func (all *pool) release(p *parent) {
	all.mu.Lock()
	defer all.mu.Unlock()
	p.users--
	p.idle.Reset(idleFor)
}

func (all *pool) closeIfIdle(p *parent) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if p.users > 0 || all.byFamily[p.family] != p {
		return
	}
	delete(all.byFamily, p.family)
	if p.socket != nil {
		_ = p.socket.Close()
	}
}
