// Package shipping finds the files that go with a command, and uploads them.
package shipping

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/python"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

const mostFiles = 10_000

type finder struct {
	spec      *sweep.Spec
	dir       string
	sweepFile fs.FileInfo
	known     map[string]sweep.File
	named     map[string]sweep.File // by argument
	sources   map[string]string     // of the Python files, by path
}

// Find hashes the files of a sweep's command, which makes them part of its trials' ids.
// Its errors are of type *sweep.Error.
func Find(ctx context.Context, spec *sweep.Spec, sweepFile string) error {
	c := spec.Command
	f := &finder{spec: spec, known: map[string]sweep.File{}, named: map[string]sweep.File{}, sources: map[string]string{}}
	var err error
	if f.dir, err = filepath.Abs(rootOf(c, filepath.Dir(sweepFile))); err != nil {
		return &sweep.Error{Position: c.Position, Cause: err.Error()}
	}
	if info, err := os.Stat(f.dir); err != nil || !info.IsDir() {
		return &sweep.Error{Position: c.RootPosition, Cause: fmt.Sprintf("the root %s is no folder; give one relative to the sweep file", f.dir)}
	}
	f.sweepFile, _ = os.Stat(sweepFile) // without it, nothing is passed over
	for _, input := range c.Inputs {
		if err := f.addInput(input); err != nil {
			return &sweep.Error{Position: c.InputsPosition, Cause: fmt.Sprintf("the input %q: %v", input, err)}
		}
	}
	inputs := slices.SortedFunc(maps.Values(f.known), func(a, b sweep.File) int { return strings.Compare(a.Path, b.Path) })
	if err := f.addNamed(); err != nil {
		return &sweep.Error{Position: c.Position, Cause: err.Error()}
	}
	modules, err := f.followImports()
	if err == nil {
		err = f.hashLocalCode(ctx)
	}
	if err != nil {
		return &sweep.Error{Position: c.Position, Cause: "the program's imports: " + err.Error()}
	}
	f.readOptions()
	c.SetFiles(append(inputs, modules...), f.named)
	c.Commit = commitOf(ctx, f.dir)
	return nil
}

// rootOf returns the folder that is shipped from, given the sweep file's.
func rootOf(c *sweep.Command, dir string) string {
	if filepath.IsAbs(c.Root) {
		return c.Root
	}
	return filepath.Join(dir, c.Root)
}

func (f *finder) addNamed() error {
	c := f.spec.Command
	if c.Function != "" {
		if path := c.Args[0]; filepath.Base(path) != path && !filepath.IsAbs(path) {
			c.Args[0] = filepath.Join(f.dir, path)
		}
		return nil
	}
	for i := range c.Args {
		for arg := range f.spec.Spellings(i) {
			file, err := f.namedBy(arg, i == 0)
			if err != nil {
				return fmt.Errorf("the argument %q: %w", arg, err)
			}
			if file.Path != "" {
				f.named[arg] = file
			} else if i == 1 && python.IsInterpreter(c.Args[0]) && isPython(arg) && filepath.IsLocal(arg) && arg[0] != '-' {
				return fmt.Errorf("there is no %s %s", arg, phrase.WhereSought(filepath.Join(f.dir, arg)))
			}
		}
	}
	return nil
}

var errOutside = errors.New("only what lies in or below the sweep file's folder can be shipped; give a relative path, and name a folder above with `root`")

func (f *finder) addInput(input string) error {
	if !filepath.IsLocal(input) {
		return errOutside
	}
	matches := []string{input}
	if _, err := os.Stat(filepath.Join(f.dir, input)); err != nil {
		pattern := filepath.ToSlash(filepath.Clean(input))
		if matches, _ = doublestar.Glob(os.DirFS(f.dir), pattern, doublestar.WithNoFollow()); len(matches) == 0 {
			return fmt.Errorf("there is no such file or folder %s", phrase.WhereSought(filepath.Join(f.dir, input)))
		}
		base, _ := doublestar.SplitPattern(pattern)
		matches = slices.DeleteFunc(matches, func(match string) bool {
			for folder := filepath.Dir(match); strings.Contains(pattern, "**") && len(folder) > len(base); folder = filepath.Dir(folder) {
				if f.passedOver(folder) {
					return true
				}
			}
			return match == "." || f.passedOver(match)
		})
	}
	for _, match := range matches {
		if err := f.addTree(match, nil, func(string) bool { return true }); err != nil {
			return err
		}
	}
	return nil
}

// passedOver tells what a folder or a pattern does not ship, since it changes while the code does not.
func (f *finder) passedOver(path string) bool {
	name := filepath.Base(path)
	info, _ := os.Stat(filepath.Join(f.dir, path))
	return strings.HasPrefix(name, ".") || name == "__pycache__" || os.SameFile(info, f.sweepFile) || f.isWritten(path)
}

// isWritten reports whether the sweep names a path as one that the program writes. What lies there is of a run by hand.
func (f *finder) isWritten(path string) bool {
	c := f.spec.Command
	return slices.ContainsFunc(append([]string{c.Metrics.CSV, c.Metrics.TensorBoard}, c.Outputs...), func(written string) bool {
		return written != "" && filepath.Clean(written) == filepath.Clean(path)
	})
}

// addTree adds the wanted files. It follows links, except back into a folder above.
func (f *finder) addTree(path string, above []fs.FileInfo, wanted func(path string) bool) error {
	info, err := os.Stat(filepath.Join(f.dir, path))
	switch {
	case (err != nil || !info.IsDir()) && !wanted(path):
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		_, err = f.add(path, info)
		return err
	case slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }):
		return nil
	}
	entries, err := os.ReadDir(filepath.Join(f.dir, path))
	for _, entry := range entries {
		if child := filepath.Join(path, entry.Name()); err == nil && !f.passedOver(child) {
			err = f.addTree(child, append(above, info), wanted)
		}
	}
	return err
}

func (f *finder) add(path string, info fs.FileInfo) (sweep.File, error) {
	path = filepath.ToSlash(filepath.Clean(path))
	if file, known := f.known[path]; known {
		return file, nil
	} else if !info.Mode().IsRegular() {
		return file, fmt.Errorf("%s is neither a file nor a folder", path)
	} else if len(f.known) == mostFiles {
		return file, fmt.Errorf("a sweep ships at most %d files; name fewer, or pack them in an archive", mostFiles)
	}
	content, err := os.Open(filepath.Join(f.dir, path))
	if err != nil {
		return sweep.File{}, err
	}
	defer content.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, content)
	f.known[path] = sweep.File{Path: path, SHA256: hex.EncodeToString(sum.Sum(nil)), Executable: info.Mode()&0o111 != 0}
	return f.known[path], err
}

// namedBy returns the file that an argument names, as a whole or after its first "=", or a zero File.
func (f *finder) namedBy(arg string, program bool) (none sweep.File, err error) {
	_, value, _ := strings.Cut(arg, "=")
	for _, path := range []string{arg, value} {
		full := path
		if !filepath.IsAbs(path) {
			full = filepath.Join(f.dir, path)
		}
		info, err := os.Stat(full)
		if err != nil || !info.Mode().IsRegular() || f.isWritten(path) {
			continue
		}
		relative, _ := filepath.Rel(f.dir, full) // which is empty on another volume
		inside := filepath.IsLocal(relative)
		absolute := filepath.IsAbs(path)
		_, err = os.Stat(filepath.Join(full, "..", "..", "pyvenv.cfg"))
		switch interpreter := program && err == nil && strings.HasPrefix(filepath.Base(full), "python"); {
		case absolute && (interpreter || program && !inside):
		case interpreter:
			return none, errors.New("a virtual environment cannot be shipped; activate it and write `python`, or give the absolute path")
		case absolute && !inside:
			f.note("%s is not shipped, and no trial's id covers it; raise `revision` when it changes", path)
		case !inside:
			return none, errOutside
		default:
			if absolute {
				f.note("%s is read where it lies, so leave it alone while the sweep runs, or write it as %s", path, relative)
			}
			return f.add(relative, info)
		}
	}
	return none, nil
}

func (f *finder) note(format string, args ...any) {
	const most = 10
	if len(f.spec.Notes) < most {
		f.spec.Notes = append(f.spec.Notes, fmt.Sprintf(format, args...))
	}
}

// Upload stores the files that Find found, and that the store lacks. dir is the sweep file's folder.
func Upload(ctx context.Context, l *repo.Repo, c *sweep.Command, dir string) error {
	byHash := map[string]sweep.File{}
	for _, file := range slices.AppendSeq(slices.Clone(c.Files), maps.Values(c.Named)) {
		byHash[file.SHA256] = file
	}
	files := slices.Collect(maps.Values(byHash))
	return parallel.Each(len(files), func(i int) error {
		content, err := os.Open(filepath.Join(rootOf(c, dir), files[i].Path))
		if err != nil {
			return err
		}
		defer content.Close()
		size, err := content.Seek(0, io.SeekEnd)
		if err == nil {
			err = l.SaveFile(ctx, files[i].SHA256, io.NewSectionReader(content, 0, size))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", content.Name(), err)
		}
		return nil
	})
}
