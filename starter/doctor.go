package starter

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/starter/internal/doctor"
	"github.com/pcsweep/pcsweep/starter/internal/embedded"
)

type doctorOptions struct {
	pools  []string
	device string
	json   bool
}

func (a *app) doctorCommand() *cobra.Command {
	var o doctorOptions
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check a set-up, and say what to change",
		Long: `Doctor checks Temporal, the store's permissions, the pools and this machine's GPU.
It writes one small object to the store, and deletes it again.

Exit codes: 0 sweeps can run, 1 a check failed, 2 bad usage.`,
		Example: "  pcsweep doctor\n  pcsweep doctor --temporal temporal:7233 --store s3://sweeps --pool gpu",
		Args: func(cmd *cobra.Command, args []string) error {
			return errors.Join(noArguments(cmd, args), checkPools(o.pools), checkDevice(o.device))
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd.Context(), o) },
	}
	cmd.Flags().StringSliceVar(&o.pools, "pool", nil, "`name` of a pool that must have a worker, besides control and cpu; may be repeated")
	cmd.Flags().StringVar(&o.device, "device", sweep.CPU, "`device` that this machine must have, cpu or cuda")
	cmd.Flags().BoolVar(&o.json, "json", false, "print one JSON array")
	return cmd
}

func (a *app) doctor(ctx context.Context, o doctorOptions) error {
	var exam doctor.Exam
	store := ""
	if l, err := a.openRepo(); err != nil {
		exam.Fail("store", err, "")
	} else {
		store = l.Store.String()
		exam.Store(ctx, l)
	}
	a.examineTemporal(ctx, &exam, store, o.pools)
	exam.GPU(o.device == sweep.CUDA)

	if err := a.printExam(exam.Findings, o.json); err != nil {
		return err
	}
	if failed := exam.Failed(); failed > 0 {
		return fmt.Errorf("%s failed", phrase.Count(failed, "check"))
	}
	return nil
}

func (a *app) examineTemporal(ctx context.Context, exam *doctor.Exam, store string, pools []string) {
	c, err := a.connect(ctx, slog.DiscardHandler)
	switch {
	case err != nil:
		exam.Fail("temporal", err, "check --temporal or TEMPORAL_ADDRESS, and the TEMPORAL_TLS_… and TEMPORAL_API_KEY variables")
	case c == nil && !embedded.Present:
		exam.Fail("temporal", errors.New("this build has no embedded server"), "name a cluster with --temporal or TEMPORAL_ADDRESS")
	case c == nil:
		exam.Pass("temporal", "embedded; `run` and `up` start it, with a worker")
	default:
		defer c.close()
		if c.local != nil { // its one worker stands in for every pool
			pools = nil
		}
		if c.local != nil && !c.local.Guarded {
			exam.Warn("access", "any account on this machine can run programs through the embedded server", "do not share the machine")
		}
		if exam.Temporal(ctx, c.cluster()) {
			exam.Pools(ctx, c.cluster(), slices.Concat([]string{protocol.ControlPool, protocol.CPUPool}, pools), store)
		}
	}
}

func (a *app) printExam(findings []doctor.Finding, json bool) error {
	if json {
		return a.printJSON(findings)
	}
	out := render.NewAligned(a.out)
	for _, f := range findings {
		out.Row(f.Result, f.Check, strings.ReplaceAll(f.Detail, "\n", "; "))
		if f.Advice != "" {
			out.Row("", "", "→ "+f.Advice)
		}
	}
	return out.Flush()
}
