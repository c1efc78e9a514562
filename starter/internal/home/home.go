// Package home lets the commands in one home folder share one embedded server.
//
// The owner holds server.lock for as long as it lives, so a killed one leaves
// nothing to clean up. Attached commands hold guests.lock, shared.
package home

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	retryDelay = 25 * time.Millisecond
	// launchTime is how long a command that was just launched may take to become the owner.
	launchTime = 2 * time.Second
)

// Home is the absolute path of a home folder.
type Home string

// Server describes a home's running server.
type Server struct {
	Address string `json:"address"`
	UI      string `json:"ui"`
	Store   string `json:"store"`
	// Dashboard is the dashboard's address, without a token. It is empty if none is served.
	Dashboard string `json:"dashboard,omitempty"`
	// Token is the dashboard's, unless the user has chosen it.
	Token string `json:"token,omitempty"`
	// Guarded says whether only the owner's account may use it.
	Guarded bool `json:"guarded,omitempty"`
	// Boot differs each time a server starts. It is empty under `up`, whose
	// sweeps go on when a server starts again.
	Boot string `json:"boot,omitempty"`
}

// Path returns a path inside the home.
func (h Home) Path(name string) string { return filepath.Join(string(h), name) }

// Running returns the home's server, or nil if none is ready.
func (h Home) Running() *Server {
	content, err := os.ReadFile(h.Path("server.json"))
	s := &Server{}
	if err != nil || json.Unmarshal(content, s) != nil || !h.owned() {
		return nil
	}
	return s
}

// Await is Running, but waits for a server that is starting, as after `pcsweep up &`.
func (h Home) Await(ctx context.Context) *Server {
	for began := time.Now(); ; time.Sleep(retryDelay) {
		if s := h.Running(); s != nil || ctx.Err() != nil || time.Since(began) > launchTime && !h.owned() {
			return s
		}
	}
}

func (h Home) owned() bool {
	owner := flock.New(h.Path("server.lock"), flock.SetFlag(os.O_RDONLY))
	defer owner.Close()
	free, err := owner.TryRLock()
	return !free && err == nil
}

// Seat is a command's place in a home: the owner's or a guest's.
type Seat struct {
	home          Home
	owner, guests *flock.Flock
	// Server is nil for an owner that has not yet published its own.
	Server *Server
}

// Join attaches to the home's server or, if there is none, becomes its owner.
func (h Home) Join(ctx context.Context) (*Seat, error) {
	if err := os.MkdirAll(string(h), 0o777); err != nil {
		return nil, fmt.Errorf("making the home: %w; choose another with --home", err)
	}
	s := &Seat{home: h, owner: flock.New(h.Path("server.lock")), guests: flock.New(h.Path("guests.lock"))}
	for {
		// This waits while an owner is closing.
		if _, err := s.guests.TryRLockContext(ctx, retryDelay); err != nil {
			return nil, err
		}
		owns, err := s.owner.TryLock()
		if owns {
			err = os.Remove(h.Path("server.json"))
			if errors.Is(err, fs.ErrNotExist) {
				err = nil
			}
		} else if s.Server = h.Running(); s.Server != nil {
			return s, nil
		}
		err = errors.Join(err, s.guests.Unlock())
		if owns || err != nil {
			return s, err
		}
		time.Sleep(retryDelay)
	}
}

// Owns reports whether this command runs the server.
func (s *Seat) Owns() bool { return s.owner.Locked() }

// Publish lets other commands attach to the owner's server.
func (s *Seat) Publish(server *Server) error {
	s.Server = server
	content, err := json.Marshal(server)
	if err != nil {
		return err
	}
	return os.WriteFile(s.home.Path("server.json"), content, 0o600) // a partial one does not parse
}

// AwaitGuests returns once the owner is alone, and admits no more guests. It
// calls waiting first if that is not so at once.
func (s *Seat) AwaitGuests(ctx context.Context, waiting func()) {
	// A command that is only looking for the server is gone within moments.
	glance, cancel := context.WithTimeout(ctx, 4*retryDelay)
	defer cancel()
	if alone, _ := s.guests.TryLockContext(glance, retryDelay); !alone {
		waiting()
		_, _ = s.guests.TryLockContext(ctx, retryDelay)
	}
}

// Leave gives up the seat.
func (s *Seat) Leave() {
	if s.Owns() {
		_ = os.Remove(s.home.Path("server.json"))
	}
	_, _ = s.owner.Close(), s.guests.Close()
}
