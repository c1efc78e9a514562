package starter

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/render"
)

func (a *app) workersCommand() *cobra.Command {
	var json bool
	cmd := &cobra.Command{
		Use:   "workers",
		Short: "List the workers, and say why any takes no work",
		Long: `Workers lists who serves each pool. A worker is ready, aside while it is unwell,
or for two minutes after it has gone, stopped or lost.`,
		Example: "  pcsweep workers --temporal temporal:7233",
		Args:    noArguments,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.workers(cmd.Context(), json) },
	}
	cmd.Flags().BoolVar(&json, "json", false, "print one JSON array")
	return cmd
}

// listedWorker is a worker as --json prints it.
type listedWorker struct {
	protocol.Worker
	State string `json:"state"`
}

func (a *app) workers(ctx context.Context, json bool) error {
	workers, err := a.roster(ctx)
	if err != nil {
		return err
	}
	listed := []listedWorker{}
	for _, w := range workers {
		listed = append(listed, listedWorker{w, stateOfWorker(w)})
	}
	if json {
		return a.printJSON(listed)
	}
	if len(listed) == 0 {
		a.console.Printf("No worker is running. Start one with `pcsweep worker` on a cluster, or `pcsweep up` on one machine.")
		return nil
	}
	return a.printWorkers(listed)
}

func (a *app) roster(ctx context.Context) ([]protocol.Worker, error) {
	c, err := a.connect(ctx, slog.DiscardHandler)
	if c == nil || err != nil {
		return nil, err
	}
	defer c.close()
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	return c.cluster().Roster(ctx, protocol.ControlPool, protocol.CPUPool)
}

func stateOfWorker(w protocol.Worker) string {
	switch {
	case w.Stopped:
		return "stopped"
	case !w.Alive():
		return "lost"
	case w.Trouble != "":
		return "aside"
	}
	return "ready"
}

func (a *app) printWorkers(workers []listedWorker) error {
	out := render.NewAligned(a.out)
	out.Row("worker", "state", "pools", "busy slots", "memory", "gpus", "commands", "version")
	var causes []string
	for _, w := range workers {
		var slots, memory, gpus, commands any
		if w.Total.CPUs > 0 { // otherwise it is known only by its polls
			slots = fmt.Sprintf("%d/%d", w.Busy, w.Total.CPUs)
			memory = phrase.Bytes(float64(w.Total.Memory))
			gpus = w.Total.GPUs
			commands = w.Commands
		}
		out.Row(w.Name, w.State, strings.Join(w.Pools, ","), slots, memory, gpus, commands, cmp.Or(w.Version, "-"))
		causes = append(causes, causesOf(w)...)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	for _, cause := range causes {
		if _, err := fmt.Fprintln(a.out, render.Printable(cause)); err != nil {
			return err
		}
	}
	return nil
}

func causesOf(w listedWorker) (causes []string) {
	if w.State == "lost" {
		causes = append(causes, fmt.Sprintf("%s was last heard from %s ago", w.Name, phrase.Duration(time.Since(w.Seen).Seconds())))
	}
	if w.Trouble != "" {
		causes = append(causes, fmt.Sprintf("%s has stepped aside: %s", w.Name, w.Trouble))
	}
	for _, r := range w.Refusals {
		causes = append(causes, fmt.Sprintf("%s cannot serve %s/%s: %s", w.Name, r.Project, r.Sweep, r.Cause))
	}
	return causes
}
