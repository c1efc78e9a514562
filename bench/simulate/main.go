// Command simulate runs the real scheduler on simulated slots.
//
//	simulate slots        how busy 256 slots are kept
//	simulate race FILE    how racing does on the trials of a grid, from `pcsweep results NAME --table trials --format json`
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/pcsweep/pcsweep/internal/study/command"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

func main() {
	err := errors.New("usage: simulate slots, or simulate race FILE")
	switch args := os.Args[1:]; {
	case slices.Equal(args, []string{"slots"}):
		err = measureSlots()
	case len(args) == 2 && args[0] == "race":
		err = measureRaces(args[1])
	}
	if err != nil {
		log.Fatal(err)
	}
}

// parse reads the keys of a sweep whose program is never run.
func parse(format string, args ...any) (*sweep.Spec, error) {
	text := "study: command\ncommand: [train, '{args}']\nmetric: loss\n" + fmt.Sprintf(format, args...)
	return sweep.Parse("s.yaml", []byte(text), sweep.Vocabulary{Studies: []sweep.Study{command.Study.Study}})
}
