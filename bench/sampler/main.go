// Command sampler is our side of bench/search.py. It reads a search.Space, then prints one point at a time and reads back
// how it fared, as a search.Observation. All are JSON, with null where a dimension does not apply.
//
//	sampler ALGORITHM SEED EVALUATIONS
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"strings"

	"github.com/pcsweep/pcsweep/internal/scheduler/search"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	var algorithm string
	var seed int64
	var total int
	if _, err := fmt.Sscan(strings.Join(args, " "), &algorithm, &seed, &total); err != nil {
		return fmt.Errorf("arguments %q are not ALGORITHM SEED EVALUATIONS", args)
	}
	in := json.NewDecoder(os.Stdin)
	out := json.NewEncoder(os.Stdout)
	var space search.Space
	if err := in.Decode(&space); err != nil {
		return fmt.Errorf("reading the space: %w", err)
	}
	if algorithm == "auto" {
		algorithm = search.Auto(space, total)
	}
	sampler, err := search.New(algorithm, seed, 1)
	if err != nil {
		return err
	}
	var history []search.Observation
	for len(history) < total {
		points := sampler.Propose(space, history, 1)
		if len(points) == 0 {
			break
		}
		if err := out.Encode(withNulls(points[0])); err != nil {
			return err
		}
		o := search.Observation{Point: points[0]}
		if err := in.Decode(&o); err != nil {
			return fmt.Errorf("reading the loss of %v: %w", o.Point, err)
		}
		history = append(history, o)
	}
	return nil
}

// withNulls puts nil for NaN, which JSON lacks.
func withNulls(p search.Point) []any {
	values := make([]any, len(p))
	for i, v := range p {
		if !math.IsNaN(v) {
			values[i] = v
		}
	}
	return values
}
