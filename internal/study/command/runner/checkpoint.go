package runner

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/command/metrics"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// A checkpoint is held in memory while it is stored.
const mostCheckpointBytes = 1 << 30

// listing stands for a folder's content without reading it. It is zero for a folder with no file.
type listing struct {
	digest string
	bytes  int64
}

func list(dir string) (l listing) {
	var parts []string
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // files come and go meanwhile
		if err != nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			parts = append(parts, fmt.Sprint(path, " ", info.Size(), " ", info.ModTime().UnixNano()))
			l.bytes += info.Size()
		}
		return nil
	})
	if parts != nil {
		l.digest = sweep.Digest(parts...)
	}
	return l
}

// look notes how much the program had reported when its folder last changed, and says whether that was just now.
func (t *attempt) look() (changed bool) {
	now := list(t.checkpoint())
	changed = now != t.seen
	if changed {
		if info, err := os.Stat(t.metricsFile()); err == nil {
			t.seen, t.settled = now, int(info.Size())
		}
	}
	return changed
}

// length is the position of all of a trial's checkpoints. How far the program has
// come is unknown, and this way no shorter trial takes them.
func (t *attempt) length() int { return t.Params.Int(sweep.LengthParam) }

// save stores the folder as look last saw it, with the lines that go with it.
// It leaves a folder that changes meanwhile for the next time.
func (t *attempt) save(ctx context.Context, finished bool) (saved bool, err error) {
	if t.seen == (listing{}) || t.seen == t.stored && !finished {
		return false, nil
	}
	var folder bytes.Buffer
	if t.seen.bytes > mostCheckpointBytes {
		err = errors.New("it holds more than 1 GiB")
	} else {
		folder.Grow(int(t.seen.bytes) + 1<<16)
		w := tar.NewWriter(&folder)
		err = errors.Join(w.AddFS(os.DirFS(t.checkpoint())), w.Close())
	}
	content, readErr := t.readMetrics()
	logged, logsErr := t.logs().Read(true)
	readErr = errors.Join(readErr, logsErr)
	if t.look() {
		return false, nil
	}
	t.stored = t.seen
	if err != nil || readErr != nil {
		t.log.notef("the checkpoint folder was not saved: %v", errors.Join(err, readErr))
		return false, nil
	}
	text := metrics.Format(metrics.Continued(t.earlier, append(metrics.Checkpointed(content, t.settled), logged...))...)
	save := t.checkpoints.Save
	if finished {
		save = t.checkpoints.SaveLast
	}
	err = save(ctx, t.length(), artifacts.Bundle{
		"trial": t.ID, "finished": finished, "folder": folder.Bytes(), "metrics": text, "nanoseconds": int64(t.spent()),
		repo.BorrowedField: t.result.Borrowed,
	})
	if err != nil {
		t.stored = listing{}
	}
	return err == nil, err
}

// restore goes on from the trial's own checkpoint, from its parent's, or, if the sweep asks for that, from one that a shorter trial kept.
// Whether a shorter one happens to be running must not matter, since a program may plan by its length.
func (t *attempt) restore(ctx context.Context) error {
	state, err := t.checkpoints.Load(ctx, t.length())
	from := artifacts.Field[string](state, "trial")
	borrows := t.spec.KeepCheckpoints || t.Earlier != nil
	if err != nil || from != t.ID && (!borrows || !artifacts.Field[bool](state, "finished")) {
		return err
	}
	if err := unpack(artifacts.Field[[]byte](state, "folder"), t.checkpoint()); err != nil {
		if err := t.checkDisk(); err != nil {
			return err
		}
		t.checkpoints.Drop()
		return study.Fail(fmt.Errorf("its checkpoint cannot be restored: %w", err))
	}
	t.result.Borrowed = from != t.ID && t.Earlier == nil || artifacts.Field[bool](state, repo.BorrowedField)
	t.earlier = metrics.Parse(artifacts.Field[[]byte](state, "metrics"))
	t.before = time.Duration(artifacts.Field[int64](state, "nanoseconds"))
	t.restored = list(t.checkpoint())
	t.seen = t.restored
	t.stored = t.restored
	log, _, err := t.repo.Log(ctx, from)
	_, _ = t.log.Write(log.Output) // it takes everything
	t.log.notef("going on from a checkpoint")
	return err
}

func unpack(archive []byte, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for r := tar.NewReader(bytes.NewReader(archive)); err == nil; {
		var h *tar.Header
		switch h, err = r.Next(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case h.Typeflag == tar.TypeDir:
			err = root.MkdirAll(filepath.Clean(h.Name), 0o700)
		case h.Typeflag == tar.TypeSymlink:
			err = root.Symlink(h.Linkname, h.Name)
		default:
			err = create(root, h.Name, h.FileInfo().Mode().Perm(), func(f *os.File) error {
				_, err := io.Copy(f, r)
				return err
			})
			if err == nil { // a program may take its newest file
				err = root.Chtimes(h.Name, h.ModTime, h.ModTime)
			}
		}
	}
	return err
}
