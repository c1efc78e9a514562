// Package python knows what is particular to programs in Python: how to call a function,
// what a script imports, and how to fork a trial from a process that has its libraries loaded.
package python

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

// Caller is the script that calls a sweep's `function`. Its arguments are MODULE:FUNCTION and the metric.
//
//go:embed scripts/call.py
var Caller []byte

//go:embed scripts/describe.py
var describer string

var interpreterName = regexp.MustCompile(`^python[0-9.]*(\.exe)?$`)

// IsInterpreter reports whether a program is Python, by its name.
func IsInterpreter(program string) bool { return interpreterName.MatchString(filepath.Base(program)) }

// SetUp describes an interpreter.
type SetUp struct {
	// Interpreter is its path and its version.
	Interpreter string `json:"interpreter"`
	// Libraries has NAME==VERSION for those that were asked about.
	Libraries []string `json:"libraries"`
	// Local has the files and folders of those that are not installed copies, as after `pip install -e`.
	Local []string `json:"local"`
}

// Inspect asks an interpreter about some top-level modules, without importing them. A nil env is this process's.
func Inspect(ctx context.Context, program string, env, modules []string) (*SetUp, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, append([]string{"-c", describer}, modules...)...)
	cmd.Env = env
	cmd.WaitDelay = time.Second
	printed, err := cmd.Output()
	if err != nil {
		return nil, err
	}
	printed = bytes.TrimSpace(printed)
	lastLine := printed[bytes.LastIndexByte(printed, '\n')+1:] // a site's start-up file may print too
	var setUp SetUp
	if err := json.Unmarshal(lastLine, &setUp); err != nil {
		return nil, err
	}
	return &setUp, nil
}
