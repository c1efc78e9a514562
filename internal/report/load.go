package report

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// Tables names the tables that a report is made from.
var Tables = []string{
	"summary", "trials", "epochs", "bias_variance", "comparisons", "running_time", "conditioning", "attributions", "explanation_quality",
}

// The report lists this many diverged and failed trials.
const mostTroubles = 200

// Report is what a run's tables say.
type Report struct {
	run      *ledger.Run
	tables   *analysis.Tables
	sections []*section
	troubles []trouble
	hardware map[string]int
	notes    []string
}

// trouble is a trial that diverged or failed.
type trouble struct {
	Dataset, Config, Status, Cause, ID string
	Seed                               any
}

// loader reads the tables into a Report.
type loader struct {
	*Report
	byName  map[string]*section
	configs map[string]*config
	leading map[string]bool
}

// Load reads a report's content from the tables that Tables names.
func Load(ctx context.Context, l *ledger.Ledger, run *ledger.Run, s *study.Study, tables *analysis.Tables) (*Report, error) {
	r := loader{
		Report: &Report{run: run, tables: tables, hardware: map[string]int{}, notes: tables.Notes},
		byName: map[string]*section{}, configs: map[string]*config{}, leading: map[string]bool{},
	}
	methods := s.Params[slices.IndexFunc(s.Params, func(p sweep.Param) bool { return p.Name == sweep.MethodParam })].Choices
	for i, d := range run.Spec.Datasets {
		info, err := l.Info(ctx, run, i)
		if err != nil {
			return nil, err
		} else if info == nil {
			continue
		}
		section := &section{spec: run.Spec, info: info, methods: methods}
		if section.spectrum, err = analysis.FindSpectrum(ctx, l, run, info); err != nil {
			return nil, err
		}
		r.sections, r.byName[d.Name] = append(r.sections, section), section
	}
	for _, step := range []func() error{r.summary, r.perConfig, r.runningTime, r.trials, r.epochs, r.conditioning, r.explanations} {
		if err := cmp.Or(ctx.Err(), step()); err != nil {
			return nil, err
		}
	}
	if err := r.examples(ctx, l, s); err != nil {
		return nil, err
	}
	return r.Report, r.changes(ctx, l, s)
}

// read visits a table's rows: all of them, or only those of the given configurations.
func (r loader) read(name string, only map[string]bool, visit func(*section, *config, record)) error {
	reader, err := r.tables.Reader(name)
	if err != nil {
		return err
	}
	index, key := map[string]int{}, ""
	for i, c := range reader.Columns {
		index[c.Name] = i
	}
	if only != nil {
		key = "config_id"
	}
	return reader.RowsWith(key, only, func(row table.Row) error {
		rec := record{index, row}
		if s := r.byName[rec.text("dataset")]; s != nil {
			visit(s, r.configs[rec.text("config_id")], rec)
		}
		return nil
	})
}

func (r record) numbers(columns ...string) map[string]float64 {
	numbers := make(map[string]float64, len(columns))
	for _, column := range columns {
		numbers[column] = r.number(column)
	}
	return numbers
}

func (r loader) summary() error {
	spec := r.run.Spec
	columns := []string{"seeds_ok", "seeds_diverged", "seeds_failed", "r_mean"}
	for _, name := range slices.Compact([]string{spec.Metric, testedMetric(spec), "test_accuracy", "principal_angle_deg"}) {
		columns = append(columns, name+"_mean", name+"_ci_low", name+"_ci_high")
	}
	levels := make([]map[any]int, len(spec.Axes))
	for i, axis := range spec.Axes {
		levels[i] = map[any]int{nil: -1}
		for level, text := range axis.Values {
			levels[i][axis.Cell(sweep.Config{axis.Name: text})] = level
		}
	}
	err := r.read("summary", nil, func(s *section, _ *config, row record) {
		c := &config{id: strings.Clone(row.text("config_id")), rank: int(row.number("rank")), summary: row.numbers(columns...)}
		for i, axis := range spec.Axes {
			c.levels = append(c.levels, levels[i][row.cell(axis.Name)])
		}
		c.ranked, c.tested = slices.Repeat([]float64{math.NaN()}, len(spec.Seeds)), slices.Repeat([]float64{math.NaN()}, len(spec.Seeds))
		s.configs, r.configs[c.id] = append(s.configs, c), c
	})
	for _, s := range r.sections {
		slices.SortFunc(s.configs, func(a, b *config) int { return a.rank - b.rank })
		for _, c := range s.leaders() {
			c.detail, r.leading[c.id] = &detail{map[string][][]float64{}, map[string]float64{}}, true
		}
	}
	return err
}

func (r loader) perConfig() error {
	return cmp.Or(
		r.read("bias_variance", nil, func(_ *section, c *config, row record) { c.biasVariance = row.numbers("brier_bias2", "brier_variance") }),
		r.read("comparisons", nil, func(_ *section, c *config, row record) {
			c.comparison = row.numbers("difference", "corrected_ci_low", "corrected_ci_high", "p_holm")
		}),
	)
}

func (r loader) runningTime() error {
	trials := map[*section]map[string]int{}
	err := r.read("running_time", nil, func(s *section, _ *config, row record) {
		if trials[s] == nil {
			trials[s] = map[string]int{}
		}
		hardware := strings.Clone(row.text("hardware"))
		trials[s][hardware] += int(row.number("seeds"))
		r.hardware[hardware] += int(row.number("seeds"))
	})
	for s, counts := range trials {
		s.hardware = slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
	}
	return cmp.Or(err, r.read("running_time", nil, func(s *section, c *config, row record) {
		if row.text("hardware") == s.hardware && row.number("seeds") > c.time["seeds"] {
			c.time = row.numbers("seeds", "seeds_reached", "pca_seconds", "frozen_epoch_seconds", "unfrozen_epoch_seconds", "total_seconds", "seconds_to_baseline")
		}
	}))
}

func (r loader) trials() error {
	spec, places := r.run.Spec, map[any]int{}
	for place, seed := range spec.Seeds {
		places[seed] = place
	}
	return r.read("trials", nil, func(s *section, c *config, row record) {
		id := strings.Clone(row.text("trial_id"))
		if row.text("status") != ledger.OK {
			if len(r.troubles) < mostTroubles {
				r.troubles = append(r.troubles, trouble{s.info.Name, s.describe(c), row.text("status"), row.text("error"), id, row.cell("seed")})
			}
			return
		}
		place := places[row.cell("seed")]
		c.ranked[place], c.tested[place] = row.number(spec.Metric), row.number(testedMetric(spec))
		c.unfrozenAt.add(row.number("unfrozen_at"))
		s.majority.add(row.number("test_majority_rate"))
		s.rowRatio.add(row.number("test_rows") / row.number("train_rows"))
		if c.detail != nil {
			if c.detail.pcaSeconds[id] = math.NaN(); row.text("hardware") == s.hardware {
				c.detail.pcaSeconds[id] = row.number("pca_seconds")
			}
		}
	})
}

func (r loader) epochs() error {
	return r.read("epochs", r.leading, func(_ *section, c *config, row record) {
		pca, ok := c.detail.pcaSeconds[row.text("trial_id")]
		if !ok {
			return
		}
		epoch := int(row.number("epoch")) - 1
		c.detail.add("seconds", epoch, pca+row.number("train_seconds"))
		for _, column := range curveColumns {
			c.detail.add(column, epoch, row.number(column))
		}
	})
}

func (r loader) conditioning() error {
	return r.read("conditioning", r.leading, func(_ *section, c *config, row record) {
		for _, column := range []string{"condition_raw", "condition_projected"} {
			c.detail.add(column, 0, row.number(column))
		}
		for _, column := range []string{"noise_gain", "noise_bound"} {
			layers, _ := row.cell(column).([]float64)
			for layer, x := range layers {
				c.detail.add(column, layer, x)
			}
		}
	})
}
