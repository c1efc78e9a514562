package study

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Failure is an error that belongs to one trial. It becomes that trial's row,
// where any other error is retried.
type Failure struct {
	Cause error
	Stack []byte // of a panic
}

func (f *Failure) Error() string { return f.Cause.Error() }

func (f *Failure) Unwrap() error { return f.Cause }

// Fail returns a cause as a Failure, or nil if there is none.
func Fail(cause error) error {
	if cause == nil {
		return nil
	}
	return &Failure{Cause: cause}
}

// Contain runs work, and separates a trial's own failure, a panic included, from
// the errors that a retry may mend.
func Contain(work func() error) (failure *Failure, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure = &Failure{fmt.Errorf("panic: %v", cause), debug.Stack()}
			err = nil
		}
	}()
	err = work()
	if failure, own := errors.AsType[*Failure](err); own {
		return failure, nil
	}
	return nil, err
}
