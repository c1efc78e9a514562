package artifacts

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"
)

const probesFolder = "probes"

// Probe makes each kind of request that pcsweep needs, on an object of its own, and says which failed.
func Probe(ctx context.Context, s Store) (err error) {
	name := rand.Text()
	key := probesFolder + "/" + name
	content := bytes.Repeat([]byte(name), 1000)
	if err := write(ctx, s, key, content, Replace); err != nil {
		return fmt.Errorf("writing: %w", err)
	}
	defer func() {
		if deleteErr := DeleteAll(ctx, s, []string{key}); err == nil && deleteErr != nil {
			err = fmt.Errorf("deleting: %w", deleteErr)
		}
	}()
	stored, err := getBytes(ctx, s, key)
	if err != nil {
		return fmt.Errorf("reading: %w", err)
	}
	if !bytes.Equal(stored, content) {
		return fmt.Errorf("reading: %w", Damaged(s, key))
	}
	names, err := s.List(ctx, probesFolder)
	if err != nil {
		return fmt.Errorf("listing: %w", err)
	}
	if !slices.Contains(names, name) {
		return fmt.Errorf("listing: %w: %s does not list what it has just stored", ErrUnusable, s)
	}
	return nil
}

// Persist repeats a write for as long as the store is unavailable, up to two minutes.
// It is for work that would be costly to do again.
func Persist(ctx context.Context, write func() error) error {
	const patience, pause = 2 * time.Minute, time.Second
	deadline := time.Now().Add(patience)
	for {
		err := write()
		if !errors.Is(err, ErrUnavailable) || time.Now().After(deadline) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
	}
}
