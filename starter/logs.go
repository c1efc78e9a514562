package starter

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/repo"
)

func (a *app) logsCommand() *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use:   "logs TRIAL",
		Short: "Print what a trial's program printed",
		Long: `Logs prints the output of a trial of the study command, from the store alone. TRIAL
is an id or its beginning. The trial may have failed, or still be running.`,
		Example: "  pcsweep logs 3fa9\n  pcsweep logs -f 3fa9",
		Args:    oneTrial,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.logs(cmd.Context(), args[0], follow) },
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing until the trial ends")
	return cmd
}

// oneTrial accepts a trial's id.
func oneTrial(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return errors.New("name one trial; `pcsweep results NAME --table trials` lists their ids")
	}
	return nil
}

func (a *app) findTrial(ctx context.Context, prefix string) (*repo.Repo, repo.Place, error) {
	l, err := a.openRepo()
	if err != nil {
		return nil, repo.Place{}, err
	}
	place, err := l.FindTrial(ctx, a.project, prefix)
	if !errors.Is(err, repo.ErrUnknown) {
		return l, place, err
	}
	if _, sweepErr := l.Find(ctx, a.project, prefix, ""); sweepErr == nil {
		name := phrase.ShellWord(prefix)
		err = usagef("%q is a sweep, and this needs a trial's id; `pcsweep best %s` gives the winner's, and `pcsweep results %[2]s --table trials` all", prefix, name)
	}
	return l, place, err
}

func (a *app) logs(ctx context.Context, prefix string, follow bool) error {
	l, trial, err := a.findTrial(ctx, prefix)
	switch {
	case err != nil:
		return err
	case trial.Run.Spec.Command == nil:
		return usagef("trial %s is of the study %s, which runs no program and so has no log; see `pcsweep results %s --table trials`",
			trial.ID, trial.Run.Spec.Study, phrase.ShellWord(trial.Run.Name))
	case follow:
		return a.followLog(ctx, l, trial)
	}
	log, found, err := l.Log(ctx, trial.ID)
	switch {
	case err != nil:
		return err
	case !found:
		return usagef("trial %s has no log yet; see `pcsweep status %s`", trial.ID, phrase.ShellWord(trial.Run.Name))
	case len(log.Output) == 0:
		a.console.Printf("The program of trial %s printed nothing.", trial.ID)
	}
	_, err = a.out.Write(log.Output)
	return err
}

func (a *app) followLog(ctx context.Context, l *repo.Repo, trial repo.Place) error {
	var shown repo.Log
	for over := false; ; {
		log, _, err := l.Log(ctx, trial.ID)
		if err != nil {
			return err
		}
		if shown.Written > 0 && log.Attempt != shown.Attempt {
			a.console.Printf("The program was started again.")
		}
		fresh := log.Since(shown)
		if _, err := a.out.Write(fresh); err != nil {
			return err
		}
		shown = log
		if over || log.EndedIn == trial.Run.ID && trial.Run.Spec.Retries == 0 {
			return nil
		}
		if len(fresh) == 0 {
			if over, err = isOver(ctx, l, trial); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// isOver reports whether a trial or its run has ended.
func isOver(ctx context.Context, l *repo.Repo, trial repo.Place) (bool, error) {
	ended, err := l.Ended(ctx, trial.Run)
	if ended != nil || err != nil {
		return true, err
	}
	result, err := l.Result(ctx, trial)
	return result != nil, err
}
