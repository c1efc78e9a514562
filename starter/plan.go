package starter

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/memory"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

type planOptions struct {
	sweepFlags
	slots uint16
	json  bool
}

func (a *app) planCommand() *cobra.Command {
	var o planOptions
	cmd := &cobra.Command{
		Use:   "plan FILE | plan --data FILE",
		Short: "Count a sweep's trials, and estimate its time and memory",
		Long: `Plan checks a sweep file and its data, counts the trials, says how many are
already stored, and estimates the time and memory for the others on cores like
this machine's. It runs no trial and stores nothing.`,
		Example: "  pcsweep plan examples/paper-tabular.yaml",
		RunE:    func(cmd *cobra.Command, args []string) error { return a.plan(cmd.Context(), &o, args) },
	}
	o.bind(cmd)
	cmd.Flags().Uint16Var(&o.slots, "slots", 0, "`number` of trials that will train at once (default: one per core)")
	cmd.Flags().BoolVar(&o.json, "json", false, "print one JSON object")
	return cmd
}

type planCounts struct {
	Total  int `json:"total"`
	Reused int `json:"reused"`
}

type datasetPlan struct {
	Name       string     `json:"name"`
	Hash       string     `json:"hash"`
	Rows       int        `json:"rows"`
	Features   int        `json:"features"`
	Classes    int        `json:"classes"`
	Trials     planCounts `json:"trials"`
	CPUSeconds float64    `json:"cpu_seconds"`
	SlotBytes  int64      `json:"slot_memory_bytes"`

	epochs, sharedEpochs int
}

type sweepPlan struct {
	Name         string        `json:"name"`
	Trials       planCounts    `json:"trials"`
	Slots        int           `json:"slots"`
	CPUSeconds   float64       `json:"cpu_seconds"`
	Seconds      float64       `json:"seconds"`
	Bytes        int64         `json:"memory_bytes"`
	Datasets     []datasetPlan `json:"datasets"`
	SharedEpochs int           `json:"shared_epochs,omitempty"`

	epochs   int
	unpriced bool // the user's program, of which nothing is known
}

// A local run takes this much before it has any data.
const baseBytes = 300 << 20

func (a *app) plan(ctx context.Context, o *planOptions, args []string) error {
	source, err := o.read(ctx, args)
	if err != nil {
		return err
	}
	l, err := a.openRepo()
	if err != nil {
		return err
	}
	a.console.Note(source.spec.Notes...)
	whole := sweepPlan{Name: source.spec.Name, Slots: source.spec.AtOnce(cmp.Or(int(o.slots), runtime.GOMAXPROCS(0)))}
	planned := map[string]bool{}
	trials := map[string]bool{}
	for i := range source.spec.Datasets {
		d, err := a.planDataset(ctx, l, source, i, whole.Slots, trials)
		if err != nil {
			return err
		}
		grid := d.Hash + source.spec.Datasets[i].Variant().Own()
		if planned[grid] { // it shares all the trials of an earlier one, even those that a search has yet to choose
			d.Trials.Reused = d.Trials.Total
			d.CPUSeconds = 0
		} else {
			whole.epochs += d.epochs
			whole.SharedEpochs += d.sharedEpochs
		}
		if source.spec.Command != nil {
			d.CPUSeconds = 0
			whole.unpriced = true
		}
		planned[grid] = true
		whole.Datasets = append(whole.Datasets, d)
		whole.Trials = planCounts{whole.Trials.Total + d.Trials.Total, whole.Trials.Reused + d.Trials.Reused}
		whole.CPUSeconds += d.CPUSeconds
		// Reading holds the whole table, and ends before any slot starts.
		data := max(8*int64(d.Rows)*int64(d.Features), d.SlotBytes*int64(whole.Slots))
		whole.Bytes = max(whole.Bytes, baseBytes+data+min(data, memory.Slack))
	}
	whole.Seconds = whole.CPUSeconds / float64(max(1, min(whole.Slots, whole.Trials.Total-whole.Trials.Reused)))
	if o.json {
		return a.printJSON(whole)
	}
	if mayTrainFewer(source.spec) {
		a.console.Printf("These are upper bounds, since the search decides as it goes how much it trains.")
	}
	return a.printPlan(whole)
}

// planDataset counts as reused the trials that earlier data sets will compute, and adds its own to those.
func (a *app) planDataset(ctx context.Context, l *repo.Repo, s *source, i, slots int, earlier map[string]bool) (datasetPlan, error) {
	study, err := registry.Find(s.spec.Study)
	if err != nil {
		return datasetPlan{}, err
	}
	table, info, err := a.load(ctx, s, i)
	if err != nil {
		return datasetPlan{}, err
	}
	a.console.Note(info.Brief()...)
	run := &repo.Run{Run: protocol.Run{Project: a.project, Name: s.spec.Name, ID: repo.NewRunID(time.Now())}, Spec: s.spec}
	run.Format = artifacts.StoreFormat
	part, err := l.PartBefore(ctx, run, info, repo.Turn{})
	if err != nil {
		return datasetPlan{}, err
	}
	if s.spec.Device != sweep.CUDA { // the slots are cores, and the number of GPUs is not known here
		part.PoolSize = slots
	}
	declared := *study.Study
	if study.Calibrate != nil {
		declared.Estimate = study.Calibrate(table)
	}
	p, err := part.Plan(ctx, &declared)
	if err != nil {
		return datasetPlan{}, err
	}
	a.console.Note(part.Repeats.Notes(info.Name)...)
	out := datasetPlan{
		Name: info.Name, Hash: info.Data.Hash, Rows: info.Rows, Features: len(info.FeatureNames), Classes: len(info.ClassNames),
		Trials: planCounts{p.Trials.Total, p.Trials.Reused},
	}
	for batch := range p.Batches() {
		out.add(batch, study.Length, earlier)
	}
	return out, nil
}

// add counts some work. A trial that an earlier data set has too counts as stored.
func (d *datasetPlan) add(p *scheduler.Plan, length string, earlier map[string]bool) {
	seconds := p.Seconds()
	for _, pack := range p.Train {
		for _, item := range pack.Items {
			if earlier[item.ID] {
				d.Trials.Reused++
				seconds -= pack.Seconds / float64(len(pack.Items))
			}
			earlier[item.ID] = true
		}
	}
	d.CPUSeconds += max(0, seconds)
	d.SlotBytes = max(d.SlotBytes, int64(min(p.Bytes(), 1<<46)))
	epochs, shared := p.Epochs(length)
	d.epochs += epochs
	d.sharedEpochs += shared
}

// ifAny leaves blank a count that the data does not have.
func ifAny(count int) any {
	if count == 0 {
		return nil
	}
	return count
}

func (a *app) printPlan(p sweepPlan) error {
	counts := fmt.Sprintf("%s: %s, %d already stored, %d to compute.", p.Name, phrase.Count(p.Trials.Total, "trial"), p.Trials.Reused, p.Trials.Total-p.Trials.Reused)
	if p.unpriced {
		_, err := fmt.Fprintf(a.out, "%s\nTime and memory depend on the program.\n", counts)
		return err
	}
	if p.SharedEpochs > 0 {
		counts += fmt.Sprintf("\nTrials that start alike share their training, which saves %d of their %d epochs.", p.SharedEpochs, p.epochs)
	}
	out := render.NewAligned(a.out)
	out.Row("dataset", "rows", "features", "classes", "trials", "stored", "core time", "memory per slot")
	for _, d := range p.Datasets {
		out.Row(d.Name, ifAny(d.Rows), ifAny(d.Features), ifAny(d.Classes), d.Trials.Total, d.Trials.Reused, phrase.Duration(d.CPUSeconds), phrase.Bytes(float64(d.SlotBytes)))
	}
	if err := out.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(a.out, "\n%s\nRoughly %s and %s on %s.\n", counts,
		phrase.Duration(p.Seconds), phrase.Bytes(float64(p.Bytes)), phrase.Count(p.Slots, "slot"))
	return err
}
