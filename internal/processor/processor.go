// Package processor says what this machine's timings are taken on.
package processor

import (
	"cmp"
	"runtime"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// Name is the processor's brand, or its architecture where it gives none.
var Name = cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), runtime.GOARCH)
