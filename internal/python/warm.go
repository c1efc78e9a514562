package python

import (
	"errors"
	"fmt"
	"io"
)

// ErrRunCold means that a trial must be started in the usual way, for its result to be that of a cold run.
var ErrRunCold = errors.New("trials start cold, which is slower")

// Cold returns ErrRunCold with its reason.
func Cold(reason string) error { return fmt.Errorf("%w, since %s", ErrRunCold, reason) }

// Trial is a program to fork.
type Trial struct {
	// Family is equal for the trials that may share a parent.
	Family string
	// Args start with the interpreter.
	Args []string
	// Folder has the folders work, where the program runs, and home.
	Folder string
	// Env returns the variables of a program that runs in such a folder.
	Env    func(folder string) []string
	Output io.Writer
	// Explain is told what makes trials slower than they could be.
	Explain func(string)
}
