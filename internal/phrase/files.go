package phrase

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// CannotRead says why a file could not be read, and what to do. The caller names the file.
func CannotRead(path string, err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return "no such file " + WhereSought(path)
	case errors.Is(err, syscall.EISDIR):
		return "it is a folder; name a file in it"
	case errors.Is(err, fs.ErrPermission):
		return "permission denied; make it readable, as with `chmod +r`"
	}
	return causeOf(err)
}

// WhereSought names the folder of a missing file, and the files there that may have been meant.
func WhereSought(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	folder := filepath.Dir(path)
	entries, _ := os.ReadDir(folder) // without them, nothing is suggested
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() && entry.Name() != filepath.Base(path) {
			names = append(names, entry.Name())
		}
	}
	if suggestion := Suggest(filepath.Base(path), names); suggestion != "" {
		return fmt.Sprintf("in %s %s", folder, suggestion)
	}
	return fmt.Sprintf("in %s; check the name and the folder", folder)
}

// CannotWrite says why a file or folder could not be written, and what to do. The caller names it.
func CannotWrite(err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "the folder does not exist; make it first, or choose another"
	case errors.Is(err, syscall.EISDIR):
		return "it is a folder; name a file in it"
	case errors.Is(err, syscall.ENOTDIR):
		return "the path has a file where it needs a folder; choose another"
	}
	return causeOf(err) + "; choose another place"
}

// causeOf leaves out the system call and its path, which may be that of a temporary file.
func causeOf(err error) string {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err.Error()
	}
	return err.Error()
}
