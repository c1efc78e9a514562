package repo

import (
	"context"
	"crypto/rand"

	"github.com/pcsweep/pcsweep/artifacts"
)

// A process that crashes can record nothing. So a suspect trial gets a strike
// before it starts, and loses its strikes when it returns: those that are left
// count the times in a row that a process died with it.

// Strikes counts a trial's strikes.
func (l *Repo) Strikes(ctx context.Context, trial string) (int, error) {
	names, err := l.Store.List(ctx, artifacts.StrikesFolder(trial))
	return len(names), err
}

// Strike adds one.
func (l *Repo) Strike(ctx context.Context, trial string) error {
	return artifacts.WriteJSON(ctx, l.Store, artifacts.StrikesFolder(trial, rand.Text()), struct{}{}, l.newObject())
}

// ClearStrikes removes them all.
func (l *Repo) ClearStrikes(ctx context.Context, trial string) error {
	return artifacts.DeleteFolder(ctx, l.Store, artifacts.StrikesFolder(trial))
}
