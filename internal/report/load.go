package report

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// The report lists this many diverged and failed trials.
const mostTroubles = 200

// Report is what a run's tables say.
type Report struct {
	run      *ledger.Run
	parts    *parts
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
		Report: &Report{run: run, parts: partsOf(s), tables: tables, hardware: map[string]int{}, notes: tables.Notes},
		byName: map[string]*section{}, configs: map[string]*config{}, leading: map[string]bool{},
	}
	methods := methodsOf(s, run.Spec)
	for i, d := range run.Spec.Datasets {
		info, err := l.Info(ctx, run, i)
		if err != nil {
			return nil, err
		} else if info == nil {
			continue
		}
		section := &section{spec: run.Spec.On(info.Data.Variant), parts: r.parts, info: info, methods: methods}
		if err := section.loadSearch(ctx, l, run); err != nil {
			return nil, err
		}
		r.sections, r.byName[d.Name] = append(r.sections, section), section
	}
	for _, step := range []func() error{r.summary, r.comparisons, r.trials} {
		if err := cmp.Or(ctx.Err(), step()); err != nil {
			return nil, err
		}
	}
	if err := r.parts.load(r, ctx, l, s); err != nil {
		return nil, err
	}
	return r.Report, r.changes(ctx, l, s)
}

// methodsOf returns the one method "" for a study that has none.
func methodsOf(s *study.Study, spec *sweep.Spec) []string {
	if i := slices.IndexFunc(s.Params, func(p sweep.Param) bool { return p.Name == sweep.MethodParam }); i >= 0 && s.Params[i].Choices != nil {
		return s.Params[i].Choices
	} else if swept := spec.Values(sweep.MethodParam); swept != nil {
		return swept
	}
	return []string{""}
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

func (r loader) summary() error {
	spec := r.run.Spec
	columns := []string{"seeds_ok", "seeds_diverged", "seeds_failed", "seeds_stopped"}
	for _, name := range append([]string{spec.Metric, testedMetric(spec)}, r.parts.means...) {
		columns = append(columns, name+"_mean", name+"_ci_low", name+"_ci_high")
	}
	levels := map[string][]map[any]int{} // by data set, axis and cell
	for _, s := range r.sections {
		for i, axis := range s.spec.Axes {
			levels[s.info.Name] = append(levels[s.info.Name], map[any]int{nil: -1})
			for level, text := range axis.Values {
				levels[s.info.Name][i][axis.Cell(sweep.Config{axis.Name: text})] = level
			}
		}
	}
	err := r.read("summary", nil, func(s *section, _ *config, row record) {
		c := &config{id: strings.Clone(row.text("config_id")), rank: int(row.number("rank")), summary: row.numbers(columns...)}
		for i, axis := range spec.Axes {
			c.levels = append(c.levels, levels[s.info.Name][i][row.cell(axis.Name)])
		}
		c.ranked, c.tested = slices.Repeat([]float64{math.NaN()}, len(spec.Seeds)), slices.Repeat([]float64{math.NaN()}, len(spec.Seeds))
		s.configs, r.configs[c.id] = append(s.configs, c), c
	})
	for _, s := range r.sections {
		slices.SortStableFunc(s.configs, func(a, b *config) int { return a.rank - b.rank })
		for _, c := range s.leaders() {
			c.detail, r.leading[c.id] = &detail{map[string][][]float64{}, map[string]float64{}}, true
		}
	}
	return err
}

func (r loader) comparisons() error {
	return r.read("comparisons", nil, func(_ *section, c *config, row record) {
		c.comparison = row.numbers("difference", "corrected_ci_low", "corrected_ci_high", "p_holm")
	})
}

func (r loader) trials() error {
	spec, places := r.run.Spec, map[any]int{}
	for place, seed := range spec.Seeds {
		places[seed] = place
	}
	return r.read("trials", nil, func(s *section, c *config, row record) {
		id := strings.Clone(row.text("trial_id"))
		if status := row.text("status"); status != ledger.OK {
			if status != ledger.Stopped && len(r.troubles) < mostTroubles {
				r.troubles = append(r.troubles, trouble{s.info.Name, s.describe(c), row.text("status"), row.text("error"), id, row.cell("seed")})
			}
			return
		}
		place := places[row.cell("seed")]
		c.ranked[place], c.tested[place] = row.number(spec.Metric), row.number(testedMetric(spec))
		if s.info.Data.Kind == sweep.Tabular {
			s.rowRatio.add(row.number("test_rows") / row.number(r.parts.trainRows))
		}
		if hardware := row.text("hardware"); hardware != "" {
			r.hardware[strings.Clone(hardware)]++
		}
	})
}

// inner returns a map within a map, after making it if need be.
func inner[K, L comparable, V any](outer map[K]map[L]V, key K) map[L]V {
	if outer[key] == nil {
		outer[key] = map[L]V{}
	}
	return outer[key]
}
