package clock

import (
	"cmp"
	"runtime"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// Processor names what timings are taken on: its brand, or else its architecture.
var Processor = cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), runtime.GOARCH)
