package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// Error is a fault in the data, or in how the user described it. Trying again
// cannot mend it.
type Error struct{ Message string }

func (e *Error) Error() string { return e.Message }

// Errorf returns an *Error.
func Errorf(format string, args ...any) error { return &Error{fmt.Sprintf(format, args...)} }

// throughLibrary runs a reader that is not ours, which may panic on a damaged file.
func throughLibrary(f *Frame, read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if err, _ = cause.(error); err == nil {
				err = fmt.Errorf("%v", cause)
			}
		}
		if ours, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(ours.Message, f.File) {
			err = readError(f.File, err)
		}
	}()
	return read()
}

func noEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// readError says where reading failed. Unless the disk or the context is to
// blame, the file is.
func readError(where string, err error) error {
	_, disk := errors.AsType[*fs.PathError](err)
	_, ours := errors.AsType[*Error](err)
	switch {
	case err == nil, disk, errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case ours:
		return Errorf("%s: %v", where, err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return Errorf("%s: the file is cut short", where)
	}
	return Errorf("%s: the file is damaged: %v", where, err)
}
