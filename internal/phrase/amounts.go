package phrase

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Count returns "1 row" or "2 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Some lists the first few of many words.
func Some(words []string) string {
	const shown = 8
	if len(words) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:shown], ", "), len(words)-shown)
	}
	return strings.Join(words, ", ")
}

// Duration returns seconds as people say them.
func Duration(seconds float64) string {
	switch d := time.Duration(min(seconds, 1e9) * float64(time.Second)); {
	case seconds < 9.95:
		return fmt.Sprintf("%.1fs", seconds)
	case d < time.Hour:
		return d.Round(time.Second).String()
	case d < 72*time.Hour:
		return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
	}
	return fmt.Sprintf("%.0f days", seconds/(24*60*60))
}

// Bytes returns a size in KiB, MiB or GiB.
func Bytes(n float64) string {
	switch {
	case n <= 1023<<10:
		return fmt.Sprintf("%.0f KiB", math.Ceil(n/(1<<10)))
	case n < 1<<30:
		return fmt.Sprintf("%.0f MiB", math.Ceil(n/(1<<20)))
	}
	return fmt.Sprintf("%.1f GiB", n/(1<<30))
}
