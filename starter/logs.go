package starter

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
)

func (a *app) logsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "logs TRIAL",
		Short: "Print what a trial's program printed",
		Long: `Logs prints the output of a trial of the study command, from the store alone. TRIAL
is an id or its beginning. The trial may have failed, or still be running.`,
		Example: "  pcsweep logs 3fa9",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one trial; `pcsweep results NAME --table trials` lists their ids")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.logs(cmd.Context(), args[0]) },
	}
}

func (a *app) logs(ctx context.Context, prefix string) error {
	l, err := a.openLedger()
	if err != nil {
		return err
	}
	trial, err := l.FindTrial(ctx, a.project, prefix)
	if err != nil {
		return err
	} else if trial.Run.Spec.Command == nil {
		return usagef("trial %s is of the study %s, which runs no program and so has no log; see `pcsweep results %s --table trials`",
			trial.ID, trial.Run.Spec.Study, shellWord(trial.Run.Name))
	}
	output, found, err := l.Log(ctx, trial.ID)
	switch {
	case err != nil:
		return err
	case !found:
		return usagef("trial %s has no log yet; see `pcsweep status %s`", trial.ID, shellWord(trial.Run.Name))
	case len(output) == 0:
		a.console.Printf("The program of trial %s printed nothing.", trial.ID)
	}
	_, err = a.out.Write(output)
	return err
}
