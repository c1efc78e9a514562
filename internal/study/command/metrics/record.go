package metrics

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Side metrics beyond these limits are left out.
const (
	mostMetrics = 256
	mostValues  = 1 << 23 // lines times metrics
	longestText = 1000
)

// recorder fills in a result.
type recorder struct {
	*trial.Result
	spec    *sweep.Spec
	rows    int
	columns map[string]string // by the program's name
	// fault says why the latest report of the metric that ranks is of no use.
	fault error
}

// Record puts each metric's last value and its curve into a result, with its status.
// Only the metric that ranks can make it return an error.
func Record(result *trial.Result, spec *sweep.Spec, lines []Line) error {
	result.Status = trial.OK
	result.Epochs = map[string][]float64{}
	if result.Texts == nil {
		result.Texts = map[string]string{}
	}
	r := &recorder{Result: result, spec: spec, columns: map[string]string{}}
	for _, l := range lines {
		if l.broken == "" {
			r.rows++
		}
	}
	numbered := false
	counter := epochCounter{perLine: spec.Command.Metrics.Stdout == nil}
	for _, l := range lines {
		if l.broken != "" {
			r.skip(l.broken)
			continue
		}
		row := len(r.EpochNumbers)
		epoch := counter.next(l)
		if l.numbered() {
			epoch = l.numbers[epochKey]
			numbered = true
		} else if numbered {
			epoch = r.EpochNumbers[row-1]
		}
		r.EpochNumbers = append(r.EpochNumbers, epoch)
		r.add(l, row)
	}
	return r.check()
}

// epochCounter numbers the lines of a program that does not. A script may print an epoch's
// metrics on several lines, so there a new epoch begins only when a metric comes again.
type epochCounter struct {
	perLine bool
	epoch   float64
	seen    map[string]float64
}

func (c *epochCounter) next(l Line) float64 {
	isNew := c.perLine || c.seen == nil
	for name := range l.numbers {
		_, again := c.seen[name]
		isNew = isNew || again
	}
	if isNew {
		c.epoch++
		c.seen = map[string]float64{}
	}
	maps.Copy(c.seen, l.numbers)
	return c.epoch
}

func (r *recorder) skip(line string) {
	const cause = `is not a JSON object such as {"loss": 0.5}`
	r.Note = "a line of $PCSWEEP_METRICS was left out, since it " + cause
	if strings.Contains(line, r.spec.Metric) {
		r.fault = fmt.Errorf("the line %.80q of $PCSWEEP_METRICS %s", line, cause)
	}
}

func (r *recorder) column(name string) string {
	if r.columns[name] == "" {
		r.columns[name] = r.spec.MetricColumn(name)
	}
	return r.columns[name]
}

func (r *recorder) add(l Line, row int) {
	for name, text := range l.texts {
		if column := r.column(name); column == r.spec.Metric {
			r.fault = fmt.Errorf("%q must be a number, and is %.80q", name, text)
		} else if len(r.Texts) < mostMetrics {
			r.Texts[column] = fmt.Sprintf("%.*s", longestText, strings.ToValidUTF8(text, "\ufffd"))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.numbers)) {
		if name != epochKey {
			r.addNumber(r.column(name), row, l.numbers[name])
		}
	}
}

func (r *recorder) addNumber(column string, row int, x float64) {
	ranks := column == r.spec.Metric
	if r.Epochs[column] == nil {
		if !ranks && (len(r.Epochs) >= mostMetrics || (len(r.Epochs)+1)*r.rows > mostValues) {
			r.Note = fmt.Sprintf("some metrics were left out, beyond %d of them or %d values", mostMetrics, mostValues)
			return
		}
		r.Epochs[column] = slices.Repeat([]float64{math.NaN()}, r.rows)
	}
	r.Values[column] = x
	r.Epochs[column][row] = x
	if math.IsNaN(x) {
		r.Epochs[column][row] = math.Inf(1) // see Result.Judge
	}
	if !ranks {
		return
	}
	r.fault = nil
	if (math.IsNaN(x) || math.IsInf(x, 0)) && r.Is(trial.OK) {
		r.Status = trial.Diverged
		r.Error = fmt.Sprintf("%s was %v at epoch %v", column, x, r.EpochNumbers[row])
	}
}

func (r *recorder) check() error {
	metric := r.spec.Metric
	sources := r.spec.Command.Metrics
	switch {
	case r.fault != nil:
		return r.fault
	case r.Epochs[metric] != nil:
		return nil
	case len(r.Epochs) > 0:
		return fmt.Errorf("the program did not report the metric %q %s", metric, phrase.Hint(metric, slices.Sorted(maps.Keys(r.Epochs))))
	case sources.Stdout != nil:
		return fmt.Errorf("no line of the program's output matched %q with a number; make `metrics` fit what it prints", strings.Join(sources.Stdout, " or "))
	case sources.CSV+sources.TensorBoard != "":
		return fmt.Errorf("the program wrote no metric to %s; make `metrics` name the path that it writes, relative to its own folder", strings.TrimSpace(sources.CSV+" "+sources.TensorBoard))
	case r.spec.Command.Function != "":
		return fmt.Errorf("the function reported no metric; it must return a number, or a dict with %q", metric)
	}
	return fmt.Errorf(`the program reported no metric; say where it prints or writes %s, as in metrics: {stdout: '%[1]s=(?P<%[1]s>\S+)'}, `+
		`or have it append {%[1]q: 0.5} to the file $PCSWEEP_METRICS`, metric)
}
