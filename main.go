// Command pcsweep runs hyperparameter sweeps on Temporal.
package main

import (
	"os"

	"github.com/pcsweep/pcsweep/starter"
)

func main() { os.Exit(starter.Main()) }
