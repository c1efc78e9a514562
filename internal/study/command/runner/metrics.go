package runner

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/spelling"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

const (
	mostMetricBytes = 16 << 20
	mostMetrics     = 256
	mostValues      = 1 << 23 // lines times metrics
	// epochKey numbers a line, and is no metric.
	epochKey = "epoch"
)

// line is one report of the program's.
type line struct {
	text   []byte
	values map[string]float64
}

// Python writes NaN and Infinity bare, and C writes nan and inf. Strings are matched to be passed over.
var bareWord = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|(?i:-?(?:nan|infinity|inf))`)

func parseLine(text []byte) (line, error) {
	quoted := bareWord.ReplaceAllFunc(text, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return fmt.Appendf(nil, "%q", match)
	})
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(quoted, &fields); err != nil || fields == nil {
		return line{}, fmt.Errorf(`%.80q is not a JSON object such as {"loss": 0.5}`, text)
	}
	l := line{text, map[string]float64{}}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		raw := string(fields[name])
		x, err := strconv.ParseFloat(strings.Replace(strings.ToLower(strings.Trim(raw, `"`)), "-nan", "nan", 1), 64)
		switch {
		case raw == "null":
			continue
		case err != nil && !errors.Is(err, strconv.ErrRange):
			return l, fmt.Errorf("%.100q must be a number, and is %.80q", name, raw)
		case name == epochKey && (x != math.Trunc(x) || math.Abs(x) > math.MaxInt32):
			return l, fmt.Errorf("epoch must be a whole number, and is %.80s", raw)
		}
		l.values[name] = x
	}
	return l, nil
}

// parseLines also returns the lines before a broken one.
func parseLines(content []byte) (lines []line, err error) {
	number := 0
	for text := range bytes.Lines(content) {
		number++
		if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))); len(text) == 0 {
			continue
		}
		l, err := parseLine(text)
		if err != nil {
			return lines, fmt.Errorf("line %d of $PCSWEEP_METRICS: %w", number, err)
		}
		lines = append(lines, l)
	}
	return lines, nil
}

func readMetrics(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("$PCSWEEP_METRICS cannot be read: %w", errors.Unwrap(err))
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, mostMetricBytes+1))
	if len(content) > mostMetricBytes {
		return nil, errors.New("$PCSWEEP_METRICS has more than 16 MiB; report less often")
	}
	return content, err
}

func (l line) numbered() bool {
	_, has := l.values[epochKey]
	return has
}

// continued joins the lines of earlier attempts to the next one's, which replace the epochs that they repeat.
func continued(earlier, next []line) []line {
	if first := slices.IndexFunc(next, line.numbered); first >= 0 {
		repeated := func(l line) bool { return l.numbered() && l.values[epochKey] >= next[first].values[epochKey] }
		if from := slices.IndexFunc(earlier, repeated); from >= 0 {
			earlier = earlier[:from]
		}
	}
	return slices.Concat(earlier, next)
}

// lasting returns the lines to keep with a checkpoint, given how much of the content
// there was when the folder last changed. The program will write later ones again.
// Numbered lines can all be kept, since continued mends what is repeated.
func lasting(content []byte, settled int) []line {
	complete := func(text []byte) []line {
		lines, _ := parseLines(text[:bytes.LastIndexByte(text, '\n')+1]) // a broken line fails the trial at its end
		return lines
	}
	all := complete(content)
	end := len(all)
	for end > 0 && !all[end-1].numbered() {
		end--
	}
	if end == 0 || slices.ContainsFunc(all[:end], func(l line) bool { return !l.numbered() }) {
		end = max(end, len(complete(content[:min(settled, len(content))])))
	}
	return all[:end]
}

// record puts each metric's last value and all its values into a result, with its status.
func record(result ledger.Result, spec *sweep.Spec, lines []line) error {
	lists, epochs, numbered := map[string][]float64{}, make([]float64, len(lines)), false
	result["status"] = ledger.OK
	for i, l := range lines {
		if epochs[i] = float64(i + 1); l.numbered() {
			epochs[i], numbered = l.values[epochKey], true
		} else if numbered {
			epochs[i] = epochs[i-1]
		}
		for _, name := range slices.Sorted(maps.Keys(l.values)) {
			if name == epochKey {
				continue
			} else if lists[name] == nil {
				if err := spec.CheckMetric(name); err != nil {
					return err
				} else if len(lists) == mostMetrics || (len(lists)+1)*len(lines) > mostValues {
					return fmt.Errorf("the program reported more than %d metrics or %d values; report fewer", mostMetrics, mostValues)
				}
				lists[name] = slices.Repeat([]float64{math.NaN()}, len(lines))
			}
			x := l.values[name]
			lists[name][i], result[name], result["epochs."+name] = x, x, lists[name]
			if (math.IsNaN(x) || math.IsInf(x, 0)) && result.Status() == ledger.OK {
				result["status"], result["error"] = ledger.Diverged, fmt.Sprintf("%s was %v at epoch %.0f", name, x, epochs[i])
			}
		}
	}
	switch result["epochs."+epochKey] = epochs; {
	case len(lists) == 0:
		return fmt.Errorf(`the program reported no metric; it must append a line such as {%q: 0.5} to the file $PCSWEEP_METRICS`, spec.Metric)
	case lists[spec.Metric] == nil && result.Status() == ledger.OK:
		return fmt.Errorf("the program did not report the metric %q %s", spec.Metric, spelling.Hint(spec.Metric, slices.Sorted(maps.Keys(lists))))
	}
	return nil
}
