package dataset

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// reader reads the files of one data set alike.
type reader struct {
	*Loader
	options format.Options
}

// frames reads the user's file if there is one, and else the catalogue's.
func (r reader) frames(ctx context.Context, location, labels string, parts []part) (frames []*format.Frame, err error) {
	if location != "" {
		f, err := r.own(ctx, location, labels)
		return []*format.Frame{f}, err
	}
	for _, p := range parts {
		f, err := r.catalogued(ctx, p.file, p.members)
		if err == nil && p.labels != nil {
			var labels *format.Frame
			if labels, err = r.catalogued(ctx, *p.labels, nil); err == nil {
				err = f.AddLabels(labels)
			}
		}
		if err != nil {
			return nil, err
		}
		frames = append(frames, f)
	}
	return frames, nil
}

// MNIST and its relatives name their files in pairs.
var labelsBeside = strings.NewReplacer("images-idx3", "labels-idx1", "images.idx3", "labels.idx1")

func (r reader) own(ctx context.Context, location, labelsAt string) (*format.Frame, error) {
	f, err := r.located(ctx, location)
	if err != nil || r.options.Known != nil {
		return f, err
	}
	if beside := labelsBeside.Replace(location); f.Unlabelled && beside != location {
		labelsAt = cmp.Or(labelsAt, beside)
	}
	if labelsAt == "" && f.Unlabelled {
		return nil, errorf("%s holds no labels; name the file that does with `label_path`", f.File)
	} else if labelsAt == "" {
		return f, nil
	}
	given := r.options
	r.options = format.Options{Texts: given.Texts}
	if given.Key != "" {
		r.options = format.Options{Texts: given.Texts, Key: given.Key, Group: given.Group, Decimal: given.Decimal, Header: headerFor(given.Key)}
	}
	labels, err := r.located(ctx, labelsAt)
	if err != nil {
		return nil, err
	}
	if given.Key != "" {
		return f, joinLabels(f, labels, given)
	}
	return f, f.AddLabels(labels)
}

// headerFor knows that a file has a header if its key is given by name.
func headerFor(key string) int {
	if _, err := strconv.Atoi(key); err == nil {
		return sweep.DetectHeader
	}
	return sweep.HasHeader
}

func (r reader) located(ctx context.Context, location string) (*format.Frame, error) {
	switch {
	case IsRemote(location):
		copied, err := r.save(ctx, location, "", maxDownloadBytes)
		if err != nil {
			return nil, err
		}
		defer os.Remove(copied)
		return r.file(ctx, Redact(location), copied, nil)
	case r.Base == "":
		return nil, errorf("%s: a worker opens no path that a sweep names; submit the sweep again, which uploads the file", location)
	case filepath.IsAbs(location):
		return r.file(ctx, location, location, nil)
	}
	if rest, fromHome := strings.CutPrefix(location, "~/"); fromHome {
		home, _ := os.UserHomeDir()
		return r.file(ctx, location, filepath.Join(home, rest), nil)
	}
	path := filepath.Join(r.Base, location)
	return r.file(ctx, path, path, nil)
}

func (r reader) catalogued(ctx context.Context, f file, members []string) (*format.Frame, error) {
	path, err := r.fetch(ctx, f)
	if err != nil {
		return nil, err
	}
	return r.file(ctx, f.name, path, members)
}

func (r reader) file(ctx context.Context, name, path string, members []string) (*format.Frame, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, errorf("%s: %s", name, phrase.CannotRead(path, err))
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	} else if info.IsDir() {
		return nil, errorf("%s is a folder; name a file in it", name)
	}
	var content io.Reader = f
	if members != nil {
		content = &tarMembers{file: f, left: members}
	} else {
		r.options.Progress = r.progress("reading "+name, info.Size())
	}
	return format.Read(ctx, name, content, r.options)
}
