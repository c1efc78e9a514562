// Command sampler is our side of bench/search.py. It searches the unit cube, printing each point as JSON and reading back its loss.
//
//	sampler ALGORITHM SEED DIMENSIONS EVALUATIONS
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/sweep/search"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	var algorithm string
	var seed int64
	var dimensions, total int
	if _, err := fmt.Sscan(strings.Join(args, " "), &algorithm, &seed, &dimensions, &total); err != nil || dimensions < 1 {
		return fmt.Errorf("arguments %q are not ALGORITHM SEED DIMENSIONS EVALUATIONS", args)
	}
	sampler, err := search.New(algorithm, seed, 0)
	if err != nil {
		return err
	}
	space := slices.Repeat(search.Space{{Max: 1}}, dimensions)
	in, out := bufio.NewReader(os.Stdin), json.NewEncoder(os.Stdout)
	var history []search.Observation
	for len(history) < total {
		for _, p := range sampler.Propose(space, history, sampler.Batch(len(history), total)) {
			if err := out.Encode(p); err != nil {
				return err
			}
			o := search.Observation{Point: p}
			if _, err := fmt.Fscan(in, &o.Loss); err != nil {
				return fmt.Errorf("reading the loss of %v: %w", p, err)
			}
			history = append(history, o)
		}
	}
	return nil
}
